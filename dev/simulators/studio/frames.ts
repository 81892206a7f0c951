import type { Hono } from "hono";
import { z } from "zod";
import { frameArt, frameWindows, LAYOUTS } from "./art.ts";
import { body, Refusal, text, writer } from "./guards.ts";
import { themeFor } from "./themes.ts";
import type { Account, Thread } from "./types.ts";
import { DAY, iso, objectId, type World } from "./world.ts";

const FRANCHISES = /\b(disney|pok[eé]mon|pikachu|marvel|mickey|hello kitty|star wars|barbie|nike)\b/i;

function ownThread(account: Account, threadId: string): Thread {
  const thread = account.threads.find(({ id }) => id === threadId);
  if (!thread) throw new Refusal(404, "Thread not found");
  return thread;
}

function geometry(layout: string): object {
  return { canvasWidth: 1600, canvasHeight: 2400, placeholderCount: frameWindows(layout).length };
}

async function takeTurn(world: World, account: Account, thread: Thread, prompt: string): Promise<object> {
  const now = world.now();
  const today = iso(now).slice(0, 10);
  const used = account.framesUsed[today] ?? 0;
  const outcome = used >= account.limits.framesPerDay
    ? "quota"
    : world.faults.frameOutcomes?.shift() ?? (FRANCHISES.test(prompt) ? "blocked" : "image");
  const blocked = { content: "Brands and well-known characters can't be drawn. Describe the look instead." };
  const id = objectId();
  switch (outcome) {
    case "quota":
      return {
        freeQuotaBlocked: true,
        freeQuotaReason: "user_cap",
        quotaResetAt: iso(now - now % DAY + DAY),
        message: { content: "You have used today's free frame designs." },
      };
    case "blocked":
      return { failureReason: "content_blocked", message: blocked };
    case "blocked-nested":
      return { message: { ...blocked, failureReason: "content_blocked" } };
    case "no-image":
      return {
        generation: { _id: id, status: "failed" },
        message: { content: "No image came out this time. Try other words." },
        imageUrls: [],
      };
  }
  account.framesUsed[today] = used + 1;
  world.record(account, { kind: "frame-generation", id, label: prompt, source: thread.id });
  await world.work();
  const theme = themeFor(prompt, ...thread.generations.map((earlier) => earlier.prompt).reverse());
  const seed = `${prompt} ${thread.generations.length}`;
  const imageUrl = world.publish(`${account.email}/frames`, () => frameArt(theme, seed, thread));
  thread.generations.push({ id, prompt, imageUrl });
  return {
    generation: { _id: id, status: "completed" },
    message: { content: "Here is your frame. Say what to change, or save it." },
    imageUrls: { image: [imageUrl], "no-url": [], "insecure-url": [`s3://frames/${id}.jpg`] }[outcome],
  };
}

export function frameRoutes(app: Hono, world: World): void {
  app.post("/api/ai/frames/start", async (c) => {
    const account = writer(world, c);
    const sent = await body(world, c, {
      layout: z.enum(LAYOUTS),
      shape: z.enum(["rect", "rounded", "circle", "oval", "square"]).default("rect"),
    });
    const { layout } = sent;
    const shape = layout === "pair-2" && sent.shape === "circle" ? "oval" : sent.shape;
    const threadId = objectId();
    account.threads.push({ id: threadId, layout, shape, generations: [], turns: new Map() });
    return c.json({ threadId, templateId: `blank-${shape}-${layout}`, layout, shape, ...geometry(layout) });
  });

  app.post("/api/ai/threads/:threadId/messages", async (c) => {
    const account = writer(world, c);
    const sent = await body(world, c, { prompt: text(1, 4000), generationRequestId: z.guid() });
    const thread = ownThread(account, c.req.param("threadId"));
    const earlier = world.faults.noReplay ? undefined : thread.turns.get(sent.generationRequestId);
    const turn = earlier ?? takeTurn(world, account, thread, sent.prompt);
    thread.turns.set(sent.generationRequestId, turn);
    return c.json(await turn);
  });

  app.post("/api/ai/frames/from-generation", async (c) => {
    const account = writer(world, c);
    const { threadId, generationId, isPublic, ...sent } = await body(world, c, {
      threadId: z.string(),
      generationId: z.string(),
      name: text(1, 80).optional(),
      isPublic: z.boolean().default(false),
    });
    const thread = ownThread(account, threadId);
    const generation = thread.generations.find(({ id }) => id === generationId);
    if (!generation) throw new Refusal(404, "Generation not found in this thread");
    const frameId = objectId();
    const name = sent.name ?? generation.prompt.slice(0, 40).trim();
    account.frames.push({ _id: frameId, name, isPublic });
    world.record(account, { kind: "frame", id: frameId, label: name, source: generationId });
    const thumbnailUrl = generation.imageUrl;
    return c.json({
      frameId,
      name,
      isPublic,
      ...geometry(thread.layout),
      thumbnailUrl,
      threadId,
      generationId,
    }, 201);
  });
}
