import { z } from "zod";
import { flag, generations, jobState, money, text } from "../kit/fields.ts";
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

export type AssetResult = z.infer<typeof assetResult>;
