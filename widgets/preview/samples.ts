/** Every state of every card, as the results that lead to it. */

type Data = Record<string, unknown>;

export interface Sample {
  card: string;
  name: string;
  /** The tool whose output schema `data` fits. */
  tool: string;
  data?: Data;
  failure?: { code: string; message: string };
  /** What the card's own calls get, in turn; then they hang. Left out, the host offers no `callTool`. */
  replies?: Data[];
  saved?: Data;
}

const DIRECTIONS = ["south", "south-east", "east", "north-east", "north", "north-west", "west", "south-west"];
const dashboardUrl = "https://dreamboothstudio.com/dashboard";
const jobId = "0b9f6c1e-5d0a-4c57-9a53-3f1d2e7c8a41";

const of = (card: string, tool: string) => (name: string, data?: Data, more?: Partial<Sample>): Sample => ({
  card,
  tool,
  name,
  data,
  ...more,
});
const following = { replies: [] };
const unknownOutcome = {
  code: "outcome_unknown",
  message: "Studio did not answer in time. Look in the dashboard.",
};

function connectSamples(): Sample[] {
  const sample = of("connect-account", "connect_account");
  const message = "Open the link to sign in.";
  const pending = {
    status: "awaiting_approval",
    message,
    authUrl: `${dashboardUrl}/sign-in`,
    expiresInMinutes: 5,
  };
  const opened = { phase: "waiting", startedAt: Date.now(), openedAt: Date.now() - 12_000 };
  return [
    sample("idle", pending, following),
    sample("waiting", pending, { ...following, saved: opened }),
    sample("waiting, host without tool calls", pending, { saved: opened }),
    sample("connected", { status: "already_connected", message, email: "operator@example.com" }),
    sample("expired", pending, { saved: { ...opened, phase: "expired" } }),
    sample("client sign-in", { status: "use_client_sign_in", message }),
  ];
}

function copySamples(): Sample[] {
  const sample = of("write-result", "duplicate_project");
  return [
    sample("duplicated", {
      kind: "booth",
      title: "Bandung Mall-copy",
      copiedFrom: { title: "Bandung Mall" },
      dashboardUrl,
    }),
    sample("no result yet"),
    sample("refused", undefined, { failure: { code: "refused", message: "Your plan allows three booths." } }),
    sample("outcome unknown", undefined, { failure: unknownOutcome }),
  ];
}

function studioSamples(art: string): Sample[] {
  const job = of("generation", "check_generation");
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
      draft: { ...draft, edited: ["capture.captureCount=4"] },
      applied: ["cta"],
      rejected: [{ field: "headline", reason: "It is painted into the welcome image." }],
    }, { tool: "update_booth_draft" }),
    job("booth, running", { ...booth, progress: "Drawing three frames to match" }, following),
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
    job("PixelLab job, sent", { kind: "character", jobId, state: "done", what: "Slime king" }),
  ];
}

function revenueSamples(): Sample[] {
  const sample = of("revenue", "get_revenue_summary");
  const figures = (currency: string, price: number, sessions: number, seed: number): Data => {
    const [cash, discount] = [.24 + .08 * Math.sin(seed), .07].map((share) =>
      Math.round(sessions * share)
    ) as [number, number];
    return {
      currency,
      revenue: sessions * price,
      gatewayRevenue: (sessions - cash - discount) * price,
      cashVoucherRevenue: cash * price,
      discountVoucherRevenue: discount * price,
      aiEffectRevenue: Math.round(sessions / 9) * price,
      paidSessions: sessions,
      completedPaidSessions: Math.round(sessions * .97),
    };
  };
  const series = (
    currency: string,
    price: number,
    periods: [string, number][],
  ): { buckets: Data[]; total: Data } => {
    const rows = periods.map(([, sessions], index) => figures(currency, price, sessions, index));
    const sums = Object.keys(rows[0] ?? {}).map((
      key,
    ) => [key, rows.reduce((sum, row) => sum + Number(row[key]), 0)]);
    const buckets = rows.map((row, index) => ({ period: periods[index]?.[0], ...row })).reverse();
    return { buckets, total: { ...Object.fromEntries(sums), currency } };
  };
  const months = [212, 188, 264, 301, 356, 420, 388, 472, 410, 455, 538, 642]
    .map((sessions, index): [string, number] => [`2026-${String(index + 1).padStart(2, "0")}`, sessions]);
  const days = Array.from({ length: 45 }, (_, index): [string, number] => [
    new Date(Date.UTC(2026, 10, 1 + index)).toJSON().slice(0, 10),
    Math.round(14 + 9 * Math.cos(index * 2 * Math.PI / 7) + index / 5),
  ]).filter((_, index) => index % 11 !== 5);
  const [rupiah, dollars, daily] = [
    series("IDR", 35_000, months),
    series("USD", 4.5, months.slice(8)),
    series("IDR", 35_000, days),
  ];
  const summary = { scope: "account", found: true, groupBy: "month" };
  return [
    sample("by month, two currencies", {
      ...summary,
      from: "2026-01-01",
      to: "2026-12-31",
      buckets: [...rupiah.buckets, ...dollars.buckets],
      totals: [rupiah.total, dollars.total],
    }),
    sample("by day", {
      ...summary,
      groupBy: "day",
      from: "2026-11-01",
      buckets: daily.buckets,
      totals: [daily.total],
    }),
    sample("figures missing", {
      ...summary,
      buckets: [{ period: "2026-08", currency: "USD", revenue: 1250.5 }],
    }),
    sample("none", { ...summary, found: false, buckets: [], totals: [] }),
  ];
}

