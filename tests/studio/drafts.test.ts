import assert from "node:assert/strict";
import { eventually } from "../../dev/harness/world.ts";
import { newDraft, runJob, signedIn } from "./support.ts";

const GENERATE = "POST /api/onboarding/generate";

Deno.test("a draft whose booth is live says so when it is read, edited or redrawn", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  assert.match((await t.client.call("get_booth_draft", { draftId })).note, /no booth exists/);
  const { booth: { boothUrl, dashboardUrl } } = await runJob(t.client, "create_booth", { draftId });
  const results = [
    await t.client.call("update_booth_draft", { draftId, title: "Another title" }),
    await t.client.call("get_booth_draft", { draftId }),
    await runJob(t.client, "refine_booth", { draftId, what: "app-background", instruction: "Darker" }),
  ];
  for (const { liveBooth, note } of results) {
    assert.deepEqual(liveBooth, { boothUrl, dashboardUrl });
    assert.match(note, /^A booth made from this draft is already live/);
  }
});

Deno.test("a draft is designed, and reads back the same without empty stand-ins", async () => {
  await using t = await signedIn();
  const job = await runJob(t.client, "start_booth", {
    prompt: 'A wedding called "Ivory Vows"',
    language: "id",
  });
  const { draft } = job;
  assert.deepEqual([job.kind, job.draftId], ["booth-draft", draft.draftId]);
  assert.deepEqual([draft.title, draft.slug, draft.language, draft.remainingRegens], [
    "Ivory Vows",
    "ivory-vows",
    "id",
    5,
  ]);
  assert.ok(draft.welcomePortraitUrl && !("logoUrl" in draft) && !("edited" in draft));
  assert.deepEqual((await t.client.call("get_booth_draft", { draftId: draft.draftId })).draft, draft);
  t.studio.faults.drift = "retyped";
  const { remainingRegens: _regens, remainingFullGenerations: _full, ...rest } = draft;
  assert.deepEqual((await t.client.call("get_booth_draft", { draftId: draft.draftId })).draft, rest);
});

Deno.test("each kind of refinement reaches its target at its stated cost, until the quota is used", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const refine = (args: object) =>
    runJob(t.client, "refine_booth", { draftId, instruction: "More gold", repeat: true, ...args });
  assert.deepEqual((await refine({ what: "welcome", orientation: "phone" })).draft.regenerated, ["portrait"]);
  assert.deepEqual((await refine({ what: "welcome", orientation: "laptop" })).draft.regenerated, [
    "landscape",
  ]);
  const both = (await refine({ what: "welcome", headline: "Say cheese" })).draft;
  assert.deepEqual([both.headline, both.remainingRegens], ["Say cheese", 1]);
  assert.equal((await refine({ what: "app-background" })).draft.remainingRegens, 0);
  assert.match((await refine({ what: "app-background" })).error, /^Regeneration limit reached/);
  assert.equal((await refine({ what: "everything" })).draft.remainingFullGenerations, 1);
  await refine({ what: "everything" });
  const spent = await refine({ what: "everything" });
  assert.deepEqual([spent.state, spent.errorCode], ["failed", "provider_quota_exhausted"]);
  assert.doesNotMatch(spent.error, /sign in/i);
  t.studio.account.limits.draftsPerHour = 1;
  assert.match((await runJob(t.client, "start_booth", { prompt: "Neon night" })).error, /^Too many booths/);
});

Deno.test("a refinement that contradicts itself is refused before any request", async () => {
  await using t = await signedIn();
  const base = { draftId: `dft_${"a".repeat(24)}`, instruction: "More gold" };
  const mistakes = [
    { what: "welcome", instruction: "x".repeat(301) },
    { what: "app-background", orientation: "phone" },
    { what: "everything", headline: "Hello" },
    { what: "welcome", orientation: "phone", headline: "Hello" },
  ];
  for (const args of mistakes) {
    assert.equal((await t.client.fail("refine_booth", { ...base, ...args })).code, "invalid_arguments");
  }
  assert.deepEqual(t.studio.network.requests, []);
});

