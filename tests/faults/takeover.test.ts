import assert from "node:assert/strict";
import { getJob } from "../../core/jobs/records.ts";
import { type JobRecord } from "../../core/jobs/record.ts";
import { JobRun } from "../../core/jobs/run.ts";
import { imagesJob } from "../../core/seedream/images_job.ts";
import type { Order } from "../../core/seedream/order.ts";
import { assertAccounted, FOX, remote } from "../seedream/support.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";

/** Runs a job as a process does that has lost its lease unawares, and goes on from what it last read. */
async function runStale(world: World, jobId: string, age: (record: JobRecord & { data: Order }) => void) {
  const { app } = world.server;
  const stored = await getJob(app.db, jobId);
  assert.ok(stored);
  const record = { ...stored, state: "running" as const, data: imagesJob.data.parse(stored.data) };
  age(record);
  const run = new JobRun(app, imagesJob.data, record, new AbortController().signal);
  await Promise.allSettled([imagesJob.run(run)]);
}

Deno.test("a process that saw only part of a series cannot lower what the ledger has for all of it", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const series = {
    prompt: "2 images of a fox",
    series: true,
    num_images: 2,
    model: "doubao-seedream-4-0-20260415",
  };
  const { jobId } = await client.call("generate_images", { ...FOX, ...series });
  await runStale(world, jobId, ({ data }) => {
    data.outcomes[2] = { state: "unknown", code: "outcome_unknown", message: "Lost." };
  });
  await assertAccounted(world, await client.finish(jobId), { made: 2 });
});

Deno.test("a process that gave up unsent cannot call an image failed that another has sent", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  world.ark.network.inject(ARK_ROUTES.generate, { kind: "lose-reply" });
  const { jobId } = await client.call("generate_images", FOX);
  await runStale(world, jobId, (record) => {
    Object.assign(record, { steps: {}, deadline: 0 }).data.outcomes = {};
  });
  await assertAccounted(world, await client.finish(jobId), { made: 0, unknown: 1 });
});