function spriteSamples(art: string): Sample[] {
  const sample = of("sprite", "get_character");
  const order = (name: string, data: Data, more?: Partial<Sample>): Sample =>
    sample(name, { kind: "character", next: "get_character", ...data }, {
      tool: "create_character",
      ...more,
    });
  const asset = {
    kind: "character",
    id: jobId,
    name: "Slime king",
    text: "",
    width: 32,
    height: 32,
    view: "low top-down",
  };
  const runs = DIRECTIONS.map((direction, turn) => ({
    direction,
    frame_count: 8,
    url_template: `${art}/slime/140/${turn}/{i}`,
  }));
  const rotations = DIRECTIONS.map((direction, turn) => ({ direction, url: `${art}/slime/140/${turn}/0` }));
  const spin = {
    name: "spin",
    directions: [{ direction: "south", frame_count: 8, url_template: `${art}/slime/140/{i}/0` }],
  };
  const finished = {
    ...asset,
    status: "completed",
    done: true,
    rotations,
    animations: [{ name: "hop", directions: runs }, spin],
  };
  const object = { ...asset, kind: "object", name: "Crowned slime", done: true };
  const candidates = [140, 200, 280, 10].map((hue, index) => ({ index, url: `${art}/slime/${hue}/0/0` }));
  return [
    order("estimate", {
      status: "dry_run",
      estimated_cost: { min: 2, max: 8 },
      directions: ["south", "east", "north", "west"],
    }),
    order("queued", { status: "queued", jobId, name: asset.name }, following),
    sample("drawing", { ...asset, status: "processing", done: false, progress: 45 }, following),
    sample("animating", {
      ...finished,
      done: false,
      animations: [{ name: "hop", directions: runs.slice(0, 3) }],
      pending: [{ animation: "hop", direction: "north" }],
      failed: [{ animation: "hop", direction: "west", reason: "Generation timed out." }],
    }, following),
    sample("finished", { ...finished, download_url: "https://api.pixellab.ai/mcp/characters/download" }),
    sample("object", {
      ...object,
      status: "completed",
      rotations: [{ direction: "unknown", url: `${art}/slime/280/0/0` }],
    }, { tool: "get_object" }),
    sample("review", { ...object, status: "review", candidates }, {
      tool: "get_object",
      replies: [{ id: jobId, created_ids: [jobId] }],
    }),
    sample("failed", { ...asset, status: "failed", done: true, error: "The description was refused." }),
  ];
}

function gallerySamples(art: string): Sample[] {
  const sample = of("gallery", "generate_images");
  const prompt = "A mountain valley at dawn, noon, dusk and night";
  const model = "doubao-seedream-5-0-flash";
  const expires_at = "2027-01-03T09:30:00Z";
  const images = [0, 1, 2, 3].map((hour) => ({
    id: `img_${hour}`,
    index: hour + 1,
    url: `${art}/landscape/${hour}`,
    size: "2048x2048",
    expires_at,
  }));
  const job = (state: string, count: number, requested = 4): Data => ({
    kind: "images",
    jobId,
    state,
    prompt,
    model,
    requested,
    count,
    images: images.slice(0, count),
  });
  const past = images.map(({ index: _, ...image }) => ({
    ...image,
    prompt,
    model,
    jobId,
    created_at: "2027-01-02T09:30:00Z",
  }));
  return [
    sample("drawing", job("running", 2), following),
    sample("filling in", job("running", 0), {
      replies: [job("running", 1), job("running", 3), job("done", 4)],
    }),
    sample("finished", job("done", 4)),
    sample("one image", job("done", 1, 1)),
    sample("partly done", {
      ...job("done", 1, 3),
      failures: [{ index: 2, code: "moderated", message: "Moderation refused it, and it was not billed." }],
      unknowns: [{ index: 3, message: "The reply was lost, so it may have been billed." }],
    }),
    sample("estimate", {
      kind: "images",
      dry_run: true,
      prompt,
      model,
      requested: 4,
      count: 0,
      images: [],
      cost: { amount: .8, currency: "CNY" },
    }),
    sample("history", {
      kind: "image_history",
      count: 4,
      images: [...past.slice(0, 3), { ...past[3], url: undefined, expired: true }],
    }, { tool: "list_images" }),
    sample("Seedream job", job("done", 3, 3), { card: "generation", tool: "check_generation" }),
  ];
}

/** `art` is where the preview's pictures are served. */
export function samples(art: string): Sample[] {
  return [
    ...connectSamples(),
    ...copySamples(),
    ...studioSamples(art),
    ...revenueSamples(),
    ...spriteSamples(art),
    ...gallerySamples(art),
  ];
}
