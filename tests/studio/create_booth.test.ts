import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { eventually } from "../../dev/harness/world.ts";
import { newDraft, runJob, signedIn } from "./support.ts";

const DRAW = "POST /api/onboarding/draft-frames";
const CREATE = "POST /api/projects/onboarding";

const idOf = (list: { _id: string; name: string }[], name: string) =>
  list.find((item) => item.name === name)?._id;

Deno.test("a booth gets what the caller and the draft chose, three starters and Normal, and nothing else", async () => {
  await using t = await signedIn();
  const { frames, filters, effects } = t.studio.catalog;
  const { draftId } = await newDraft(t.client);
  t.studio.account.frames.push({ _id: "a".repeat(24), name: "Floral Wedding Gold Ivory Elegant" });
  await t.client.call("create_filter", { name: "Unrelated", adjustments: { sepia: 20 } });
  const [grid, glow, batik] = [
    idOf(frames, "Polaroid Grid"),
    idOf(filters, "Soft Glow"),
    idOf(frames, "Batik Heritage"),
  ];
  await t.client.call("update_booth_draft", {
    draftId,
    frameIds: [grid],
    filterIds: [glow],
    aiEffectTitle: "Anime",
  });
  const job = await runJob(t.client, "create_booth", {
    draftId,
    title: "Our Day",
    slug: " Our-Day ",
    frameIds: [batik, grid],
  });
  const made = t.studio.booth("Our Day");
  assert.deepEqual(job.booth, {
    projectId: made._id,
    slug: "our-day",
    title: "Our Day",
    boothUrl: "https://dreambooth.app/our-day",
    dashboardUrl: `${t.studio.url}/dashboard/projects/${made._id}/editor`,
    imageUrl: made.thumbnail,
    ownFrameCount: 3,
    catalogFrameCount: 5,
    filterCount: 2,
    aiEffect: "Anime",
  });
  const starters = ["Floral Wedding Ivory", "Elegant Gold Wedding", "Classic White Strip"].map((name) =>
    idOf(frames, name)
  );
  assert.deepEqual(made.frameIds.slice(3, 5), [batik, grid]);
  assert.deepEqual(made.frameIds.slice(5).sort(), starters.sort());
  assert.deepEqual([made.filterIds, made.aiEffectId], [[idOf(filters, "Normal"), glow], effects[0]?.id]);
});

Deno.test("the catalogues are read while the frames are being drawn", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  t.studio.network.requests.length = 0;
  const holds = [DRAW, "GET /api/onboarding/frames", "GET /api/onboarding/catalog"].map((route) =>
    t.studio.network.hold(route)
  );
  const { jobId } = await t.client.call("create_booth", { draftId });
  await Promise.all(holds.map(({ reached }) => reached));
  for (const hold of holds) hold.release();
  assert.equal((await t.client.finish(jobId)).state, "done");
});

Deno.test("a taken link or an unknown effect stops the job before anything is drawn", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const taken = await runJob(t.client, "create_booth", {
    draftId,
    slug: t.studio.takeSlug("taken-link").slug,
  });
  const noEffect = await runJob(t.client, "create_booth", { draftId, aiEffectTitle: "Zombie" });
  assert.deepEqual([taken.errorCode, noEffect.errorCode], ["slug_taken", "unknown_effect"]);
  assert.deepEqual(t.studio.network.seen(DRAW), []);
});

Deno.test("a link taken at the last moment fails the job, and another link then works", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  t.studio.takeSlugBeforeCreate();
  const job = await runJob(t.client, "create_booth", { draftId });
  assert.deepEqual([job.state, job.errorCode], ["failed", "slug_taken"]);
  assert.equal((await runJob(t.client, "create_booth", { draftId, slug: "second-try" })).state, "done");
  assert.deepEqual(t.studio.ledger().map(({ kind }) => kind), ["draft", "drawn-frames", "booth"]);
});

Deno.test("frames that another request is drawing are waited for", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  t.studio.faults.draftFrames = ["drawing", "drawing"];
  const { jobId } = await t.client.call("create_booth", { draftId });
  await t.world.clock.race(eventually(() => t.studio.network.seen(DRAW).length === 3));
  const { booth } = await t.client.finish(jobId);
  assert.deepEqual([booth.ownFrameCount, booth.notAttached], [3, undefined]);
});

Deno.test("frames whose reply is lost are given time to finish, and never asked for again", async () => {
  await using t = await signedIn({ studio: { faults: { redrawDraftFrames: true } } });
  const { draftId } = await newDraft(t.client);
  t.studio.network.inject(DRAW, { kind: "lose-reply" });
  const { jobId } = await t.client.call("create_booth", { draftId });
  await eventually(async () =>
    /reply was lost/.test((await t.client.call("check_generation", { wait_seconds: 0 })).progress)
  );
  assert.deepEqual(t.studio.network.seen(CREATE), []);
  t.world.clock.skip(5 * MINUTE);
  const { booth } = await t.client.finish(jobId);
  assert.equal(booth.ownFrameCount, undefined);
  assert.match(booth.notAttached[0].reason, /if Studio finished them/);
  assert.deepEqual(t.studio.ledger().map(({ kind }) => kind), ["draft", "drawn-frames", "booth"]);
});

