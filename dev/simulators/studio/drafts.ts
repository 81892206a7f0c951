/** Designing a booth draft, rebuilding it and redrawing its images. */

import type { Hono } from "hono";
import { z } from "zod";
import { screenArt } from "./art.ts";
import { body, boothReader, boothWriter, parse, query, Refusal, text } from "./guards.ts";
import { specFor, themeFor } from "./themes.ts";
import type { Account, Draft } from "./types.ts";
import { DAY, HOUR, objectId, type World } from "./world.ts";

export const draftId = z.string().regex(/^dft_[a-f0-9]{24}$/);

const IMAGES = ["welcomeBgPortrait", "welcomeBgLandscape", "appBg"] as const;
type Image = typeof IMAGES[number];

export function ownDraft(world: World, account: Account, id: string): Draft {
  const draft = account.drafts.find((draft) => draft.id === id && draft.expiresAt > world.now());
  if (!draft) throw new Refusal(404, "Draft not found or expired");
  return draft;
}

function draftReply({ id, slug, designMode, spec, assets, remaining }: Draft): object {
  return { draftId: id, slug, designMode, spec, assets, remaining };
}

export function editedDraftReply(draft: Draft): object {
  const { settings = {}, frameIds, filterIds, aiEffectId } = draft.overrides ?? {};
  const overridesSummary = [
    ...Object.entries(settings).flatMap(([page, values]) =>
      Object.entries(values).map(([key, value]) => `${page}.${key}=${value}`)
    ),
    frameIds && `frames=${frameIds.length}`,
    filterIds && `filters=${filterIds.length}`,
    aiEffectId && `aiEffect=${aiEffectId}`,
  ].filter(Boolean);
  return { ...draftReply(draft), overrides: draft.overrides, overridesSummary };
}

function paint(world: World, draft: Draft, images: readonly Image[], hint = ""): void {
  const theme = themeFor(hint, draft.prompt);
  const words = { ...draft.spec.welcome };
  const seed = `${draft.prompt} ${hint} ${draft.remaining.regens}`;
  for (const image of images) {
    const hasWords = image !== "appBg" && draft.designMode === "designed";
    const draw = (): string =>
      screenArt(theme, seed, image === "welcomeBgLandscape", hasWords ? words : undefined);
    draft.assets[image] = world.publish("drafts", draw);
  }
}

/** The reply of a generation that a fault spoils, before anything is spent. */
function spoiled(world: World): object | undefined {
  const outcome = world.faults.draftOutcomes?.shift();
  if (outcome === "failed") throw new Refusal(500, "Generation failed. Please try again.");
  return outcome && { spec: null };
}

async function design(world: World, draft: Draft, prompt: string, locale: string): Promise<object> {
  draft.remaining.fullGenerations--;
  for (const step of ["spec", "welcome_portrait", "welcome_landscape", "app_bg"]) {
    draft.step = step;
    await world.work(1 / 4);
  }
  const spec = specFor(prompt, locale);
  Object.assign(draft, { step: "done", prompt, spec, slug: world.freeSlug(spec.slugBase) });
  paint(world, draft, IMAGES);
  return draftReply(draft);
}

async function create(world: World, account: Account, prompt: string, locale = "en"): Promise<object> {
  const now = world.now();
  if (
    account.drafts.filter(({ createdAt }) => createdAt > now - HOUR).length >= account.limits.draftsPerHour
  ) {
    throw new Refusal(429, "Too many booths created. Try again in an hour.");
  }
  const failure = spoiled(world);
  if (failure) return failure;
  const draft: Draft = {
    id: `dft_${objectId()}`,
    prompt,
    slug: "",
    designMode: world.faults.textLayout ? "layout" : "designed",
    spec: specFor(prompt, locale),
    assets: { welcomeBgPortrait: "", welcomeBgLandscape: "", appBg: "", logoUrl: "" },
    remaining: { fullGenerations: 3, regens: 5 },
    overrides: null,
    frames: [],
    isDrawingFrames: false,
    step: "",
    createdAt: now,
    expiresAt: now + 7 * DAY,
  };
  account.drafts.push(draft);
  world.record(account, { kind: "draft", id: draft.id, label: prompt });
  return await design(world, draft, prompt, locale);
}

async function rebuild(world: World, account: Account, draft: Draft, prompt: string): Promise<object> {
  if (draft.remaining.fullGenerations < 1) {
    throw new Refusal(429, "Generation limit reached. Sign in to keep designing.");
  }
  const failure = spoiled(world);
  if (failure) return failure;
  world.record(account, { kind: "rebuild", id: draft.id, label: prompt, source: draft.id });
  if (world.faults.rebuildDropsOverrides) draft.overrides = null;
  return await design(world, draft, prompt, draft.spec.locale);
}

interface Redraw {
  regenTarget: Image | "welcome";
  hint: string;
  headline?: string;
}

async function redraw(world: World, account: Account, draft: Draft, asked: Redraw): Promise<object> {
  const { regenTarget, hint, headline } = asked;
  if (headline && regenTarget !== "welcome") throw new Refusal(400, "A headline needs both welcome screens");
  const images = regenTarget === "welcome" ? IMAGES.slice(0, 2) : [regenTarget];
  if (draft.remaining.regens < images.length) {
    throw new Refusal(429, "Regeneration limit reached for this draft.");
  }
  const failure = spoiled(world);
  if (failure) return failure;
  draft.remaining.regens -= images.length;
  world.record(account, {
    kind: "redraw",
    id: draft.id,
    label: hint,
    source: draft.id,
    units: images.length,
  });
  await world.work();
  if (headline) draft.spec.welcome.headline = headline;
  paint(world, draft, images, hint);
  const regeneratedOrientations = images.filter((image) => image !== "appBg")
    .map((image) => image === "welcomeBgPortrait" ? "portrait" : "landscape");
  return { ...draftReply(draft), regeneratedOrientations };
}

export function draftRoutes(app: Hono, world: World): void {
  app.post("/api/onboarding/generate", async (c) => {
    const account = boothWriter(world, c, "generate");
    const { regenTarget, ...sent } = await body(world, c, {
      draftId: draftId.optional(),
      prompt: z.unknown().optional(),
      locale: text(2, 10).optional(),
      regenTarget: z.enum([...IMAGES, "welcome"]).optional(),
      hint: text(0, 300).default(""),
      headline: text(2, 60).optional(),
    });
    if (regenTarget) {
      const draft = ownDraft(world, account, parse(z.object({ draftId }), sent).draftId);
      return c.json(await redraw(world, account, draft, { ...sent, regenTarget }));
    }
    const { prompt } = parse(z.object({ prompt: text(3, 1000) }), sent);
    if (!sent.draftId) return c.json(await create(world, account, prompt, sent.locale));
    return c.json(await rebuild(world, account, ownDraft(world, account, sent.draftId), prompt));
  });

  app.get("/api/onboarding/draft", (c) => {
    const account = boothReader(world, c);
    return c.json(editedDraftReply(ownDraft(world, account, query(c, { draftId }).draftId)));
  });

  app.get("/api/onboarding/progress", (c) => {
    const account = boothReader(world, c);
    return c.json({ step: ownDraft(world, account, query(c, { draftId }).draftId).step });
  });
}
