/** Making a booth, from a draft or as a copy, and the catalogues it chooses from. */

import type { Context, Hono } from "hono";
import { z } from "zod";
import { frameArt } from "./art.ts";
import { canUse, CATALOG, isEffect } from "./catalog.ts";
import { draftId, ownDraft } from "./drafts.ts";
import * as guard from "./guards.ts";
import { body, boothReader, boothWriter, count, id, query, Refusal } from "./guards.ts";
import { ownProject, projectDocument } from "./reads.ts";
import { newProject } from "./seed.ts";
import { themeFor } from "./themes.ts";
import type { Named } from "./types.ts";
import { objectId, type World } from "./world.ts";

const mode = z.literal("creator");
const listed = ({ _id, name }: Named): Named => ({ _id, name });

export function boothRoutes(app: Hono, world: World): void {
  function allowLookup(c: Context): void {
    if (!world.faults.publicLookups) guard.reader(world, c);
  }

  app.post("/api/projects", async (c) => {
    const account = guard.writer(world, c);
    if (c.req.query("duplicate") !== "true") throw new Refusal(403, "A connected app can only copy a booth.");
    await body(world, c, {});
    const source = ownProject(account, query(c, { id: z.string() }).id);
    if (!source.isActive) throw new Refusal(404, "Project not found");
    const titles = new Set(account.projects.map(({ title }) => title));
    let title = `${source.title}-copy`;
    for (let suffix = 1; titles.has(title); suffix++) title = `${source.title}-copy-${suffix}`;
    const { _id, slug: _slug, createdAt: _created, updatedAt: _updated, ...design } = structuredClone(source);
    const copy = newProject(world, account, { ...design, title });
    world.record(account, { kind: "copy", id: copy._id, label: title, source: _id });
    return c.json(projectDocument(account, copy), 201);
  });

  app.get("/api/projects/by-slug", (c) => {
    allowLookup(c);
    const { slug, checkOnly } = query(c, { slug: guard.slug, checkOnly: z.string().optional() });
    const project = world.bySlug(slug);
    if (checkOnly === "true") return c.json({ available: !project });
    if (!project) throw new Refusal(404, "Project not found");
    return c.json({ _id: project._id, slug, thumbnail: project.thumbnail ?? null });
  });

  app.get("/api/ai-effects/catalog", (c) => {
    allowLookup(c);
    return c.json({ items: CATALOG.effects });
  });

  app.get("/api/onboarding/frames", (c) => {
    const account = boothReader(world, c);
    const { page, pageSize } = query(c, { mode, page: count(1000, 1), pageSize: count(100, 24) });
    const items = CATALOG.frames.slice((page - 1) * pageSize, page * pageSize);
    return c.json({ mine: account.frames.map(listed).reverse(), items });
  });

  app.get("/api/onboarding/catalog", (c) => {
    boothReader(world, c);
    query(c, { mode });
    return c.json({ filters: { official: CATALOG.filters } });
  });

  app.post("/api/onboarding/draft-frames", async (c) => {
    const account = boothWriter(world, c, "generate");
    const draft = ownDraft(world, account, (await body(world, c, { draftId })).draftId);
    const status = world.faults.draftFrames?.shift() ?? (draft.isDrawingFrames && "drawing");
    if (status) return c.json({ status });
    if (draft.frames.length === 0 || world.faults.redrawDraftFrames) {
      const label = draft.spec.title;
      world.record(account, { kind: "drawn-frames", id: draft.id, label, source: draft.id, units: 3 });
      draft.isDrawingFrames = true;
      await world.work();
      draft.isDrawingFrames = false;
      const theme = themeFor(draft.prompt);
      draft.frames = ["strip-3", "grid-4", "hero-3"].map((layout) => ({
        url: world.publish("drafts", () => frameArt(theme, label, { layout, shape: "rounded" })),
      }));
    }
    return c.json({ status: "ready", frames: draft.frames });
  });

  app.post("/api/projects/onboarding", async (c) => {
    const account = boothWriter(world, c, "save");
    const { title, slug, ...sent } = await body(world, c, {
      mode,
      draftId,
      title: guard.text(2, 80),
      slug: guard.slug,
      captureMode: guard.captureMode.optional(),
      aiEffectId: id.optional(),
      frameIds: z.array(id).max(24),
      filterIds: z.array(id).max(24),
      theme: z.never().optional(),
    });
    const draft = ownDraft(world, account, sent.draftId);
    if (world.bySlug(slug)) throw new Refusal(409, "That booth link is already taken. Choose another.");
    const drawn = draft.frames.map((_, index) => ({ _id: objectId(), name: `${title} ${index + 1}` }));
    account.frames.push(...drawn);
    const project = newProject(world, account, {
      title,
      slug,
      thumbnail: draft.assets.welcomeBgPortrait,
      captureMode: sent.captureMode ?? draft.spec.captureMode,
      aiEffectId: isEffect(sent.aiEffectId) ? sent.aiEffectId : undefined,
      frameIds: [
        ...drawn.map(({ _id }) => _id),
        ...sent.frameIds.filter((id) => canUse(account, "frames", id)),
      ],
      filterIds: sent.filterIds.filter((id) => canUse(account, "filters", id)),
      settings: structuredClone(draft.overrides?.settings ?? {}),
    });
    world.record(account, { kind: "booth", id: project._id, label: title, source: draft.id });
    return c.json({ slug }, 201);
  });
}
