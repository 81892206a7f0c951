import assert from "node:assert/strict";
import { eventually } from "../../dev/harness/world.ts";
import { rawCall, runJob, signedIn } from "./support.ts";

const DRAW = "POST /api/ai/threads";
const frame = { prompt: "Watercolour ferns in green\nand cream", layout: "strip-3" };

Deno.test("a frame is started, refined and saved, and only saving makes one", async () => {
  await using t = await signedIn();
  const hold = t.studio.network.hold(DRAW);
  const handle = await t.client.call("start_frame", frame);
  assert.deepEqual([handle.kind, handle.state, handle.what], [
    "generation",
    "running",
    "Watercolour ferns in green and cream",
  ]);
  await hold.reached;
  assert.match((await t.client.call("check_generation", { wait_seconds: 0 })).progress, /Drawing/);
  hold.release();
  const first = await t.client.finish(handle.jobId);
  assert.deepEqual([first.state, first.layout, first.placeholderCount], ["done", "strip-3", 6]);
  assert.match(first.imageUrl, /^http:\/\/127/);
  const { threadId } = first;
  const second = await runJob(t.client, "refine_frame", { threadId, prompt: "Darker green" });
  assert.notEqual(second.generationId, first.generationId);
  assert.deepEqual(t.studio.ledger().map(({ label }) => label), [frame.prompt, "Darker green"]);
  const saved = await t.client.call("save_frame", {
    threadId,
    generationId: first.generationId,
    name: "Ferns",
  });
  assert.deepEqual([saved.kind, saved.name, saved.isPublic], ["frame", "Ferns", false]);
  assert.deepEqual(t.studio.ledger("frame").map(({ id, source }) => [id, source]), [[
    saved.frameId,
    first.generationId,
  ]]);
});