Deno.test("a create that is resent under a refreshed token gets its job, and later is told that its booth exists", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const { booth } = await runJob(t.client, "create_booth", { draftId });
  const refreshed = await t.world.connect({ bearer: t.studio.issueToken() });
  assert.deepEqual((await refreshed.call("create_booth", { draftId })).booth, booth);
  t.world.clock.skip(2 * 60_000);
  const { error } = await runJob(refreshed, "create_booth", { draftId });
  assert.ok(error.includes(`already has a booth at ${booth.boothUrl}`), error);
  assert.equal(t.studio.ledger("booth").length, 1);
});

Deno.test("an effect of none overrides the draft's", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  await t.client.call("update_booth_draft", { draftId, aiEffectTitle: "Anime" });
  const { booth } = await runJob(t.client, "create_booth", { draftId, aiEffectTitle: "None" });
  assert.deepEqual([booth.aiEffect, t.studio.booth(booth.title).aiEffectId], [undefined, undefined]);
});

Deno.test("whatever could not be attached is listed", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const missing = async (args: object) => {
    const { booth, note } = await runJob(t.client, "create_booth", { draftId, ...args });
    assert.match(note, /notAttached/);
    return booth.notAttached.map(({ item }: { item: string }) => item);
  };
  t.studio.faults.draftFrames = ["unavailable"];
  t.studio.faults.notDeployed = ["GET /api/onboarding/frames", "GET /api/onboarding/catalog"];
  assert.deepEqual(await missing({}), ["frames drawn for this booth", "starter frames", "the Normal filter"]);

  t.studio.faults.notDeployed = ["GET /api/onboarding/draft"];
  assert.match(
    (await t.client.fail("create_booth", { draftId, repeat: true })).message,
    /Pass title and slug/,
  );
  assert.match((await missing({ title: "Older", slug: "older-studio" })).join(), /chosen on the draft/);

  t.studio.clearFaults();
  const ids = Array.from({ length: 24 }, (_, n) => n.toString(16).padStart(24, "b"));
  t.studio.account.filters.push(...ids.map((_id) => ({ _id, name: "Look", adjustments: {} })));
  await t.client.call("update_booth_draft", { draftId, filterIds: ids.slice(20) });
  assert.deepEqual(await missing({ slug: "many-filters", filterIds: ids.slice(0, 20) }), [
    `filter ${ids[23]}`,
  ]);
});

Deno.test("a draft that cannot be read just now starts nothing, so that no choice on it is lost", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  t.studio.network.inject("GET /api/onboarding/draft", { kind: "reply", status: 502 });
  const { meta } = await t.client.fail("create_booth", { draftId, title: "Our Day", slug: "our-day" });
  assert.equal(meta.retryable, true);
  assert.deepEqual(t.studio.network.seen(DRAW), []);
});

Deno.test("a booth whose details cannot be read back is still done", async () => {
  await using t = await signedIn();
  const { draftId, welcomePortraitUrl } = await newDraft(t.client);
  t.studio.network.inject(({ path, query }) => path.endsWith("by-slug") && !query.checkOnly, {
    kind: "reply",
    status: 401,
  });
  const { state, booth } = await runJob(t.client, "create_booth", { draftId });
  assert.deepEqual([state, booth.dashboardUrl, booth.imageUrl], [
    "done",
    `${t.studio.url}/dashboard/projects`,
    welcomePortraitUrl,
  ]);
});

Deno.test("a create whose reply is lost is found by its link, and never sent twice", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  for (const fault of [{ kind: "lose-reply" }, { kind: "gateway", status: 504 }] as const) {
    t.studio.network.inject(CREATE, fault);
    const { booth } = await runJob(t.client, "create_booth", { draftId, slug: fault.kind });
    assert.equal(booth.projectId, t.studio.ledger("booth").at(-1)?.id);
  }
  assert.equal(t.studio.network.seen(CREATE).length, 2);
});

Deno.test("a stranger's booth at the link is not taken for the caller's", async () => {
  await using t = await signedIn();
  const { draftId, slug, title } = await newDraft(t.client);
  t.studio.network.inject(CREATE, { kind: "reply", status: 504 });
  const { jobId } = await t.client.call("create_booth", { draftId });
  await eventually(() => t.studio.network.seen(CREATE).length);
  t.studio.takeSlug(slug).title = title;
  t.world.clock.skip(70_000);
  const job = await t.client.finish(jobId);
  assert.deepEqual([job.state, job.booth], ["unknown", undefined]);
  assert.equal(t.studio.network.seen(CREATE).length, 1);
});

Deno.test("an unknown create becomes done when its booth appears", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const slow = t.studio.network.hold(CREATE, "before");
  const { jobId } = await t.client.call("create_booth", { draftId });
  await slow.reached;
  t.world.clock.advance(71_000);
  assert.equal((await t.client.finish(jobId)).state, "unknown");
  slow.release();
  await eventually(() => t.studio.ledger("booth").length);
  assert.equal((await t.client.finish(jobId)).booth.projectId, t.studio.ledger("booth")[0]?.id);
});
