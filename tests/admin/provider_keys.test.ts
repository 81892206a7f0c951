import assert from "node:assert/strict";
import type { Loose } from "../../dev/harness/client.ts";
import { ADMIN_TOKEN, eventually, startWorld } from "../../dev/harness/world.ts";
import { adminApi } from "./_api.ts";

const NO_KEYS = { PIXELLAB_API_KEYS: "", ARK_API_KEY: "" };
const outcomes = ({ results }: Loose) => results.map(({ outcome }: Loose) => outcome);

Deno.test("a key is called ready only for what was checked", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const client = await world.connect({ key: await world.accessKey() });
  const [{ id, unverified }] = (await admin.call("GET /keys?provider=ark")).items;
  assert.match(unverified, /not been checked/);
  assert.equal((await admin.call(`POST /keys/${id}/refresh`)).unverified, undefined);

  world.ark.removeKey(world.arkKey);
  await admin.call(`POST /keys/${id}/disable`);
  for (const from of ["disabled by the owner", "rejected"]) {
    assert.equal((await admin.call(`POST /keys/${id}/enable`)).disabledReason, "rejected", from);
  }

  for (
    const [error, reason] of [["AccountOverdueError", /unpaid/], ["InvalidAccountStatus", /blocked/]] as const
  ) {
    world.ark.addKey(world.arkKey, { error });
    await admin.call(`POST /keys/${id}/refresh`);
    await client.fail("generate_images", { prompt: error });
    assert.match((await admin.call(`POST /keys/${id}/refresh`)).unverified, reason);
  }
  world.ark.addKey(world.arkKey);
  world.clock.skip(1);
  await client.call("generate_images", { prompt: "paid up" });
  const { state, unverified: doubt } = await admin.call(`GET /keys/${id}`);
  assert.deepEqual([state, doubt], ["ready", undefined]);
});

Deno.test("pasted keys are checked for free, stored once and never shown again", async () => {
  await using world = await startWorld({ env: NO_KEYS });
  const admin = adminApi(world.server);
  const full = world.pixellab.addAccount({ generations: 40, usd: 1.5 });
  const empty = world.pixellab.addAccount({ generations: 0 });
  const keys = `${full.key}; ${empty.key}\r\n${crypto.randomUUID()}\n${full.key}`;
  const first = await admin.call("POST /keys", { provider: "PixelLab", keys });
  assert.deepEqual([first.added, outcomes(first)], [2, ["added", "added", "rejected"]]);
  assert.deepEqual(outcomes(await admin.call("POST /keys", { provider: "pixellab", keys: [full.key] })), [
    "duplicate",
  ]);
  assert.deepEqual([full.balanceProbes, world.pixellab.ledger], [1, []]);

  const page = await admin.call("GET /keys?limit=1");
  const listed = [...page.items, ...(await admin.call(`GET /keys?cursor=${page.cursor}`)).items];
  assert.deepEqual(listed.map(({ state }) => state).sort(), ["empty", "ready"]);
  const [pixellab, ark] = (await admin.call("GET /keys/health")).providers;
  assert.deepEqual([pixellab.total, pixellab.states.ready, pixellab.quota], [2, 1, {
    generations: 40,
    credits: 1.5,
  }]);
  assert.deepEqual(pixellab.cooldowns.map(({ masked, reason }: Loose) => [masked, reason]), [[
    `…${empty.key.slice(-4)}`,
    "empty",
  ]]);
  assert.deepEqual([ark.total, ark.quota], [0, undefined]);
  assert.ok(!JSON.stringify([first, listed, await admin.call("GET /audit")]).includes(full.key));
});

Deno.test("a key added on one instance pays on another, until it is disabled", async () => {
  await using world = await startWorld({ env: NO_KEYS });
  const admin = adminApi(world.server);
  const client = await world.connect({ server: await world.start(), key: await world.accessKey() });
  const draw = { prompt: "a bay", repeat: true };
  assert.equal((await client.fail("generate_images", draw)).code, "no_provider_key");
  const [{ id }] = (await admin.call("POST /keys", { provider: "ark", keys: [world.arkKey] })).results;
  await client.call("generate_images", draw);
  assert.equal((await admin.call(`POST /keys/${id}/disable`)).state, "disabled");
  assert.equal((await client.fail("generate_images", draw)).code, "no_provider_key");
  assert.equal((await admin.call(`POST /keys/${id}/enable`)).state, "ready");
  await client.call("generate_images", draw);

  world.ark.removeKey(world.arkKey);
  assert.equal((await admin.call(`POST /keys/${id}/refresh`)).disabledReason, "rejected");
  world.ark.addKey(world.arkKey);
  assert.equal((await admin.call(`POST /keys/${id}/refresh`)).state, "ready");
  await admin.call(`DELETE /keys/${id}`);
  assert.deepEqual(
    (await admin.call("GET /audit")).items.map(({ action }: Loose) => action).reverse(),
    ["add", "disable", "enable", "refresh", "refresh", "remove"].map((verb) => `provider_key.${verb}`),
  );
});

