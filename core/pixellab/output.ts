import { z } from "zod";
import { jobOutput } from "../jobs/calls.ts";

const kind = z.enum(["character", "object"]);
const strings = z.array(z.string());
const text = z.string().describe("PixelLab's own reply.");
const job = { animation: z.string().optional(), direction: z.string().optional() };

const sprite = {
  name: z.string().optional(),
  width: z.number().optional(),
  height: z.number().optional(),
  direction_count: z.number().optional(),
  tags: strings.optional(),
};

export const assetOutput = z.object({
  kind,
  id: z.string(),
  status: z.string().describe(
    "Of the base sprite: completed, review or failed. Any other word means running.",
  ),
  done: z.boolean().describe("Nothing is running or queued, animations included."),
  ...sprite,
  state_name: z.string().optional(),
  progress: z.number().optional(),
  eta_seconds: z.number().optional(),
  error: z.string().optional(),
  view: z.string().optional(),
  state_group_id: z.string().optional(),
  rotations: z.array(z.object({ direction: z.string(), url: z.string() })).optional(),
  animations: z.array(z.object({
    name: z.string(),
    group_id: z.string().optional(),
    type: z.string().optional(),
    directions: z.array(z.object({
      direction: z.string(),
      frame_count: z.number(),
      url_template: z.string().optional().describe("{i} runs from 0 to frame_count - 1."),
      urls: strings.optional(),
    })),
  })).optional(),
  pending: z.array(z.object({ ...job, progress: z.number().optional() })).optional(),
  failed: z.array(z.object({ ...job, reason: z.string().optional() })).optional(),
  queued_jobs: strings.optional().describe("Jobs on this asset that are waiting to be sent."),
  candidates: z.array(z.object({ index: z.number(), url: z.string() })).optional(),
  download_url: z.string().optional(),
  spritesheet_url: z.string().optional(),
  text,
});

export const receiptOutput = z.object({
  kind,
  status: z.string().describe("processing, queued, dry_run, quote or already_exists."),
  id: z.string().optional().describe("The new asset, or the animated one."),
  jobId: z.string().optional(),
  repeated: jobOutput.shape.repeated,
  name: z.string().optional(),
  animation_group_id: z.string().optional(),
  directions: strings.optional(),
  queued_directions: strings.optional(),
  unsent_directions: strings.optional(),
  generations: z.number().optional().describe("The cost, from the receipt."),
  estimated_cost: z.object({ min: z.number(), max: z.number() }).optional(),
  next: z.string(),
  text: text.optional(),
});

export const listedAsset = z.object({
  id: z.string(),
  status: z.string(),
  ...sprite,
  description: z.string().optional(),
  animation_count: z.number().optional(),
  preview_url: z.string().optional(),
  created_at: z.string(),
});

export const page = { total: z.number().optional(), offset: z.number(), next_offset: z.number().optional() };

export const changeOutput = z.object({ id: z.string(), text });
