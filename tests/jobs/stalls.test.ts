/** What a run of an operation may still write once another process has its job. */
import assert from "node:assert/strict";
import { Failure, UnknownOutcome } from "../../common/errors.ts";
import { Execution } from "../../core/jobs/execution.ts";
import type { Outcome } from "../../core/jobs/operation.ts";
import { JobRun } from "../../core/jobs/run.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { getAsset, removeAsset } from "../../core/library/records.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { eventually } from "../../dev/harness/world.ts";
import { startMadeUp } from "./_made_up.ts";

/** A job with one item accepted and one waiting. `stalled` still believes that the job is its own. */
async function takenOver() {
  const t = await startMadeUp({ slots: 1, mayEnd: () => false });
  const { id } = await t.start(t.one, await t.accessKey("art"), { label: "a", count: 2, batching: "each" });
  const accepted = (job: Loose) => job.items.find(({ state }: Loose) => state === "accepted");
  const seen: Loose = await eventually(() => t.read(id).then((job) => accepted(job) && job));
  await jobRunner(t.one).handOver(0);
  await jobRunner(t.one).idle();
  await t.sweep(t.two);
  const executionOn = (app: Loose, job: Loose) =>
    new Execution(t.operation as Loose, new JobRun(app, t.operation.data, job), job.plan);
  return {
    ...t,
    id,
    item: accepted(seen),
    stalled: executionOn(t.one, seen),
    successor: executionOn(t.two, await t.read(id)),
  };
}

Deno.test("a stalled run's verdicts and progress leave its successor's items as they are", async () => {
  await using t = await takenOver();
  const { items } = await t.read(t.id);
  const views: Outcome[] = [
    { state: "accepted", receipt: "older", percent: 10 },
    { state: "unknown", failure: new UnknownOutcome("Gave up.") },
  ];
  for (const view of views) await t.stalled.record(t.item.name, t.item.request, view, ["accepted"]);
  await t.stalled.failUnsent(["0", "1"], new Failure("no_provider_key", "None here."));
  assert.deepEqual((await t.read(t.id)).items, items);
});

for (const isDeleted of [false, true]) {
  Deno.test(`a stalled run's result leaves a further asset ${isDeleted ? "deleted" : "as it was edited"}`, async () => {
    await using t = await takenOver();
    const id = crypto.randomUUID();
    const asset: Loose = { id, workspace: "art", kind: "object", createdAt: t.clock.now() };
    const made = (description: string): Outcome => ({
      state: "made",
      yields: [{ asset, edit: (stored) => Object.assign(stored, { description }) }],
    });
    await t.successor.record(t.item.name, t.item.request, made("new"), ["accepted"]);
    if (isDeleted) await removeAsset(t.two, id);
    await t.stalled.record(t.item.name, t.item.request, made("old"), ["accepted"]);
    const stored = await getAsset(t.one.db, id);
    assert.deepEqual(stored && [stored.description, stored.openJobs], isDeleted ? undefined : ["new", []]);
  });
}