Deno.test("each refusal that Studio sends as HTTP 200 fails the job in Studio's words and keeps the thread", async () => {
  await using t = await signedIn();
  const outcomes = [
    ["quota", "provider_quota_exhausted", /used today's free frame designs.*resets at \d{4}/],
    ["blocked", "content_refused", /Brands and well-known/],
    ["blocked-nested", "content_refused", /Brands and well-known/],
    ["no-image", "no_image", /No image came out/],
  ] as const;
  for (const [outcome, code, sentence] of outcomes) {
    t.studio.faults.frameOutcomes = [outcome];
    const job = await runJob(t.client, "start_frame", frame);
    assert.deepEqual([job.state, job.errorCode, job.threadId], [
      "failed",
      code,
      t.studio.account.threads.at(-1)?.id,
    ]);
    assert.match(job.error, sentence);
  }
  assert.deepEqual(t.studio.ledger(), []);
});

Deno.test("a version with no viewable image can still be saved", async () => {
  await using t = await signedIn();
  for (const outcome of ["no-url", "insecure-url"] as const) {
    t.studio.faults.frameOutcomes = [outcome];
    const { state, imageUrl, threadId, generationId, note } = await runJob(t.client, "start_frame", {
      ...frame,
      repeat: true,
    });
    assert.deepEqual([state, imageUrl], ["done", undefined]);
    assert.match(note, /no image that can be shown/);
    assert.ok((await t.client.call("save_frame", { threadId, generationId })).frameId);
  }
});

Deno.test("a turn whose outcome is in doubt is never sent again, even if Studio would draw it twice", async () => {
  await using t = await signedIn({ studio: { faults: { noReplay: true } } });
  const faults = [
    { kind: "lose-reply" },
    { kind: "gateway", status: 504 },
    { kind: "reply", status: 200, body: "{}" },
  ] as const;
  for (const [before, fault] of faults.entries()) {
    t.studio.network.inject(DRAW, fault);
    const lost = await runJob(t.client, "start_frame", { ...frame, repeat: true });
    assert.deepEqual([lost.state, lost.threadId, lost.dashboardUrl], [
      "unknown",
      t.studio.account.threads.at(-1)?.id,
      `${t.studio.url}/dashboard`,
    ]);
    assert.match(lost.note, /may have been drawn/);
    assert.equal(t.studio.network.seen(DRAW).length, before + 1);
  }
  t.studio.network.inject(DRAW, { kind: "reply", status: 500, body: '{"error":"Generation failed"}' });
  assert.doesNotMatch((await runJob(t.client, "start_frame", { ...frame, repeat: true })).error, /No quota/);
  assert.deepEqual([t.studio.network.seen(DRAW).length, t.studio.ledger().length], [4, 2]);
});

Deno.test("an image whose id Studio renamed is still shown", async () => {
  await using t = await signedIn();
  const body = JSON.stringify({ version: { id: "7" }, imageUrls: ["https://cdn.dreambooth.app/7.jpg"] });
  t.studio.network.inject(DRAW, { kind: "reply", status: 200, body });
  const { state, imageUrl, note } = await runJob(t.client, "start_frame", frame);
  assert.deepEqual([state, imageUrl], ["done", "https://cdn.dreambooth.app/7.jpg"]);
  assert.match(note, /only in the dashboard/);
});

Deno.test("a resent call returns the first job, and repeat makes another", async () => {
  await using t = await signedIn();
  const first = await runJob(t.client, "start_frame", frame);
  const resent = await t.client.call("start_frame", frame);
  assert.deepEqual([resent.jobId, resent.repeated, resent.generationId], [
    first.jobId,
    true,
    first.generationId,
  ]);
  assert.equal(t.studio.ledger().length, 1);
  await runJob(t.client, "start_frame", { ...frame, repeat: true });
  assert.equal(t.studio.ledger().length, 2);
});

Deno.test("a caller runs three jobs at most, counted across processes", async () => {
  await using t = await signedIn();
  const holds = [1, 2, 3].map(() => t.studio.network.hold(DRAW));
  const jobs = await Promise.all(
    holds.map((_, n) => t.client.call("start_frame", { ...frame, prompt: `Ferns ${n}` })),
  );
  const elsewhere = await t.world.connect({ bearer: t.token, server: await t.world.start() });
  assert.equal((await elsewhere.fail("start_booth", { prompt: "A wedding" })).code, "too_many_jobs");
  for (const hold of holds) hold.release();
  for (const { jobId } of jobs) assert.equal((await elsewhere.finish(jobId)).state, "done");
  assert.equal((await runJob(elsewhere, "start_frame", frame)).state, "done");
});

Deno.test("after a refresh the job id lets an accepted token read a frame job, and nobody else", async () => {
  await using t = await signedIn();
  const { jobId, generationId } = await runJob(t.client, "start_frame", frame);
  const refreshed = await t.world.connect({ bearer: t.studio.issueToken() });
  assert.equal((await refreshed.call("check_generation", { jobId })).generationId, generationId);
  assert.equal((await refreshed.call("check_generation")).errorCode, "job_not_found");
  assert.equal((await rawCall(t.world, "check_generation", { jobId }, "made-up")).status, 401);
  const keyed = await t.world.connect({ key: await t.world.accessKey() });
  assert.equal((await keyed.call("check_generation", { jobId })).errorCode, "job_not_found");
});

Deno.test("an orphaned frame job is carried on by its own token, and never by another account's", async () => {
  await using t = await signedIn();
  const doomed = await t.world.spawn();
  const hold = t.studio.network.hold("POST /api/ai/frames/start");
  const { jobId } = await (await t.world.connect({ bearer: t.token, server: doomed })).call(
    "start_frame",
    frame,
  );
  await hold.reached;
  await doomed.kill();
  t.world.clock.skip(16_000);
  const stranger = await t.world.connect({
    bearer: t.studio.issueToken("write", { account: t.studio.addAccount() }),
  });
  assert.equal(
    (await stranger.call("check_generation", { jobId, wait_seconds: 0.3 })).errorCode,
    "job_not_found",
  );
  assert.deepEqual(t.studio.network.seen(DRAW), []);
  const job = await t.client.finish(jobId);
  assert.deepEqual(t.studio.ledger().map(({ id }) => id), [job.generationId]);
});

Deno.test("a job refused for scope fails with Studio's sentence and a challenge for its own token alone", async () => {
  await using t = await signedIn();
  const reader = await t.world.connect({ bearer: t.studio.issueToken("read") });
  const { jobId, state, error } = await runJob(reader, "start_frame", frame);
  assert.equal(state, "failed");
  assert.match(error, /This connection is read-only/);
  assert.match(
    (await reader.raw("check_generation", { jobId }))._meta["mcp/www_authenticate"][0],
    /insufficient_scope/,
  );
  assert.equal(
    (await t.client.raw("check_generation", { jobId }))._meta?.["mcp/www_authenticate"],
    undefined,
  );
});

Deno.test("a job that timed out is unknown, not failed, and a thread id cannot reach another route", async () => {
  await using t = await signedIn();
  t.studio.network.inject(DRAW, { kind: "stall" });
  const { jobId } = await t.client.call("start_frame", frame);
  await eventually(() => t.studio.ledger().length);
  t.world.clock.advance(150_000);
  assert.equal((await t.client.finish(jobId)).state, "unknown");
  for (const threadId of ["..", "../../admin/x?"]) {
    assert.equal((await runJob(t.client, "refine_frame", { threadId, prompt: "Darker" })).state, "failed");
  }
  assert.equal(t.studio.network.requests.at(-1)?.path, "/api/ai/threads/..%2F..%2Fadmin%2Fx%3F/messages");
});
