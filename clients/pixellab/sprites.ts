/** Characters and objects as PixelLab's getters and lists describe them. */
import { z } from "zod";
import { COMPASS } from "./vocabulary.ts";

export interface FetchedAnimation {
  /** PixelLab's oldest animations have no group, and go by their type. */
  group: string;
  name: string;
  type?: string;
  /** The links of each direction's frames. */
  directions: Map<string, string[]>;
}

export interface SpriteSummary {
  id: string;
  status: "processing" | "review" | "completed" | "failed";
  name?: string;
  stateName?: string;
  prompt: string;
  width: number;
  height: number;
  directionCount: number;
  view?: string;
  body?: string;
  stateGroup?: string;
  tags: string[];
  /** By PixelLab's clock. */
  createdAt: number;
}

/** A character or object as PixelLab had it when it was asked. */
export interface FetchedSprite extends SpriteSummary {
  percent?: number;
  rotations: Map<string, string>;
  /** `index` is what PixelLab is taken to call each one now. */
  candidates: { index: number; url: string }[];
  animations: FetchedAnimation[];
}

const optionalText = z.string().nullish().transform((text) => text || undefined);
const frameLinks = z.object({ frames: z.array(z.string()).optional() });

const summaryFields = z.object({
  id: z.string(),
  status: optionalText,
  name: optionalText,
  state_name: optionalText,
  prompt: z.string(),
  size: z.object({ width: z.number(), height: z.number() }),
  directions: z.number(),
  view: optionalText,
  template_id: optionalText,
  group_id: optionalText,
  tags: z.array(z.string()).nullish(),
  created_at: z.string(),
});

/** A character's animations and an object's name the same things differently. */
const animationFields = z.object({
  animation_group_id: optionalText,
  display_name: optionalText,
  animation_type: optionalText,
  description: optionalText,
  directions: z.array(frameLinks.extend({ direction: z.string(), storage_urls: frameLinks.nullish() })),
});

const spriteFields = summaryFields.extend({
  progress_percent: z.number().nullish(),
  rotation_urls: z.record(z.string(), z.string().nullable()).nullish(),
  storage_urls: z.record(z.string(), z.unknown()).nullish(),
  frame_urls: z.array(z.string().nullable()).nullish(),
  animations: z.array(animationFields).nullish(),
});

/** PixelLab writes some times in UTC without saying so. */
export function readTime(text: string): number {
  return Date.parse(/(?:Z|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text}Z`);
}

function readSummary(reply: z.infer<typeof summaryFields>): SpriteSummary {
  const { id, status, name, prompt, size, view, created_at } = reply;
  return {
    id,
    // The vocabulary is open, so any other word means that the work goes on.
    status: status === "completed" || status === "review" || status === "failed" ? status : "processing",
    name,
    stateName: reply.state_name,
    prompt,
    ...size,
    directionCount: reply.directions,
    view,
    body: reply.template_id,
    stateGroup: reply.group_id,
    tags: reply.tags ?? [],
    createdAt: readTime(created_at),
  };
}

function readAnimations(replies: z.infer<typeof animationFields>[]): FetchedAnimation[] {
  const groups = new Map<string, FetchedAnimation>();
  for (const { animation_group_id, display_name, animation_type: type, description, directions } of replies) {
    const name = display_name ?? type ?? description ?? "animation";
    const group = animation_group_id ?? encodeURIComponent(type ?? name);
    const animation = groups.get(group) ?? { group, name, type, directions: new Map() };
    // A direction that was made again is listed again, and the later one is the one in use.
    for (const { direction, frames, storage_urls } of directions) {
      const links = frames ?? storage_urls?.frames ?? [];
      if (links.length > 0) animation.directions.set(direction, links);
    }
    if (animation.directions.size > 0) groups.set(group, animation);
  }
  return [...groups.values()];
}

export const spriteSummary = summaryFields.transform(readSummary);

export const fetchedSprite = spriteFields.transform((reply): FetchedSprite => {
  const summary = readSummary(reply);
  const rotations = new Map<string, string>();
  for (const direction of COMPASS) {
    const url = reply.rotation_urls?.[direction] ?? reply.storage_urls?.[direction];
    if (typeof url === "string" && summary.status === "completed") rotations.set(direction, url);
  }
  const frames = summary.status === "review" ? reply.frame_urls ?? [] : [];
  const candidates = frames.flatMap((url, position) =>
    url ? [{ index: Number(/\/frame_(\d+)\.png/.exec(url)?.[1] ?? position), url }] : []
  );
  // An end without its pictures is not an end yet.
  const isEmpty = summary.status !== "failed" && rotations.size + candidates.length === 0;
  return {
    ...summary,
    status: isEmpty ? "processing" : summary.status,
    percent: reply.progress_percent ?? undefined,
    rotations,
    candidates,
    animations: readAnimations(reply.animations ?? []),
  };
});

/** What the finished job of one direction says, where it says all that is needed. */
export const animationResult = z.object({
  animation_group_id: optionalText,
  frame_count: z.number(),
  storage_urls: z.object({ frames: z.array(z.string()).min(1) }),
}).refine(({ frame_count, storage_urls }) => storage_urls.frames.length === frame_count)
  .transform((result) => ({ group: result.animation_group_id, frames: result.storage_urls.frames }));
