import { z } from "zod";
import {
  flag,
  generations,
  id,
  jobState,
  list,
  maybe,
  number,
  picture,
  safeUrl,
  text,
  url,
} from "../kit/fields.ts";
import { tiles } from "../kit/tiles.ts";

const run = z.object({ direction: z.string(), frame_count: number, url_template: url, urls: list(safeUrl) });
const part = { animation: text, direction: text };
const setback = z.object({ ...part, reason: text, jobId: text });

/** A character or object, the receipt for one, or the job that makes it. */
export const sprite = z.object({
  kind: z.enum(["character", "object"]),
  id,
  name: text,
  state_name: text,
  status: text,
  /** Only a full view has this. */
  description: text,
  /** Only the asset itself has this. */
  done: flag,
  progress: number,
  error: text,
  width: number,
  height: number,
  rotations: list(z.object({ direction: z.string(), url })),
  animations: list(z.object({ name: z.string(), group_id: text, directions: list(run) })),
  pending: list(z.object(part)),
  queued_jobs: list(z.string()),
  failed: list(setback),
  unknown: list(setback),
  candidates: list(z.object({ index: z.number(), url: picture })),
  /** The objects that candidates became. */
  kept: tiles,
  /** The group that each job made, by its id. */
  groups: maybe(z.record(z.string(), z.string())),
  download_url: url,
  animation_group_id: text,
  directions: list(z.string()),
  queued_directions: list(z.string()),
  unknown_directions: list(z.string()),
  unsent_directions: list(z.string()),
  estimated_cost: generations,
  jobId: text,
  state: jobState,
});

export const selection = z.object({ created_ids: list(z.string()), jobId: id });

export type Sprite = z.infer<typeof sprite>;
export type Run = z.infer<typeof run>;
