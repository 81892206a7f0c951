import { following, jobId, type Sample, samplesOf } from "./sample.ts";

const dashboardUrl = "https://dreamboothstudio.com/dashboard";
const unknownOutcome = {
  code: "outcome_unknown",
  message: "Studio did not answer in time. Look in the dashboard.",
};

export function connectSamples(): Sample[] {
  const sample = samplesOf("connect-account", "connect_account");
  const message = "Open the link to sign in.";
  const pending = {
    status: "awaiting_approval",
    message,
    authUrl: `${dashboardUrl}/sign-in`,
    expiresInMinutes: 5,
    createsAccountIfNeeded: true,
  };
  const opened = { phase: "waiting", startedAt: Date.now(), openedAt: Date.now() - 12_000 };
  return [
    sample("idle", pending, following),
    sample("waiting", pending, { ...following, saved: opened }),
    sample("waiting, host without tool calls", pending, { saved: opened }),
    sample("connected", { status: "already_connected", message, email: "operator@example.com" }),
    sample("expired", pending, { saved: { ...opened, phase: "expired" } }),
    ...["declined", "studio_failed"].map((reason) =>
      sample(reason.replace("_", " "), pending, { saved: { ...opened, phase: "expired", reason } })
    ),
    sample("reading only", { ...pending, access: "write" }, {
      saved: { ...opened, phase: "connected", access: "read" },
    }),
    sample("client sign-in", { status: "use_client_sign_in", message }),
  ];
}

export function copySamples(): Sample[] {
  const sample = samplesOf("write-result", "duplicate_project");
  return [
    sample("duplicated", {
      kind: "booth",
      title: "Bandung Mall-copy",
      copiedFrom: { title: "Bandung Mall" },
      dashboardUrl,
    }),
    sample("no result yet"),
    sample("refused", undefined, { failure: { code: "refused", message: "Your plan allows three booths." } }),
    sample("the host gave up", undefined, { failure: { message: "Request timed out" } }),
    sample("outcome unknown", undefined, { failure: unknownOutcome }),
  ];
}

export function studioSamples(art: string): Sample[] {
  const job = samplesOf("generation", "check_generation");
  const frame = {
    kind: "generation",
    jobId,
    state: "running",
    what: "Sage watercolour leaves on cream, with thin gold lines",
  };
  const geometry = { canvasWidth: 1200, canvasHeight: 1800, placeholderCount: 6 };
  const drawn = { ...frame, ...geometry, state: "done", layout: "strip-3", imageUrl: `${art}/frame` };
  const booth = { kind: "booth", jobId, state: "running", what: "Garden Wedding" };
  const draft = {
    draftId: "dft_0123456789abcdef01234567",
    slug: "garden-wedding",
    title: "Garden Wedding",
    headline: "Say yes to a photo",
    cta: "Start",
    palette: { primaryColor: "#3f5a40", secondaryColor: "#c9a45c", backgroundColor: "#faf5ea" },
    welcomePortraitUrl: `${art}/welcome`,
    appBackgroundUrl: `${art}/landscape/0`,
    remainingFullGenerations: 2,
    remainingRegens: 5,
  };
  const drafted = { kind: "booth-draft", state: "done", what: draft.title, draftId: draft.draftId, draft };
  const created = {
    slug: draft.slug,
    title: draft.title,
    boothUrl: "https://dreambooth.app/garden-wedding",
    dashboardUrl,
    imageUrl: `${art}/welcome`,
    ownFrameCount: 3,
    catalogFrameCount: 6,
    filterCount: 2,
    aiEffect: "Watercolour",
  };
  const notAttached = [{ item: "Filter Golden Hour", reason: "Studio no longer lists it." }];
  const filter = {
    previewUrl: `${art}/landscape/2`,
    adjustments: { temperature: 22, contrast: 108, saturation: 88, grain: 15, shadows: 10, clarity: -6 },
  };
  return [
    job("frame, running", frame, following),
    job("frame, turning into its result", frame, {
      replies: [{ ...frame, progress: "Drawing the frame" }, drawn],
    }),
    job("frame, host without tool calls", frame),
    job("frame, no longer tracked", frame, {
      replies: [{ kind: "job", state: "unknown", errorCode: "job_not_found", dashboardUrl }],
    }),
    job("frame, drawn", drawn),
    job("frame, image gone", { ...drawn, imageUrl: `${art}/gone` }),
    job("frame, saved", {
      kind: "frame",
      state: "done",
      name: "Sage Leaves",
      isPublic: false,
      ...geometry,
      thumbnailUrl: `${art}/frame`,
      dashboardUrl,
    }, { tool: "save_frame" }),
    job("draft", { ...drafted, jobId }),
    job("draft, edited", {
      ...drafted,
      draft: {
        ...draft,
        edited: ["capture.captureCount=4", "retake.enabled=false", "aiEffect=0123456789abcdef01234567"],
      },
      note: "One edit was rejected.",
      applied: ["cta", "palette.primaryColor"],
      slugAvailable: false,
      rejected: [{ field: "headline", reason: "It is painted into the welcome image." }],
    }, { tool: "update_booth_draft" }),
    job("draft, booth already live", {
      ...drafted,
      note: "A booth made from this draft is already live.",
      applied: ["title"],
      liveBooth: { boothUrl: created.boothUrl, dashboardUrl },
    }, { tool: "update_booth_draft" }),
    job("booth, running", { ...booth, progress: "Drawing three frames to match" }, following),
    job("booth, waiting for a sign-in", { ...booth, waitingForSignIn: true }, following),
    job("booth, created", { ...booth, state: "done", booth: created }),
    job("booth, created with a warning", { ...booth, state: "done", booth: { ...created, notAttached } }),
    job("filter preview", {
      kind: "filter-preview",
      ...filter,
      previewed: ["grain"],
      notPreviewed: ["shadows", "clarity"],
      note: "Nothing was saved.",
    }, { tool: "preview_filter" }),
    job(
      "filter, created",
      { kind: "filter", ...filter, name: "Golden Hour", isPublic: false, dashboardUrl },
      { tool: "create_filter" },
    ),
    job("failed", { ...frame, state: "failed", error: "Today's frame allowance is used up." }),
    job("outcome unknown", { ...booth, state: "unknown", error: unknownOutcome.message }),
    job("PixelLab job, queued", { kind: "character", jobId, state: "queued", what: "Slime king" }, following),
  ];
}
