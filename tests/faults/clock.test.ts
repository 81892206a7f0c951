/** The server's clock is set back an hour, and no pause becomes an hour longer. */
import assert from "node:assert/strict";
import { HOUR, MINUTE, SECOND } from "../../common/clock.ts";
import { changeJob } from "../../core/jobs/records.ts";
import { arkPool } from "../../core/seedream/ark.ts";
import { sweepJobs } from "../../server/sweeps.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { KNIGHT, startLab } from "../pixellab/support.ts";
import { FOX, remote } from "../seedream/support.ts";

Deno.test("a key that was out of money or throttled is used again, with the clock set back", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  world.ark.failNext("AccountOverdueError");
  await client.fail("generate_images", FOX);
  world.clock.setBack(HOUR);
  assert.equal((await client.call("generate_images", FOX)).count, 1);

  world.ark.failNext("RequestBurstTooFast", { retryAfter: 30 });
  const { jobId } = await client.call("generate_images", { ...FOX, prompt: "a hare", wait_seconds: 0 });
  await eventually(async () => (await arkPool(world.server.app).list())[0]?.cooldown?.reason === "throttled");
  world.clock.setBack(4 * MINUTE);
  world.clock.skip(SECOND);
  assert.equal((await client.call("check_generation", { jobId, wait_seconds: 5 })).count, 1);
});

Deno.test("a rejected key is neither probed without pause nor left out, with the clock set back", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  world.ark.removeKey(world.arkKey);
  await client.fail("generate_images", FOX);
  world.clock.setBack(HOUR);
  const pool = arkPool(world.server.app);
  const before = world.ark.network.seen(ARK_ROUTES.models).length;
  for (let sweeps = 0; sweeps < 5; sweeps++) await pool.revive();
  assert.equal(world.ark.network.seen(ARK_ROUTES.models).length - before, 1);
  world.ark.addKey(world.arkKey);
  assert.equal((await client.call("generate_images", FOX)).count, 1);
});

Deno.test("running work keeps its slot, and the queue moves when it ends, with the clock set back", async () => {
  await using t = await startLab([{ slots: 1, status: "trial" }], { durations: { create: HOUR } });
  await t.client.call("create_character", KNIGHT);
  t.world.clock.setBack(HOUR);
  const { id, status } = await t.client.call("create_character", { ...KNIGHT, description: "a squire" });
  assert.deepEqual([status, t.sent("create_character").length], ["queued", 1]);
  assert.equal((await t.done(id)).status, "completed");
  assert.equal(t.sent("create_character").length, 2);
});

Deno.test("a job that paused for a failed read goes on, with the clock set back", async () => {
  await using world = await startWorld();
  const client = await world.connect({ bearer: world.studio.issueToken() });
  const hold = world.studio.network.hold(({ method, path }) => method === "POST" && path.endsWith("/start"));
  const { jobId } = await client.call("start_frame", { prompt: "ferns", layout: "strip-3" });
  await hold.reached;
  const { app } = world.server;
  await changeJob(app.db, jobId, (job) => {
    Object.assign(job, { lease: undefined, wakeAt: world.clock.now() + SECOND });
  });
  world.clock.setBack(HOUR);
  hold.release();
  await sweepJobs(app);
  assert.equal((await client.finish(jobId)).state, "done");
});
