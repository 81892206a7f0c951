import assert from "node:assert/strict";
import { DAY, MINUTE } from "../../common/clock.ts";
import { countAssetsOfKey } from "../../core/library/records.ts";
import { pixelLabPool } from "../../core/pixellab/upstream.ts";
import { KNIGHT, SLOW, startLab, WAIT } from "./support.ts";

Deno.test("new work takes never-used keys, then the richest, and credits last", async () => {
  await using t = await startLab([{ generations: 100 }, { generations: 0, usd: 50 }, { generations: 900 }]);
  const used = [];
  for (let i = 0; i < 4; i++) used.push(await t.accountOf(await t.character()));
  assert.deepEqual(used, [2, 0, 2, 2]);
  assert.equal(t.accounts[1]?.usd, 50);

  for (const account of t.accounts) account.generations = 0;
  assert.equal(await t.accountOf(await t.character()), 1);
});

Deno.test("a burst waits for a busy key's generations and does not run into another's credits", async () => {
  await using t = await startLab([{ generations: 900, slots: 1 }, { generations: 2, usd: 50 }], SLOW);
  const burst = Array.from(
    { length: 8 },
    () => t.client.call("create_character", { ...KNIGHT, repeat: true }),
  );
  await Promise.all(burst);
  await t.until(() => t.lab.finishJobs() ?? t.lab.ledger.length === 8);
  assert.equal(t.accounts[1]?.usd, 50);
});

Deno.test("work that is billed as it ends is counted before a key with credits is used again", async () => {
  await using t = await startLab([{ generations: 50, usd: 50 }, { generations: 40 }], SLOW);
  await t.character();
  const { id } = await t.client.call("create_character", KNIGHT);
  await t.done((await t.client.call("create_character", { ...KNIGHT, name: "third" })).id);
  await t.client.call("create_character", { ...KNIGHT, name: "fourth" });
  Object.assign(t.accounts[0] ?? {}, { generations: 0 });
  await t.done(id);
  await t.until(async () =>
    t.lab.finishJobs() ?? (await t.client.call("check_generation", { wait_seconds: 0 })).state === "done"
  );
  assert.deepEqual([await t.accountOf(await t.character()), t.accounts[0]?.usd], [1, 50]);
});

Deno.test("too little for one call tries a richer key and leaves the poor one in use", async () => {
  await using t = await startLab([{ generations: 900 }, { generations: 100 }]);
  await t.client.call("get_balance");
  Object.assign(t.accounts[0] ?? {}, { generations: 5 });
  assert.equal(await t.accountOf(await t.character({ mode: "pro" })), 1);
  Object.assign(t.accounts[1] ?? {}, { generations: 0 });
  assert.equal(await t.accountOf(await t.character()), 0);
  assert.equal(t.lab.ledger.length, 2);
});

Deno.test("an empty pool says when to retry, and is tried again after midnight", async () => {
  await using t = await startLab([{ generations: 0 }]);
  const { code, message } = await t.client.fail("create_character", KNIGHT);
  assert.equal(code, "provider_quota_exhausted");
  assert.match(message, /T00:02:00/);
  Object.assign(t.accounts[0] ?? {}, { generations: 5 });
  t.world.clock.skip(DAY + 3 * MINUTE);
  await t.client.call("create_character", KNIGHT);
});

for (const fault of ["bad-key", 401, 429, 529, "create-slots", "quota"] as const) {
  Deno.test(`a create moves to another key after the unbilled refusal ${fault}`, async () => {
    await using t = await startLab([{ generations: 900 }, { generations: 100 }]);
    t.lab.failNext(fault, { tool: "create_character" });
    assert.equal(await t.accountOf(await t.character()), 1);
    assert.equal(t.lab.ledger.length, 1);
  });
}

Deno.test("a mistake that only PixelLab sees is an error in its words, and costs no key anything", async () => {
  await using t = await startLab([{}, {}]);
  t.lab.failNext("bad-argument", { tool: "create_character" });
  const { code, message } = await t.client.fail("create_character", KNIGHT);
  assert.deepEqual([code, t.sent("create_character").length], ["invalid_arguments", 1]);
  assert.match(message, /must be an even number/);
  assert.equal((await t.client.call("get_balance")).free_slots, 16);
});

