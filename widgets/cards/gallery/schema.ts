import { z } from "zod";
import { flag, id, jobState, list, money, number, text, url } from "../kit/fields.ts";
import { assetFields, tiles } from "../kit/tiles.ts";

const image = z.object({ id, url, size: text, expires_at: text, expired: flag, path: text });
const missing = z.object({ index: number, message: text });

export const imageJob = z.object({
  kind: z.literal("images"),
  jobId: text,
  state: jobState,
  dry_run: flag,
  prompt: text,
  model: text,
  requested: number,
  images: list(image.extend({ index: number, copy_error: text })),
  failures: list(missing),
  unknowns: list(missing),
  cost: money,
  error: text,
  ...assetFields,
});

export const imageHistory = z.object({
  kind: z.literal("image_history"),
  images: list(image.extend({ prompt: text })),
  next_cursor: text,
  tiles,
});

export type ImageJob = z.infer<typeof imageJob>;
export type ImageHistory = z.infer<typeof imageHistory>;
export type GalleryImage = ImageHistory["images"][number] & { thumbnail?: string };
