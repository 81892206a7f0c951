/** Free edits of a draft. Each field is stored or rejected on its own. */

import type { Hono } from "hono";
import { z } from "zod";
import { canUse, isEffect } from "./catalog.ts";
import { draftId, editedDraftReply, ownDraft } from "./drafts.ts";
import { body, boothWriter, captureMode, id, Refusal, slug, text } from "./guards.ts";
import type { Account, Draft } from "./types.ts";
import type { World } from "./world.ts";

const flag = z.boolean();
const int = (min: number, max: number): z.ZodType => z.int().min(min).max(max);
const timeout = int(10, 600);
const retakes = int(-1, 20).nullable();

const SETTINGS: Record<string, Record<string, z.ZodType>> = {
  welcome: { startWithPayment: flag },
  capture: {
    gifEnabled: flag,
    recordingEnabled: flag,
    captureCount: int(1, 10),
    captureCountdown: int(1, 15),
    prepTimeout: int(5, 300),
    captureTimeout: int(30, 1800),
    selfPhotoDuration: int(30, 1800),
    gifSpeed: int(200, 5000),
    recordingSpeed: int(1, 4),
  },
  retake: { enabled: flag, retakeTimeout: int(5, 600), maxRetakeCount: retakes, maxRetakeSession: retakes },
  select: { enabled: flag, selectionTimeout: timeout },
  frame: { displayFrameTitle: flag },
  filter: { enabled: flag, useLivePreview: flag, applyAfterCapture: flag },
  checkout: { enabled: flag, promoEnabled: flag, checkoutTimeout: timeout },
  payment: { enabled: flag, paymentTimeout: int(30, 900) },
  result: {
    askUserConsent: flag,
    emailEnabled: flag,
    reprintEnabled: flag,
    resultTimeout: timeout,
    reprintTimeout: timeout,
  },
};

/** Stores a value, or gives the reason why not. */
type Editor = (value: unknown) => string | undefined;

function editor<T>(schema: z.ZodType<T>, store: (value: T) => unknown): Editor {
  return (value) => {
    const result = schema.safeParse(value);
    if (!result.success) return result.error.issues[0]?.message ?? "Invalid value";
    store(result.data);
  };
}

function editors(world: World, account: Account, draft: Draft): Map<string, Editor> {
  const { spec } = draft;
  const overrides = (): NonNullable<Draft["overrides"]> => draft.overrides ??= {};
  const unpainted = (max: number): z.ZodType<string> =>
    text(1, max).refine(() => draft.designMode !== "designed", "This text is painted into the welcome image");
  const ids = (list: "frames" | "filters"): z.ZodType<string[]> =>
    z.array(id.refine((value) => canUse(account, list, value), `Not among your ${list} or the catalogue`))
      .max(20);
  const freeSlug = slug.refine((value) => !world.bySlug(value), "That booth link is already taken");
  const effect = id.refine(isEffect, "Unknown AI effect").nullable();
  const all = new Map(Object.entries({
    title: editor(text(2, 80), (value) => spec.title = value),
    slug: editor(freeSlug, (value) => draft.slug = value),
    cta: editor(text(1, 32), (value) => spec.welcome.cta = value),
    headline: editor(unpainted(80), (value) => spec.welcome.headline = value),
    subtext: editor(unpainted(140), (value) => spec.welcome.subtext = value),
    language: editor(text(2, 10), (value) => spec.locale = value),
    captureMode: editor(captureMode, (value) => spec.captureMode = value),
    frameIds: editor(ids("frames"), (value) => overrides().frameIds = value),
    filterIds: editor(ids("filters"), (value) => overrides().filterIds = value),
    aiEffectId: editor(effect, (value) => overrides().aiEffectId = value ?? undefined),
  }));
  for (const colour of ["backgroundColor", "primaryColor", "secondaryColor"] as const) {
    all.set(
      `palette.${colour}`,
      editor(z.string().regex(/^#[0-9a-f]{6}$/i), (hex) => spec.palette[colour] = hex),
    );
  }
  for (const [page, keys] of Object.entries(SETTINGS)) {
    for (const [key, schema] of Object.entries(keys)) {
      const store = (value: unknown): unknown => ((overrides().settings ??= {})[page] ??= {})[key] = value;
      all.set(`settings.${page}.${key}`, editor(schema, store));
    }
  }
  return all;
}

function flatten(value: unknown, path: string): [string, unknown][] {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, path ? `${path}.${key}` : key));
}

export function draftEditRoutes(app: Hono, world: World): void {
  app.patch("/api/onboarding/draft", async (c) => {
    const account = boothWriter(world, c, "save");
    const draft = ownDraft(world, account, (await body(world, c, { draftId })).draftId);
    const edits = flatten(await c.req.json(), "").filter(([field]) => field !== "draftId");
    if (edits.length === 0) throw new Refusal(400, "Nothing to update");
    const known = editors(world, account, draft);
    const applied: string[] = [];
    const rejected: { field: string; reason: string }[] = [];
    for (const [field, value] of edits) {
      const edit = known.get(field);
      const reason = edit ? edit(value) : "Unknown field";
      if (reason) rejected.push({ field, reason });
      else applied.push(field);
    }
    const slugAvailable = edits.some(([field]) => field === "slug") ? applied.includes("slug") : undefined;
    return c.json({ ...editedDraftReply(draft), applied, rejected, slugAvailable });
  });
}