Deno.test("a missing route, the feature being off and an expired draft are three different messages", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const calls = {
    get_booth_draft: { draftId },
    update_booth_draft: { draftId, title: "New title" },
    refine_booth: { draftId, what: "welcome", instruction: "More gold" },
    create_booth: { draftId },
  };
  t.studio.faults.notDeployed = ["GET /api/onboarding/draft"];
  assert.match((await t.client.fail("get_booth_draft", { draftId })).message, /has not deployed/);
  t.studio.clearFaults();
  t.studio.faults.digitalModeOff = true;
  for (const [tool, args] of Object.entries({ ...calls, start_booth: { prompt: "Neon night" } })) {
    assert.match((await t.client.fail(tool, args)).message, /switched off/, tool);
  }
  t.studio.clearFaults();
  t.studio.expireDraft(draftId);
  for (const [tool, args] of Object.entries(calls)) {
    assert.match((await t.client.fail(tool, args)).message, /has expired/, tool);
  }
});

Deno.test("a failed generation is tried once more, and a reply with no design fails", async () => {
  await using t = await signedIn();
  const start = () => runJob(t.client, "start_booth", { prompt: "Neon night", repeat: true });
  t.studio.faults.draftOutcomes = ["failed"];
  assert.equal((await start()).state, "done");
  for (const outcomes of [["failed", "failed"], ["null-spec"]] as const) {
    t.studio.faults.draftOutcomes = [...outcomes];
    assert.equal((await start()).errorCode, "generation_failed");
  }
  assert.equal(t.studio.ledger("draft").length, 1);
});

Deno.test("a design whose reply is lost is never sent again: a redraw is found, and a new draft is unknown", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const redraw = { draftId, what: "welcome", instruction: "More gold", repeat: true };
  t.studio.network.inject(GENERATE, { kind: "lose-reply" }, 2);
  const found = await runJob(t.client, "refine_booth", redraw);
  assert.deepEqual([found.state, found.draft.remainingRegens], ["done", 3]);
  assert.equal((await runJob(t.client, "start_booth", { prompt: "Neon night" })).state, "unknown");

  t.studio.network.inject(GENERATE, { kind: "reply", status: 502 });
  const { jobId } = await t.client.call("refine_booth", redraw);
  await eventually(() => t.studio.network.seen(GENERATE).length === 4);
  t.world.clock.skip(180_000);
  const lost = await t.client.finish(jobId);
  assert.equal(lost.state, "unknown");
  assert.match(lost.note, /get_booth_draft/);
  assert.equal(t.studio.network.seen(GENERATE).length, 4);
});

Deno.test("a rebuild reports Studio's steps as its progress", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const hold = t.studio.network.hold(GENERATE, "before");
  const { jobId } = await t.client.call("refine_booth", {
    draftId,
    what: "everything",
    instruction: "Neon night",
  });
  await hold.reached;
  t.studio.draft(draftId).step = "app_bg";
  t.world.clock.skip(5_000);
  await eventually(async () =>
    (await t.client.call("check_generation", { wait_seconds: 0 })).progress === "Drawing the background"
  );
  hold.release();
  assert.equal((await t.client.finish(jobId)).state, "done");
});

Deno.test("an edit reports what was applied and what was rejected", async () => {
  await using t = await signedIn();
  const { draftId, slug } = await newDraft(t.client);
  const edit = (args: object) => t.client.call("update_booth_draft", { draftId, ...args });
  const edited = await edit({
    buttonText: "Mulai",
    headline: "Hello",
    slug: t.studio.booth("Bandung").slug,
    aiEffectTitle: " oil painting",
    settings: { capture: { captureCount: 4 } },
  });
  const effect = t.studio.catalog.effects.find(({ title }) => title === "Oil Painting");
  assert.deepEqual([edited.draft.cta, edited.draft.slug, edited.draft.aiEffectId], [
    "Mulai",
    slug,
    effect?.id,
  ]);
  assert.deepEqual(edited.draft.settings, { capture: { captureCount: 4 } });
  assert.ok(edited.rejected.some(({ field }: { field: string }) => field === "headline"));
  assert.equal(edited.slugAvailable, false);
  assert.match(edited.note, /Not every change/);
  assert.equal((await edit({ aiEffectTitle: "" })).draft.aiEffectId, undefined);
});

