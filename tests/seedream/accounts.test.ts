/** What the kind and state of an Ark account mean for a call: caps, plans, outages and rejected keys. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { HOUR, MINUTE } from "../../common/clock.ts";
import type { Args } from "../../dev/harness/client.ts";
import { launch } from "../../dev/harness/process.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { ACCOUNT_NUMBER, ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { dataUrl, follow, FOX, ledgerRows, picture, remote } from "./support.ts";

const FLASH = "doubao-seedream-5-0-flash-260915";

Deno.test("a cap on one model leaves the key's other models working", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  world.ark.addKey(world.arkKey, { capped: [FLASH] });
  const { code, message } = await client.fail("generate_images", FOX);
  assert.equal(code, "provider_quota_exhausted");
  assert.match(
    message,
    /usage cap for the model doubao-seedream-5-0-flash.*one of: 5\.5, 5\.0-pro, 4\.0-rebuild\./,
  );
  assert.ok(!message.includes(ACCOUNT_NUMBER));
  assert.equal((await client.call("generate_images", { ...FOX, model: "pro" })).count, 1);
  assert.equal((await client.call("get_quota")).last_quota_error.code, "provider_quota_exhausted");
  world.ark.addKey(world.arkKey);
  assert.equal((await client.call("generate_images", FOX)).count, 1);
});

Deno.test("a key with a capped model gives way for that model, and takes its share of the others", async () => {
  await using world = await startWorld({
    env: ({ ark, arkKey }) => ({
      ARK_API_KEY: [ark.addKey("capped-key", { capped: [FLASH] }), arkKey].join(),
    }),
  });
  const client = await remote(world);
  assert.equal((await client.call("generate_images", { ...FOX, num_images: 4 })).count, 4);
  await client.call("generate_images", { ...FOX, num_images: 4, model: "pro" });
  const models = world.ark.ledger.filter(({ key }) => key === "capped-key").map(({ model }) => model);
  assert.deepEqual([...new Set(models)], ["doubao-seedream-5-0-pro-260628"]);
});

Deno.test("a subscription plan's key works with no other setting", async () => {
  await using world = await startWorld({ ark: { plan: true } });
  const client = await remote(world);
  const single = await client.call("generate_images", FOX);
  const series = await client.call("generate_images", { prompt: "a day", num_images: 2, series: true });
  assert.deepEqual([single.model, single.count], ["doubao-seedream-5.0-pro", 1]);
  assert.deepEqual([series.model, series.count], ["doubao-seedream-5.0-lite", 2]);
  assert.match((await client.call("describe_image", { image: dataUrl(await picture()) })).answer, /^A 64x48/);
  assert.equal((await client.call("split_layers", { image: single.images[0].id })).layers.length, 3);

  const { live, default_model, models } = await client.call("get_models");
  assert.deepEqual([live, default_model], [true, single.model]);
  const served = models.filter(({ status }: Args) => status === "live").map(({ name }: Args) => name);
  assert.deepEqual(served, ["5.0-pro", "5.0-lite"]);
  const refusal = await client.fail("generate_images", { ...FOX, model: "flash" });
  assert.equal(refusal.code, "model_not_allowed");
  assert.match(refusal.message, /one of: 5\.0-pro, 5\.0-lite\./);
  assert.equal(world.ark.ledger.length, 6, "Asking which models are served is free");
});

Deno.test("the default follows what a plan serves, which is asked once an hour", async () => {
  await using world = await startWorld({ ark: { plan: ["doubao-seedream-5.5"] } });
  const client = await remote(world);
  const checks = () => world.ark.network.seen(({ body }) => body.includes('"1x1"')).length;
  assert.equal((await client.call("generate_images", FOX)).model, "doubao-seedream-5.5");
  const round = checks();
  await client.call("generate_images", { ...FOX, repeat: true });
  assert.equal(checks(), round);
  world.clock.skip(HOUR);
  await client.call("generate_images", FOX);
  assert.equal(checks(), 2 * round);
});

Deno.test("doctor accepts a plan's key, and tells one of the other kind where it belongs", async () => {
  await using world = await startWorld({ ark: { plan: true } });
  const ARK_API_KEY = [world.arkKey, world.ark.addKey("pay-as-you-go-key", { plan: false })].join();
  const { command, args, env } = launch("main.ts", ["doctor", "--json"], {
    ...world.env,
    ARK_API_KEY,
    ATELIER_TOOLSETS: "seedream",
  });
  const stdout = await text(spawn(command, args, { env }).stdout);
  const checks = JSON.parse(stdout).checks.filter(({ name }: Args) => /^(seedream|Ark key)/.test(name));
  assert.deepEqual(checks.map(({ status }: Args) => status).sort(), ["failed", "ok", "ok"]);
  assert.match(checks.find(({ status }: Args) => status === "failed").detail, /\/api\/plan\/v3/);
  assert.deepEqual(world.ark.ledger, []);
});

Deno.test("the queue waits out an outage, and only what met it is unknown", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const start = (prompt: string) => client.call("generate_images", { ...FOX, prompt, wait_seconds: 0 });
  world.ark.outage(MINUTE);
  assert.equal((await follow(world, client, (await start("first")).jobId)).state, "unknown");
  const queued = await Promise.all([..."abcdefghij"].map(start));
  const jobs = [];
  for (const { jobId } of queued) jobs.push(await follow(world, client, jobId));
  assert.deepEqual(jobs.map(({ state }) => state), Array(10).fill("done"));
  assert.equal(world.ark.network.seen(ARK_ROUTES.generate).length, 11);
  const billed = (await ledgerRows(world)).filter(({ outcome }) => outcome === "billed");
  assert.equal(billed.reduce((sum, { count }) => sum + count, 0), world.ark.ledger.length);
});

Deno.test("keys come back by themselves after a short run of 401s", async () => {
  await using world = await startWorld({
    env: ({ ark, arkKey }) => ({ ARK_API_KEY: [ark.addKey(), arkKey].join() }),
  });
  const client = await remote(world);
  world.ark.rejectKeys(10_000);
  assert.equal((await client.fail("generate_images", FOX)).code, "no_provider_key");
  await eventually(async () => {
    world.clock.skip(MINUTE);
    return !(await client.raw("generate_images", FOX)).isError;
  });
  assert.equal(world.ark.ledger.length, 1);
});