Deno.test("keys come back by themselves after a short run of 401s", async () => {
  await using t = await startLab([{}, {}]);
  const character_id = await t.character();
  const end = t.lab.outage({ status: 401 });
  await t.client.raw("create_character", KNIGHT);
  assert.equal((await t.client.fail("get_balance")).code, "no_provider_key");
  assert.equal((await t.client.call("get_character", { character_id })).done, true);
  end();
  await t.until(async () => (await t.client.raw("get_balance")).structuredContent?.accounts === 2);
  assert.equal(
    (await t.client.call("create_character", { ...KNIGHT, name: "After", ...WAIT })).status,
    "completed",
  );
});

Deno.test("a style id goes to the key that made it, and images go to any", async () => {
  await using t = await startLab([{}, {}, {}]);
  const [first, second] = [await t.character(), await t.character()];
  assert.notEqual(await t.accountOf(first), await t.accountOf(second));
  const styled = await t.character({
    mode: "pro",
    size: 96,
    style_character_id: first,
    concept_image_url: second,
  });
  assert.equal(await t.accountOf(styled), await t.accountOf(first));
  await t.character({
    mode: "v3",
    reference_image_url: `character:${first}:south`,
    direction_images: { north: `character:${second}:north` },
  });
  assert.deepEqual(t.lab.wrongKeyCalls, []);
});

Deno.test("help moves on from a key that has turned bad", async () => {
  await using t = await startLab([{}, {}]);
  t.lab.failNext("bad-key", { tool: "search_help" });
  await t.client.call("agent_help", { question: "Which mode?" });
  assert.equal(new Set(t.sent("search_help").map(({ key }) => key)).size, 2);
});

Deno.test("an unknown or foreign id is not found, and PixelLab is not asked", async () => {
  await using t = await startLab();
  const id = await t.character();
  const stranger = await t.world.connect({ key: await t.world.accessKey() });
  const calls = t.lab.calls.length;
  const attempts = [
    stranger.fail("get_character", { character_id: id }),
    stranger.fail("delete_character", { character_id: id }),
    stranger.fail("delete_animation", { character_id: id, animation_type: "walk" }),
    stranger.fail("animate_character", { character_id: id, template_animation_id: "walk" }),
    stranger.fail("create_character", { description: "x", mode: "pro", style_character_id: id }),
    stranger.fail("create_character", { description: "x", reference_image_url: ` Character:${id}:south` }),
    t.client.fail("create_character", { description: "x", reference_image_url: "gallery:123" }),
    t.client.fail("get_character", { character_id: crypto.randomUUID() }),
    t.client.fail("get_object", { object_id: id }),
  ];
  for (const { code } of await Promise.all(attempts)) assert.equal(code, "resource_not_found");
  assert.equal(t.lab.calls.length, calls);
  assert.equal((await stranger.call("list_characters")).total, 0);
  assert.equal((await t.client.fail("list_projects")).code, "tool_not_allowed");
});

Deno.test("a key that is removed and added again keeps its assets", async () => {
  await using t = await startLab([]);
  const pool = pixelLabPool(t.world.server.app);
  const { key } = t.lab.addAccount();
  const { id } = await pool.add(key);
  const character_id = await t.character();
  await pool.remove(id);
  assert.equal(await countAssetsOfKey(t.world.server.app.db, id), 1);
  t.world.clock.skip(2 * MINUTE);
  assert.equal((await t.client.call("get_character", { character_id })).status, "completed");
  const bow = { character_id, action_description: "bow", ...WAIT };
  assert.equal((await t.client.fail("animate_character", bow)).code, "no_provider_key");
  await pool.add(key);
  assert.equal((await t.client.call("animate_character", bow)).status, "completed");
});

Deno.test("the balance sums the pool, follows its use and shows no key", async () => {
  await using t = await startLab([{ generations: 100, usd: 2.5 }, {
    generations: 40,
    status: "trial",
    slots: 1,
  }], SLOW);
  const whole = { generations: 140, credits_usd: 2.5, free_slots: 9, total_slots: 9, accounts: 2 };
  assert.deepEqual(await t.client.call("get_balance"), whole);
  const limited = await t.limited(5);
  const { id } = await limited.call("create_character", KNIGHT);
  const { free_slots, your_limit } = await limited.call("get_balance");
  assert.deepEqual([free_slots, your_limit.daily, your_limit.left], [8, 5, 4]);
  await t.done(id, "character", limited);
  assert.deepEqual(await t.client.call("get_balance"), { ...whole, generations: 139 });
});