Deno.test("a secret that belongs elsewhere is not sent to the provider", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const ours = [await world.accessKey(), ADMIN_TOKEN].map((secret) => `ARK_API_KEY=${secret}`);
  const keys = [...ours, world.pixellabAccount.key, "cut-off-123"];
  assert.deepEqual(
    outcomes(await admin.call("POST /keys", { provider: "ark", keys })),
    keys.map(() => "rejected"),
  );
  const foreign = [
    "0123456789abcdef0123456789abcdef",
    "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
    `Heroku: ${crypto.randomUUID()}`,
  ];
  assert.deepEqual(
    outcomes(await admin.call("POST /keys", { provider: "ark", keys: foreign })),
    foreign.map(() => "skipped"),
  );
  assert.deepEqual(world.ark.network.requests, []);
  const tooMany = Array.from({ length: 101 }, () => crypto.randomUUID());
  assert.match((await admin.fail("POST /keys", { provider: "ark", keys: tooMany })).message, /at most 100/);
  assert.match(
    (await admin.fail("POST /keys", { provider: "ark", keys: [" "] })).message,
    /No Ark key was found/,
  );
});

Deno.test("a key is kept when its provider cannot be asked, and says that it is unchecked", async () => {
  await using world = await startWorld({ env: NO_KEYS });
  const admin = adminApi(world.server);
  world.pixellab.network.inject("GET /v2/balance", { kind: "reply", status: 503 }, Infinity);
  const adding = admin.call("POST /keys", { provider: "pixellab", keys: [world.pixellabAccount.key] });
  const [{ id, outcome }] = (await world.clock.race(adding)).results;
  assert.equal(outcome, "unchecked");
  assert.match((await admin.call(`GET /keys/${id}`)).unverified, /last check failed/);
  assert.equal((await world.clock.race(admin.fail(`POST /keys/${id}/refresh`))).code, "check_failed");
  world.pixellab.clearFaults();
  assert.equal((await admin.call(`POST /keys/${id}/refresh`)).balance.generations, 2000);
});

Deno.test("removing a key says what depends on it, and adding it again brings that back", async () => {
  await using world = await startWorld({ env: { PIXELLAB_API_KEYS: "" } });
  const admin = adminApi(world.server);
  const add = () => admin.call("POST /keys", { provider: "pixellab", keys: [world.pixellabAccount.key] });
  const [{ id }] = (await add()).results;
  const client = await world.connect({ key: await world.accessKey() });
  const character = { character_id: (await client.call("create_character", { description: "a knight" })).id };
  await eventually(async () => (await client.call("get_character", character)).status === "completed");
  const walk = { ...character, template_animation_id: "walk", directions: ["south"] };

  assert.equal((await admin.call(`GET /keys/${id}`)).resources, 1);
  const refused = await admin.fail(`DELETE /keys/${id}`);
  assert.deepEqual([refused.status, refused.code], [409, "key_in_use"]);
  assert.deepEqual(await admin.call(`DELETE /keys/${id}?force=true`), { id, resources: 1 });
  assert.equal((await client.call("get_character", character)).status, "completed");
  assert.equal((await client.fail("animate_character", walk)).code, "no_provider_key");
  await add();
  await client.call("animate_character", walk);

  const [fromSettings] = (await admin.call("GET /keys?provider=ark")).items;
  assert.equal((await admin.fail(`DELETE /keys/${fromSettings.id}?force=true`)).code, "key_in_settings");
});

Deno.test("a changed ATELIER_SECRET is explained and destroys nothing", async () => {
  await using world = await startWorld({ env: { ...NO_KEYS, ATELIER_SECRET: "the-first-secret-of-all" } });
  const add = () => adminApi(world.server).call("POST /keys", { provider: "ark", keys: [world.arkKey] });
  await add();
  const key = await world.accessKey();
  const draw = async () =>
    (await world.connect({ key })).raw("generate_images", { prompt: "a bay", repeat: true });

  await world.restart({ ATELIER_SECRET: "quite-another-secret" });
  assert.ok(world.logs.some(({ event }) => event === "secret_changed"));
  for (const route of ["GET /status", "GET /status?brief=true"]) {
    assert.match((await adminApi(world.server).call(route)).warnings[0], /another ATELIER_SECRET/);
  }
  assert.equal((await adminApi(world.server).call("GET /keys")).items[0].state, "locked");
  assert.match((await draw()).content[0].text, /^secret_changed: .*Nothing was removed/);

  await world.restart();
  assert.equal((await draw()).structuredContent.count, 1);

  await world.restart({ ATELIER_SECRET: "quite-another-secret" });
  assert.deepEqual(outcomes(await add()), ["added"]);
  assert.deepEqual((await adminApi(world.server).call("GET /status")).warnings, []);
  assert.equal((await draw()).structuredContent.count, 1);
  assert.equal((await world.start({ ATELIER_SECRET: "quite-another-secret" })).app.secretChanged, false);
});

Deno.test("the audit log reports no change of state for a rejected key that stays locked", async () => {
  await using world = await startWorld({ env: { ...NO_KEYS, ATELIER_SECRET: "the-first-secret-of-all" } });
  const call = (route: string, body?: object) => adminApi(world.server).call(route, body);
  const [{ id }] = (await call("POST /keys", { provider: "ark", keys: [world.arkKey] })).results;
  world.ark.removeKey(world.arkKey);
  assert.equal((await call(`POST /keys/${id}/refresh`)).disabledReason, "rejected");
  await world.restart({ ATELIER_SECRET: "quite-another-secret" });
  assert.equal((await call(`POST /keys/${id}/disable`)).state, "locked");
  const { items } = await call("GET /audit");
  const changesOf = (verb: string) =>
    items.find(({ action }: Loose) => action === `provider_key.${verb}`).changes;
  assert.deepEqual([changesOf("refresh")[0].to, changesOf("disable")], ["rejected", undefined]);
});
