import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { listUsage } from "../../core/spending/ledger.ts";
import { rawCall } from "../studio/support.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { soak } from "../../dev/soak/soak.ts";

Deno.test("paid work survives killed processes, lost replies and expiring tokens", async () => {
  const options = { seed: "short", jobs: 250, processes: 2, jobsPerKill: 10, limitMs: 4 * MINUTE };
  const { orders, faults, breaches } = await soak(options);
  assert.deepEqual(breaches, []);
  // A run in which nothing was made, or nothing went wrong, would break no rule either.
  assert.equal(orders.length, options.jobs);
  for (const upstream of ["ark", "pixellab", "studio"]) {
    const done = orders.filter(({ kind, endings }) =>
      kind.upstream === upstream && endings[0]?.state === "done"
    );
    assert.ok(done.length >= 10, `Only ${done.length} jobs were done at ${upstream}`);
  }
  for (
    const fault of [
      "kill -9",
      "call resent",
      "upstream reply dropped",
      "upstream 429",
      "Studio token expired",
    ]
  ) {
    assert.ok(faults.has(fault), `The run had no "${fault}"`);
  }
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

Deno.test("a receipt with no cost is entered as billed only for the least that it can have cost", async () => {
  await using world = await startWorld();
  const client = await world.connect({ key: await world.accessKey() });
  world.pixellab.failNext("garbled");
  await client.call("create_character", { description: "a knight", mode: "pro" });
  const { items: [usage] } = await listUsage(world.server.app.db, "2000-01-01", { limit: 1 });
  assert.equal(world.pixellab.ledger[0]?.generations, 10);
  assert.deepEqual([usage?.calls, usage?.count, usage?.unknownCount], [1, 10, 15]);
});
