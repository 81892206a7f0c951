import assert from "node:assert/strict";
import { DAY, MINUTE } from "../../common/clock.ts";
import { countResourcesOfKey } from "../../core/pixellab/resources.ts";
import { pixelLabPool } from "../../core/pixellab/upstream.ts";
import { eventually } from "../../dev/harness/world.ts";
import { KNIGHT, SLOW, startLab } from "./support.ts";

Deno.test("new work takes never-used keys, then the richest, and credits last", async () => {
  await using t = await startLab([{ generations: 100 }, { generations: 0, usd: 50 }, { generations: 900 }]);
  const used = [];
  for (let i = 0; i < 4; i++) used.push(t.accountOf(await t.character()));
  assert.deepEqual(used, [2, 0, 2, 2]);
  assert.equal(t.accounts[1]?.balanceProbes, 1);

  for (const account of t.accounts) account.generations = 0;
  assert.equal(t.accountOf(await t.character()), 1);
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
  await using t = await startLab([{ generations: 50, usd: 50 }, { generations: 40 }]);
  const [first] = [await t.character(), await t.character()];
  await eventually(() => t.lab.balanceProbes === 4, "the refreshes after use");
  Object.assign(t.accounts[0] ?? {}, { generations: 0 });
  await t.client.call("get_character", { character_id: first });
  assert.equal(t.accountOf(await t.character()), 1);
});

Deno.test("too little for one call tries a richer key and leaves the poor one in use", async () => {
  await using t = await startLab([{ generations: 900 }, { generations: 100 }]);
  await t.client.call("get_balance");
  Object.assign(t.accounts[0] ?? {}, { generations: 5 });
  assert.equal(t.accountOf(await t.character({ mode: "pro" })), 1);
  Object.assign(t.accounts[1] ?? {}, { generations: 0 });
  assert.equal(t.accountOf(await t.character()), 0);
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
    assert.equal(t.accountOf(await t.character()), 1);
    assert.equal(t.lab.ledger.length, 1);
  });
}

Deno.test("a caller's mistake is an error that costs no key anything", async () => {
  await using t = await startLab([{}, {}]);
  const { code, message } = await t.client.fail("create_character", { ...KNIGHT, body_type: "quadruped" });
  assert.deepEqual([code, t.sent("create_character").length], ["invalid_arguments", 1]);
  assert.match(message, /quadrupeds need a template/);
  assert.equal((await t.client.call("get_balance")).free_slots, 16);
});

Deno.test("a key that turns bad is disabled, and its resources say so", async () => {
  await using t = await startLab();
  const character_id = await t.character();
  t.lab.failNext("bad-key", { tool: "get_character" });
  assert.equal((await t.client.fail("get_character", { character_id })).code, "no_provider_key");
  assert.equal((await t.client.fail("create_character", KNIGHT)).code, "no_provider_key");
});

Deno.test("style ids and image references go to the key that made them", async () => {
  await using t = await startLab([{}, {}, {}]);
  const [first, second] = [await t.character(), await t.character()];
  const reference_image_url = `character:${first}:south`;
  assert.equal(
    t.accountOf(await t.character({ mode: "pro", style_character_id: first })),
    t.accountOf(first),
  );
  assert.equal(t.accountOf(await t.character({ mode: "v3", reference_image_url })), t.accountOf(first));
  const mixed = {
    description: "x",
    reference_image_url,
    direction_images: { north: `character:${second}:north` },
  };
  assert.match((await t.client.fail("create_character", mixed)).message, /different PixelLab accounts/);
  assert.deepEqual(t.lab.wrongKeyCalls, []);
});

Deno.test("an upload or gallery image is passed on only for a local caller with a single key", async () => {
  const args = { description: "x", reference_image_url: "upload:123" };
  for (const accounts of [[{}], [{}, {}]]) {
    await using t = await startLab(accounts);
    await (await t.world.local()).raw("create_character", args);
    const sent = t.sent("create_character").map(({ args }) => args);
    assert.deepEqual(sent, accounts.length === 1 ? [args] : []);
  }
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

Deno.test("a key that is removed and added again keeps its resources", async () => {
  await using t = await startLab([]);
  const pool = pixelLabPool(t.world.server.app);
  const { key } = t.lab.addAccount();
  const { id } = await pool.add(key);
  const character_id = await t.character();
  await pool.remove(id);
  assert.equal(await countResourcesOfKey(t.world.server.app.db, id), 1);
  assert.equal((await t.client.fail("get_character", { character_id })).code, "no_provider_key");
  await pool.add(key);
  assert.equal((await t.client.call("get_character", { character_id })).done, true);
});

Deno.test("the balance sums the pool, follows its use and shows no key", async () => {
  await using t = await startLab([{ generations: 100, usd: 2.5 }, {
    generations: 40,
    status: "trial",
    slots: 1,
  }], SLOW);
  const whole = { generations: 140, credits_usd: 2.5, free_slots: 9, total_slots: 9, accounts: 2 };
  assert.deepEqual(await t.client.call("get_balance"), whole);
  await t.client.call("create_character", KNIGHT);
  await eventually(() => t.lab.balanceProbes === 3, "the refresh after use");
  assert.deepEqual(await t.client.call("get_balance"), { ...whole, generations: 139, free_slots: 8 });
  t.lab.finishJobs();
  assert.deepEqual(await t.client.call("get_balance"), { ...whole, generations: 139 });
  assert.equal(t.lab.balanceProbes, 3);
});
