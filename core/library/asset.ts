/** An asset is anything made or added. One record holds all that is known of it, whichever service made it. */
import { z } from "zod";
import { PROVIDERS } from "../keys/providers.ts";
import type { Strip } from "./bitmaps.ts";

export const ASSET_KINDS = [
  "image",
  "character",
  "object",
  "tileset",
  "pixel_image",
  "font",
  "portrait",
  "upload",
  "layer",
] as const;
/** `unknown` may exist upstream: the reply to its request was lost. `review` waits for candidates to be chosen. */
const ASSET_STATUSES = ["processing", "review", "completed", "failed", "unknown"] as const;

export const size = z.object({ width: z.number(), height: z.number() });
export const money = z.object({ amount: z.number(), currency: z.string() });

const assetFile = z.object({
  /** Its place in the asset: `image`, `rotations/<direction>`, `candidates/<id>`, `animations/<group>/<direction>`. */
  path: z.string(),
  /** Present for one direction of an animation, which is kept as one strip of equal frames from left to right. */
  frames: z.number().optional(),
  /** The upstream's links, one for each frame. A single link with `{i}` in it stands for all, counting from 0. */
  urls: z.array(z.string()).optional(),
  urlsExpireAt: z.number().optional(),
  /** Of a file that is no image, such as `ttf`. */
  format: z.string().optional(),
  /** Our own copy in the file store. The size is that of one frame. */
  copy: z.object({
    name: z.string(),
    format: z.string(),
    bytes: z.number(),
    width: z.number().optional(),
    height: z.number().optional(),
    /** Set where there is no lasting file store, so the copy is in the database for a while. */
    expiresAt: z.number().optional(),
  }).optional(),
  /** Where it was saved in a local caller's own folder. */
  savedAs: z.string().optional(),
});

export const asset = z.object({
  id: z.string(),
  workspace: z.string(),
  kind: z.enum(ASSET_KINDS),
  status: z.enum(ASSET_STATUSES),
  /** Why it is `failed` or `unknown`. */
  error: z.string().optional(),
  name: z.string().optional(),
  description: z.string().default(""),
  /** The model that drew an image. Searches match it. */
  model: z.string().optional(),
  tags: z.array(z.string()).default([]),
  /** The assets that it was made from. */
  parents: z.array(z.string()).default([]),
  width: z.number().optional(),
  height: z.number().optional(),
  /** What was billed for it so far, in its provider's units, and in money where that is known. */
  cost: z.object({ count: z.number(), money: money.optional() }).optional(),
  /** The key whose account holds it, and its id there, which differs from ours. */
  upstream: z.object({ provider: z.enum(PROVIDERS), keyId: z.string(), id: z.string().optional() })
    .optional(),
  files: z.array(assetFile).default([]),
  /** What only its kind knows, such as a character's animations. That kind's code parses it. */
  details: z.record(z.string(), z.unknown()).default({}),
  /** The job that made it. */
  jobId: z.string().optional(),
  /** The jobs that are still making it or adding to it. */
  openJobs: z.array(z.string()).default([]),
  /** The latest additions that were asked for and not made, such as one direction of an animation. */
  failures: z.array(
    z.object({
      what: z.string(),
      /** Empty for a failure from format 1, which did not note it. */
      item: z.string(),
      reason: z.string(),
      mayExist: z.boolean().optional(),
      sentAt: z.number().optional(),
      jobId: z.string().optional(),
    }),
  ).default([]),
  /** Goes up when a part is deleted or replaced, after which an identical call is new work. */
  revision: z.number().default(0),
  /** For a local caller: where each file is saved as well, with `sidecar` as JSON beside it. */
  saveTo: z.object({ folder: z.string(), stem: z.string(), sidecar: z.unknown().optional() }).optional(),
  /** Why a copy is missing. It is tried again while the upstream's link lives. */
  copyError: z.string().optional(),
  /** When missing copies are next tried, and how often that has failed. The library sets both. */
  copyAt: z.number().optional(),
  copyFailures: z.number().optional(),
  /** When its copies are deleted, and when its record is. Neither applies while it has a name or a tag. */
  keepUntil: z.number().optional(),
  forgetAt: z.number().optional(),
  /** When a record that is in no list, such as an image that was never made, is deleted. The library sets it. */
  dropAt: z.number().optional(),
  createdAt: z.number(),
});

/** Whether Seedream drew it, so that its files are large and its links are Ark's. */
export function isFromArk({ kind }: Pick<Asset, "kind">): boolean {
  return kind === "image" || kind === "layer";
}

export type Money = z.infer<typeof money>;
export type Asset = z.infer<typeof asset>;
export type AssetKind = Asset["kind"];
export type AssetFile = z.infer<typeof assetFile>;
export type NewAsset = z.input<typeof asset>;

/** A file as an upstream gives it: links to copy from, or its bytes (for an animation, each frame's or a strip). */
export type NewFile =
  & Pick<AssetFile, "path" | "frames" | "urls" | "urlsExpireAt" | "format">
  & { bytes?: Uint8Array[]; strip?: Strip };
