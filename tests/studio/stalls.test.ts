/** A process that wakes after another has taken over its job. */
import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { getJob } from "../../core/jobs/records.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { eventually } from "../../dev/harness/world.ts";
import type { Match } from "../../dev/simulators/kit.ts";
import { newDraft, runJob, signedIn } from "./support.ts";

const DRAW = "POST /api/onboarding/draft-frames";
const bySlug = (checking: boolean): Match => ({ path, query }) =>
  path.endsWith("by-slug") && "checkOnly" in query === checking;

type Setting = Awaited<ReturnType<typeof signedIn>>;

/** Starts a job, and takes its lease away while it waits for `request`. */
async function stallAt(t: Setting, request: Match, when: "before" | "after", tool: string, args: object) {
  const hold = t.studio.network.hold(request, when);
  const { jobId } = await t.client.call(tool, { ...args });
  await hold.reached;
  const stalled = jobRunner(t.world.server.app);
  await stalled.handOver(0);
  return {
    jobId,
    successor: await t.world.connect({ bearer: t.studio.issueToken(), server: await t.world.start() }),
    read: async () => await getJob(t.world.server.app.db, jobId) ?? assert.fail("The job is gone"),
    async wake() {
      hold.release();
      await stalled.idle();
    },
  };
}

Deno.test("a stalled process whose token has expired does not block its successor's job", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const job = await stallAt(t, "GET /api/ai-effects/catalog", "before", "create_booth", {
    draftId,
    aiEffectTitle: "Anime",
  });
  const drawing = t.studio.network.hold(DRAW);
  await job.successor.call("check_generation", { jobId: job.jobId, wait_seconds: 0 });
  await drawing.reached;
  const { data } = await job.read();
  t.studio.expireToken(t.token);
  await job.wake();
  assert.deepEqual((await job.read()).data, data);
  drawing.release();
  assert.equal((await job.successor.finish(job.jobId)).state, "done");
});

Deno.test("a stalled process leaves its successor's booth, and the record of a later one", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const job = await stallAt(t, bySlug(false), "before", "create_booth", { draftId, slug: "first" });
  const { booth } = await job.successor.finish(job.jobId);
  const later = await runJob(job.successor, "create_booth", { draftId, slug: "second" });
  t.studio.account.projects.length = 0;
  await job.wake();
  assert.ok(booth.projectId);
  assert.deepEqual((await job.successor.finish(job.jobId)).booth, booth);
  const { liveBooth } = await job.successor.call("get_booth_draft", { draftId });
  assert.equal(liveBooth.boothUrl, later.booth.boothUrl);
});

Deno.test("a reply that lands while the successor looks for it is not replaced by a guess", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const job = await stallAt(t, DRAW, "after", "create_booth", { draftId });
  await job.successor.call("check_generation", { jobId: job.jobId, wait_seconds: 0 });
  await eventually(async () => (await job.read()).progress?.includes("reply was lost"));
  await job.wake();
  t.world.clock.skip(5 * MINUTE);
  const { booth } = await job.successor.finish(job.jobId);
  assert.deepEqual([booth.ownFrameCount, booth.notAttached], [3, undefined]);
});
