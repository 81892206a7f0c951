/** Booth drafts: designing, reading and editing one. */
import { z } from "zod";
import { Refusal } from "../../common/errors.ts";
import type { StudioAccount } from "./client.ts";
import { figure, flag, lenient, listOf, text, texts } from "./lenient.ts";
import { unreadable } from "./refusals.ts";
import { ROUTES } from "./routes.ts";

const palette = lenient(
  z.object({ backgroundColor: text, primaryColor: text, secondaryColor: text, dark: flag }),
);
const wording = { headline: text, subtext: text, cta: text };
const chosen = { frameIds: texts, filterIds: texts, aiEffectId: text, settings: lenient(z.looseObject({})) };

export const Draft = z.object({
  draftId: z.string(),
  slug: text,
  title: text,
  ...wording,
  captureMode: text,
  language: text,
  palette,
  welcomePortraitUrl: text,
  welcomeLandscapeUrl: text,
  appBackgroundUrl: text,
  logoUrl: text,
  frameTags: texts,
  filterMood: text,
  remainingFullGenerations: figure,
  remainingRegens: figure,
  regenerated: texts,
  ...chosen,
  edited: texts,
});
export type Draft = z.infer<typeof Draft>;

export const PatchReport = z.object({
  applied: texts,
  rejected: listOf(z.object({ field: text, reason: text })),
  slugAvailable: flag,
});

const DraftReply = z.object({
  draftId: text,
  slug: text,
  spec: lenient(
    z.object({
      title: text,
      slugBase: text,
      locale: text,
      captureMode: text,
      palette,
      welcome: lenient(z.object(wording)),
      frameTags: texts,
      filterMood: text,
    }).nullable(),
  ),
  assets: lenient(
    z.object({ welcomeBgPortrait: text, welcomeBgLandscape: text, appBg: text, logoUrl: text }),
  ),
  remaining: lenient(z.object({ fullGenerations: figure, regens: figure })),
  regeneratedOrientations: texts,
  overrides: lenient(z.object(chosen)),
  overridesSummary: texts,
  ...PatchReport.shape,
});

function toDraft({ urls }: StudioAccount, draftId: string, reply: z.infer<typeof DraftReply>): Draft {
  const spec = reply.spec ?? {};
  const { assets = {}, remaining = {}, overridesSummary } = reply;
  return {
    draftId,
    slug: reply.slug ?? spec.slugBase,
    title: spec.title,
    ...spec.welcome,
    captureMode: spec.captureMode,
    language: spec.locale,
    palette: spec.palette,
    welcomePortraitUrl: urls.viewable(assets.welcomeBgPortrait),
    welcomeLandscapeUrl: urls.viewable(assets.welcomeBgLandscape),
    appBackgroundUrl: urls.viewable(assets.appBg),
    logoUrl: urls.viewable(assets.logoUrl),
    frameTags: spec.frameTags,
    filterMood: spec.filterMood,
    remainingFullGenerations: remaining.fullGenerations,
    remainingRegens: remaining.regens,
    regenerated: reply.regeneratedOrientations,
    ...reply.overrides,
    edited: overridesSummary?.length ? overridesSummary : undefined,
  };
}

export async function getDraft(account: StudioAccount, draftId: string): Promise<Draft> {
  return toDraft(account, draftId, await account.call(ROUTES.draft, DraftReply, { query: { draftId } }));
}

const REDRAW_TARGETS = {
  welcome: "welcome",
  phone: "welcomeBgPortrait",
  laptop: "welcomeBgLandscape",
  "app-background": "appBg",
};

/** A redraw, a rebuild or a new draft. */
export const Design = z.union([
  z.object({
    draftId: z.string(),
    redraw: z.enum(["welcome", "phone", "laptop", "app-background"]),
    hint: z.string(),
    headline: z.string().optional(),
  }),
  z.object({ draftId: z.string(), prompt: z.string() }),
  z.object({ prompt: z.string(), language: z.string().optional() }),
]);
export type Design = z.infer<typeof Design>;

function designBody(design: Design): Record<string, unknown> {
  if (!("draftId" in design)) return { prompt: design.prompt, locale: design.language };
  if ("prompt" in design) return { draftId: design.draftId, prompt: design.prompt };
  const { draftId, redraw, hint, headline } = design;
  return { draftId, regenTarget: REDRAW_TARGETS[redraw], hint, headline };
}

/** Opens a new draft, rebuilds one, or redraws some of its images. */
export async function designDraft(account: StudioAccount, design: Design): Promise<Draft> {
  const reply = await account.call(ROUTES.generateDraft, DraftReply, { body: designBody(design) });
  if (reply.spec === null) throw new Refusal("generation_failed", "Studio sent no design back. Try again.");
  const draftId = "draftId" in design ? design.draftId : reply.draftId;
  if (!draftId || (!reply.spec && !reply.assets)) throw unreadable(ROUTES.generateDraft);
  return toDraft(account, draftId, reply);
}

const STEPS = new Map([
  ["spec", "Writing the wording and colours"],
  ["welcome_portrait", "Drawing the phone welcome screen"],
  ["welcome_landscape", "Drawing the laptop welcome screen"],
  ["app_bg", "Drawing the background"],
]);
const ProgressReply = z.object({ step: text });

/** What a rebuild is doing now, in words. */
export async function designProgress(account: StudioAccount, draftId: string): Promise<string | undefined> {
  const { step } = await account.call(ROUTES.draftProgress, ProgressReply, { query: { draftId } });
  return STEPS.get(step ?? "");
}

export interface DraftChanges {
  title?: string;
  slug?: string;
  cta?: string;
  headline?: string;
  subtext?: string;
  language?: string;
  captureMode?: string;
  palette?: Record<string, string | undefined>;
  frameIds?: string[];
  filterIds?: string[];
  /** `null` clears it. */
  aiEffectId?: string | null;
  settings?: Record<string, unknown>;
}

export async function patchDraft(
  account: StudioAccount,
  draftId: string,
  changes: DraftChanges,
): Promise<{ draft: Draft } & z.infer<typeof PatchReport>> {
  const reply = await account.call(ROUTES.patchDraft, DraftReply, { body: { draftId, ...changes } });
  const { applied, rejected, slugAvailable } = reply;
  return { draft: toDraft(account, draftId, reply), applied, rejected, slugAvailable };
}

/** Fails unless Studio accepts the token and has booth design switched on. */
export async function checkBoothDesign(account: StudioAccount): Promise<void> {
  await account.call(ROUTES.filterCatalog, z.unknown(), { query: { mode: "creator" } });
}
