import { z } from "zod";
import { flag, generations, jobState, list, maybe, money, number, text, url } from "../kit/fields.ts";
import { assetFields } from "../kit/tiles.ts";

/** Any result whose assets come as tiles: a job that makes some, or a look at the library. */
export const assetResult = z.object({
  kind: text,
  jobId: text,
  state: jobState,
  /** PixelLab's tools give this in place of `state`. */
  status: text,
  dry_run: flag,
  name: text,
  what: text,
  error: text,
  estimated_cost: generations,
  cost: money,
  ...assetFields,
});

/** A pack's build, its quote, or the format of its manifest. */
export const packResult = z.object({
  jobId: text,
  state: jobState,
  what: text,
  error: text,
  counts: maybe(
    z.object({
      current: number,
      made: number,
      running: number,
      waiting: number,
      failed: number,
      skipped: number,
    }),
  ),
  problems: list(z.string()),
  folder: text,
  download_url: url,
  expires_at: text,
  current: number,
  new: list(z.string()),
  changed: list(z.string()),
  estimated_cost: maybe(z.object({ generations, images: generations })),
  ...assetFields,
});

export type PackResult = z.infer<typeof packResult>;
export type AssetResult = z.infer<typeof assetResult>;