Deno.test("a client that fills unused arguments with blanks clears nothing by accident", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const edit = async (args: object) =>
    (await t.client.call("update_booth_draft", { draftId, ...args })).draft;
  const filterIds = t.studio.account.filters.map(({ _id }) => _id);
  const before = await edit({ aiEffectTitle: "Anime", filterIds, palette: { primaryColor: "D4AF37" } });
  assert.ok(before.aiEffectId && before.palette.primaryColor === "#D4AF37");
  for (const blank of ["", null]) {
    const filler = { slug: blank, headline: blank, aiEffectTitle: "", filterIds: [], frameIds: [] };
    assert.deepEqual(await edit({ ...filler, title: "Our Day" }), { ...before, title: "Our Day" });
  }
  assert.equal((await edit({ slug: "", aiEffectTitle: "none" })).aiEffectId, undefined);
  assert.deepEqual((await edit({ aiEffectTitle: "", filterIds: [] })).filterIds, []);
});

Deno.test("a refinement shows which earlier edits remain", async () => {
  await using t = await signedIn({ studio: { faults: { rebuildDropsOverrides: true } } });
  const { draftId } = await newDraft(t.client);
  const settings = { capture: { captureCount: 4 } };
  await t.client.call("update_booth_draft", { draftId, settings });
  const refine = (what: string) =>
    runJob(t.client, "refine_booth", { draftId, what, instruction: "More gold" });
  assert.deepEqual((await refine("app-background")).draft.settings, settings);
  const rebuilt = await refine("everything");
  assert.equal(rebuilt.draft.settings, undefined);
  assert.match(rebuilt.note, /can replace the title, the link and earlier edits/);
});

Deno.test("a language is a code in any case, and a language's name spends no draft", async () => {
  await using t = await signedIn();
  const start = { prompt: "A wedding", language: "Indonesian" };
  assert.match((await t.client.fail("start_booth", start)).message, /language code/);
  assert.equal((await runJob(t.client, "start_booth", { ...start, language: " ID" })).draft.language, "id");
});

Deno.test("an edit with nothing in it, an unknown key or an unknown effect changes nothing", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const mistakes = [
    [{ settings: { capture: {} } }, /Nothing to change/],
    [{ settings: { capture: { count: 4 } } }, /unknown key "count"/],
    [{ palette: { primaryColor: "red" } }, /#RRGGBB/],
    [{ title: "New", aiEffectTitle: "Zombie" }, /no AI effect called "Zombie".*Anime/],
  ] as const;
  for (const [args, message] of mistakes) {
    assert.match((await t.client.fail("update_booth_draft", { draftId, ...args })).message, message);
  }
  assert.deepEqual(t.studio.network.seen("PATCH"), []);
});

Deno.test("work on one draft is serialised across processes and refreshed tokens", async () => {
  await using t = await signedIn();
  const { draftId } = await newDraft(t.client);
  const other = await t.world.connect({ bearer: t.studio.issueToken(), server: await t.world.start() });
  const patching = t.studio.network.hold("PATCH", "before");
  const drawing = t.studio.network.hold("POST /api/onboarding/draft-frames");
  const filterIds = t.studio.account.filters.map(({ _id }) => _id);
  const edit = other.call("update_booth_draft", { draftId, filterIds, slug: "just-agreed" });
  await patching.reached;
  const create = t.client.call("create_booth", { draftId });
  // A later call's round trip gives the create time to reach the draft's lock.
  await t.client.call("get_credits");
  patching.release();
  const [{ jobId }] = await Promise.all([create, edit, drawing.reached]);
  const rivals = {
    create_booth: { draftId, slug: "another-link" },
    refine_booth: { draftId, what: "welcome", instruction: "More gold" },
    update_booth_draft: { draftId, title: "New title" },
  };
  const stranger = await t.world.connect({
    bearer: t.studio.issueToken("write", { account: t.studio.addAccount() }),
  });
  for (const [tool, args] of Object.entries(rivals)) {
    assert.match((await other.fail(tool, args)).message, new RegExp(`Job ${jobId} is still working`));
    assert.equal((await stranger.fail(tool, args)).code, "draft_not_found");
  }
  drawing.release();
  const { booth } = await other.finish(jobId);
  assert.deepEqual([booth.slug, booth.filterCount], ["just-agreed", 2]);
  assert.equal(t.studio.ledger("booth").length, 1);
});
