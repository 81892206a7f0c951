import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { getJob } from "../../core/jobs/records.ts";
import type { Match } from "../../dev/simulators/kit.ts";
import { eventually, type World } from "../../dev/harness/world.ts";
import { newDraft, rawCall, runJob, signedIn } from "./support.ts";

const DRAW = "POST /api/onboarding/draft-frames";
const CREATE = "POST /api/projects/onboarding";
const bySlug = (checking: boolean): Match => ({ path, query }) =>
  path.endsWith("by-slug") && "checkOnly" in query === checking;

const STEPS: [string, Match][] = [
  ["checking the link", bySlug(true)],
  ["finding the effect", "GET /api/ai-effects/catalog"],
  ["drawing frames", DRAW],
  ["choosing starters", "GET /api/onboarding/frames"],
  ["finding the default filter", "GET /api/onboarding/catalog"],
  ["creating", CREATE],
  ["reading the booth back", bySlug(false)],
];

function stepRecorded(world: World, jobId: string, step: string) {
  return eventually(async () => (await getJob(world.server.app.db, jobId))?.steps[step]);
}

Deno.test("after kill -9 at any step, a poll on another process with a refreshed token makes one booth", async (test) => {
  await using t = await signedIn({ studio: { faults: { redrawDraftFrames: true } } });
  for (const [index, [step, request]] of STEPS.entries()) {
    await test.step(step, async () => {
      const { draftId } = await newDraft(t.client);
      const doomed = await t.world.spawn();
      const token = t.studio.issueToken();
      const hold = t.studio.network.hold(request);
      const whileDrawing = request === DRAW;
      const args = { draftId, slug: `booth-${index}`, aiEffectTitle: "Anime" };
      const { body } = await rawCall(t.world, "create_booth", args, token, doomed);
      const { jobId } = body.result.structuredContent;
      await hold.reached;
      // The catalogues are read beside the drawing, whose end is awaited so that each step dies alone.
      if (/^choosing|default filter/.test(step)) await stepRecorded(t.world, jobId, "own-frames");
      await doomed.kill();
      t.studio.expireToken(token);
      t.world.clock.skip(whileDrawing ? 5 * MINUTE : 16_000);
      const { state, booth } = await t.client.finish(jobId);
      const made = t.studio.ledger().filter(({ source }) => source === draftId);
      assert.deepEqual([state, ...made.map(({ kind }) => kind)], ["done", "drawn-frames", "booth"]);
      assert.deepEqual([booth.projectId, booth.aiEffect], [made[1]?.id, "Anime"]);
      assert.equal(t.studio.account.projects.at(-1)?.frameIds.length, 6);
      assert.deepEqual(
        [booth.ownFrameCount, booth.notAttached?.length],
        whileDrawing ? [undefined, 1] : [3, undefined],
      );
    });
  }
});

Deno.test("after kill -9 with a create that never arrived, the job is unknown and nothing is sent again", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const doomed = await t.world.spawn();
  const hold = t.studio.network.hold(CREATE, "before");
  const { body } = await rawCall(t.world, "create_booth", { draftId }, t.token, doomed);
  await hold.reached;
  await doomed.kill();
  t.world.clock.skip(2 * MINUTE);
  const job = await t.client.finish(body.result.structuredContent.jobId);
  assert.deepEqual([job.state, job.dashboardUrl], ["unknown", `${t.studio.url}/dashboard`]);
  assert.equal(t.studio.network.seen(CREATE).length, 1);
});

Deno.test("a job whose token expires waits; the old token gets 401, a stranger nothing, and a new one finishes it", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  t.studio.before(CREATE, () => t.studio.expireToken(t.token));
  const { jobId } = await t.client.call("create_booth", { draftId });
  await eventually(async () =>
    (await rawCall(t.world, "check_generation", { jobId }, t.token)).status === 401
  );
  const stranger = await t.world.connect({
    bearer: t.studio.issueToken("write", { account: t.studio.addAccount() }),
  });
  assert.equal((await stranger.call("check_generation", { jobId })).errorCode, "job_not_found");
  assert.deepEqual(t.studio.ledger("booth"), []);
  const refreshed = await t.world.connect({ bearer: t.studio.issueToken() });
  assert.equal((await refreshed.finish(jobId)).state, "done");
  assert.deepEqual([t.studio.ledger("booth").length, t.studio.network.seen(DRAW).length], [1, 1]);
});

Deno.test("a running job keeps its own token, whoever polls it", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const hold = t.studio.network.hold(DRAW);
  const { jobId } = await t.client.call("create_booth", { draftId });
  await hold.reached;
  const poller = await t.world.connect({ bearer: t.studio.issueToken(), server: await t.world.start() });
  assert.equal((await poller.call("check_generation", { jobId, wait_seconds: 0 })).state, "running");
  hold.release();
  await poller.finish(jobId);
  assert.deepEqual(t.studio.network.seen(CREATE).map(({ headers }) => headers.authorization), [
    `Bearer ${t.token}`,
  ]);
});

Deno.test("a scope refusal, as 403 or as an older Studio's 401, leaves the job for a token that may write", async () => {
  await using t = await signedIn();
  const reader = await t.world.connect({ bearer: t.studio.issueToken("read") });
  for (const boothAuthRequired of [undefined, "read-only"] as const) {
    const { draftId } = await newDraft(t.client);
    t.studio.faults.boothAuthRequired = boothAuthRequired;
    const { jobId } = await reader.call("create_booth", { draftId });
    const waiting = await eventually(async () => {
      const result = await reader.raw("check_generation", { jobId, wait_seconds: 2 });
      return result.structuredContent.waitingForSignIn && result;
    });
    assert.equal(waiting.structuredContent.state, "running");
    assert.match(waiting._meta["mcp/www_authenticate"][0], /insufficient_scope/);
    assert.equal((await t.client.finish(jobId)).state, "done");
  }
  assert.equal(t.studio.ledger("booth").length, 2);
});

Deno.test("a job that nobody signs in for fails for good, and frees its draft", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const reader = await t.world.connect({ bearer: t.studio.issueToken("read") });
  const { jobId } = await reader.call("create_booth", { draftId });
  await eventually(async () =>
    (await reader.call("check_generation", { jobId, wait_seconds: 2 })).waitingForSignIn
  );
  t.world.clock.skip(31 * MINUTE);
  const job = await t.client.finish(jobId);
  assert.deepEqual([job.state, job.errorCode, t.studio.ledger("drawn-frames")], [
    "failed",
    "job_expired",
    [],
  ]);
  assert.equal((await runJob(t.client, "create_booth", { draftId })).state, "done");
  assert.equal((await t.client.finish(jobId)).state, "failed");
});
