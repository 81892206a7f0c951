import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { listUsage } from "../../core/spending/ledger.ts";
import { rawCall } from "../studio/support.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { soak } from "../../dev/soak/soak.ts";

const EXPECTED_FAULTS = [
  "kill -9",
  "stdio server killed",
  "call resent",
  "job cancelled",
  "commit failed before landing",
  "commit failed after landing",
  "database down",
  "file store failed",
  "outage of an upstream",
  "outage of POSTs only",
  "run of 401s",
  "our clock set back an hour",
  "upstream reply dropped",
  "upstream 429",
  "Studio token expired",
];

Deno.test("paid work survives killed processes, failed writes, outages and lost replies", async () => {
  const options = { seed: "short", jobs: 160, processes: 2, jobsPerIncident: 8, limitMs: 4 * MINUTE };
  const { orders, faults, breaches, totals } = await soak(options);
  assert.deepEqual(breaches, []);
  // A run in which nothing was made, or nothing went wrong, would break no rule either.
  assert.equal(orders.length, options.jobs);
  const done = orders.filter(({ endings }) => endings[0]?.state === "done");
  assert.ok(done.length >= options.jobs / 3, `Only ${done.length} jobs were done`);
  // One run of 401s can refuse most of an upstream's share, as refusals come back at once.
  for (const upstream of ["ark", "pixellab", "studio"]) {
    assert.ok(done.some(({ kind }) => kind.upstream === upstream), `Nothing was done at ${upstream}`);
  }
  assert.ok(orders.some(({ tool, endings }) => tool === "build_pack" && endings[0]?.state === "done"));
  for (const { billed, entered } of Object.values(totals)) assert.ok(entered > billed / 3);
  assert.deepEqual(EXPECTED_FAULTS.filter((fault) => !faults.has(fault)), []);
});

Deno.test("a call that is resent after its token has expired gets its job, and no 401", async () => {
  await using world = await startWorld();
  const bearer = world.studio.issueToken();
  const client = await world.connect({ bearer });
  const args = { prompt: "A floral wedding" };
  const { jobId } = await client.finish((await client.call("start_booth", args)).jobId);
  world.studio.expireToken(bearer);
  const resent = await client.call("start_booth", args);
  assert.deepEqual([resent.jobId, resent.repeated], [jobId, true]);
  for (const another of [{ ...args, repeat: true }, { prompt: "A neon party" }]) {
    assert.equal((await rawCall(world, "start_booth", another, bearer)).status, 401);
  }
  world.clock.skip(3 * MINUTE);
  assert.equal((await rawCall(world, "start_booth", args, bearer)).status, 401);
  assert.equal(world.studio.ledger("draft").length, 1);
});

Deno.test("a bill that cannot be read is shown apart, as an upper bound", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey() });
  world.pixellab.failNext("garbled");
  const { jobId } = await client.call("create_character", { description: "a knight", mode: "pro" });
  const { state, estimated_cost: { max } } = await client.finish(jobId);
  const { items: [usage] } = await listUsage(world.server.app.db, "2000-01-01", { limit: 1 });
  assert.deepEqual([state, usage?.calls, usage?.count, usage?.unknownCount], ["done", 1, 0, max]);
  assert.ok(max >= (world.pixellab.ledger[0]?.generations ?? Infinity));
});

Deno.test("a pack's images and generations are totalled apart", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey() });
  const assets = {
    rock: { kind: "map_object", description: "a rock" },
    cover: { kind: "painting", description: "a ruin", size: "1K", num_images: 2 },
  };
  const manifest = JSON.stringify({ name: "ruin", assets });
  await client.finish(
    (await client.call("build_pack", { manifest, max_generations: 9, max_images: 2 })).jobId,
  );
  const { items } = await listUsage(world.server.app.db, "2000-01-01", { limit: 9 });
  assert.deepEqual(items.map(({ provider, count }) => [provider, count]).sort(), [["ark", 2], [
    "pixellab",
    1,
  ]]);
});
