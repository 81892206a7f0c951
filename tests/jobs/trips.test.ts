/** Trips to the database in sequence, which are what a caller waits for when the database is across a network. */
import assert from "node:assert/strict";
import { HOUR } from "../../common/clock.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { startWorld } from "../../dev/harness/world.ts";

const LIMITS = { dailyLimits: { pixellab: 1000, ark: 100 } };

Deno.test("a create and an image each answer within 10 trips in sequence", async () => {
  const probe = new EngineProbe();
  await using world = await startWorld({ wrapEngine: probe.wrap, env: { ATELIER_RATE_LIMIT: "120" } });
  const client = await world.connect({ key: await world.accessKey(LIMITS) });
  for (const [tool, argument] of [["create_character", "description"], ["generate_images", "prompt"]]) {
    // A provider's very first call also stores its keys and reads their balances.
    await client.call(tool, { [argument]: "the first" });
    await jobRunner(world.server.app).idle();
    probe.latencyMs = 50;
    probe.reset();
    await client.call(tool, { [argument]: "a knight" });
    assert.ok(probe.tripsInSequence <= 10, `${tool} took ${probe.tripsInSequence} trips`);
    probe.latencyMs = 0;
  }
});

Deno.test("100 creates at once share their trips", async () => {
  const probe = new EngineProbe();
  await using world = await startWorld({
    wrapEngine: probe.wrap,
    pixellab: { durations: { create: HOUR } },
    env: { ATELIER_POLL_SECONDS: "5" },
  });
  const client = await world.connect({ key: await world.accessKey(LIMITS) });
  probe.latencyMs = 50;
  probe.reset();
  const receipts = await Promise.all(
    Array.from({ length: 100 }, (_, at) => client.call("create_character", { description: `knight ${at}` })),
  );
  assert.equal(new Set(receipts.map(({ id }) => id)).size, 100);
  // 2 s, at 50 ms each.
  assert.ok(probe.tripsInSequence <= 40, `It took ${probe.tripsInSequence} trips`);
  probe.latencyMs = 0;
});
