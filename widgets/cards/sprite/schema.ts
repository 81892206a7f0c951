import { z } from "zod";
import { flag, id, jobState, list, maybe, number, safeUrl, text, url } from "../kit/fields.ts";

const run = z.object({ direction: z.string(), frame_count: number, url_template: url, urls: list(safeUrl) });
const part = { animation: text, direction: text };

/** A character or object, the receipt for one, or the job that makes it. */
export const sprite = z.object({
  kind: z.string(),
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
  animations: list(z.object({ name: z.string(), directions: list(run) })),
  pending: list(z.object(part)),
  failed: list(z.object({ ...part, reason: text })),
  unknown: list(z.object(part)),
  candidates: list(z.object({ index: z.number(), url })),
  download_url: url,
  directions: list(z.string()),
  estimated_cost: maybe(z.object({ min: z.number(), max: z.number() })),
  jobId: text,
  state: jobState,
});

export const selection = z.object({ created_ids: list(z.string()), jobId: id });

export type Sprite = z.infer<typeof sprite>;
export type Run = z.infer<typeof run>;
