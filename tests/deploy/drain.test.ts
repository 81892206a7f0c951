import assert from "node:assert/strict";
import { z } from "zod";
import { MINUTE, SECOND } from "../../common/clock.ts";
import { getJob } from "../../core/jobs/records.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";

Deno.test("a server that is stopping keeps its paid request for as long as that takes", async () => {
  await using world = await startWorld();
  const [key, stopping] = [await world.accessKey(), await world.start()];
  const hold = world.ark.network.hold(ARK_ROUTES.generate);
  const client = await world.connect({ server: stopping, key });
  const { jobId } = await client.call("generate_images", { prompt: "a lake", size: "1K", wait_seconds: 0 });
  await hold.reached;
  const { holder } = jobRunner(stopping.app).leases;
  const heartbeat = () => stopping.app.db.get(["heartbeat", holder], z.number());
  const stopped = stopping.stop();
  for (let passed = 0; passed < 2 * MINUTE; passed += 5 * SECOND) {
    world.clock.advance(5 * SECOND);
    // Real time would not run ahead of the heartbeat.
    await eventually(async () => (await heartbeat() ?? 0) > world.clock.now() + 10 * SECOND, "a heartbeat");
    assert.equal((await getJob(world.server.app.db, jobId))?.state, "running");
  }
  hold.release();
  await stopped;
  assert.equal((await (await world.connect({ key })).finish(jobId)).state, "done");
  assert.equal(world.ark.ledger.length, 1);
});
