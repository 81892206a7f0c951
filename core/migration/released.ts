/** The records of release 0.1, as far as they are read. They never change. */
import { z } from "zod";
import type { Settings } from "../../common/settings.ts";
import { blobRef } from "../../store/blobs.ts";
import type { Database, Transaction } from "../../store/database.ts";
import { PROVIDERS } from "../keys/providers.ts";

export interface Upgrade {
  db: Database;
  settings: Settings;
}

const strings = z.array(z.string());

export const resource = z.object({
  id: z.string(),
  kind: z.enum(["character", "object"]),
  workspace: z.string(),
  keyId: z.string(),
  createdAt: z.number(),
  status: z.string(),
  name: z.string().optional(),
  description: z.string().optional(),
  tags: strings.default([]),
  width: z.number().optional(),
  height: z.number().optional(),
  direction_count: z.number().optional(),
  preview_url: z.string().optional(),
  missing: z.boolean().optional(),
  /** One for each request whose work was not yet seen to have ended. */
  holds: z.array(z.unknown()).default([]),
  unsent: z.array(z.object({ animation: z.string(), reason: z.string(), mayExist: z.boolean().optional() }))
    .default([]),
});

export const imageSettings = z.looseObject({
  prompt: z.string(),
  model: z.string(),
  size: z.string(),
  count: z.number(),
  series: z.boolean(),
  references: strings,
});

export const image = z.looseObject({
  id: z.string(),
  workspace: z.string(),
  jobId: z.string(),
  index: z.number(),
  settings: imageSettings,
  size: z.string(),
  url: z.string(),
  urlExpiresAt: z.number(),
  folder: z.string().optional(),
  path: z.string().optional(),
  kept: z.object({ until: z.number(), format: z.string() }).optional(),
  bytes: z.number().optional(),
  copyError: z.string().optional(),
  /** When its copy is next tried, or deleted. */
  dueAt: z.number().optional(),
  createdAt: z.number(),
  forgetAt: z.number(),
});

export const job = z.object({
  id: z.string(),
  kind: z.string(),
  tool: z.string(),
  owner: z.string(),
  accessKeyId: z.string().optional(),
  local: z.boolean(),
  state: z.enum(["queued", "running", "done", "failed", "unknown"]),
  what: z.string(),
  progress: z.string().optional(),
  data: z.unknown(),
  /** `sent` is a paid request whose reply has not been seen. */
  steps: z.record(
    z.string(),
    z.object({ state: z.enum(["sent", "done"]), paid: z.boolean(), value: z.unknown().optional() }),
  ),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  lock: z.string().optional(),
  limitGroup: z.string().optional(),
  /** Its share of its access key's count for that day. */
  reservation: z.object({
    accessKeyId: z.string(),
    provider: z.enum(PROVIDERS),
    day: z.string(),
    amount: z.number(),
  }).optional(),
  createdAt: z.number(),
  deadline: z.number(),
  endedAt: z.number().optional(),
});

/** The data of a PixelLab job that creates or animates. */
export const paidCall = z.object({
  kind: z.enum(["character", "object"]),
  /** As JSON, stored apart when they hold images. */
  args: z.union([z.string(), blobRef]),
  /** The description, the edit or the animation's name. */
  subject: z.string(),
  sources: strings,
  keyId: z.string().optional(),
  /** The sprite that is animated. Absent when one is created. */
  assetId: z.string().optional(),
  directions: strings,
  /** Of the whole of a create, and of each direction of an animation. */
  price: z.object({ min: z.number(), max: z.number() }),
  /** It only asks for a quote or for instructions. */
  inquiry: z.boolean().optional(),
  adoptedId: z.string().optional(),
  /** Why the rest of a split animation was not sent. */
  gaveUp: z.string().optional(),
});

/** The value of such a job's step `request-<n>`. It has an outcome once PixelLab has answered. */
export const request = z.object({
  keyId: z.string(),
  sentAt: z.number(),
  directions: strings,
  /** The directions that were left for later requests. */
  rest: strings,
  groupId: z.string().optional(),
  outcome: z.enum(["processing", "already_exists", "quote"]).optional(),
  id: z.string().optional(),
  started: strings.optional(),
  cost: z.number().optional(),
  text: z.string().optional(),
});

export type ReleasedResource = z.infer<typeof resource>;
export type ReleasedImage = z.infer<typeof image>;
export type ReleasedJob = z.infer<typeof job>;
export type PaidCall = z.infer<typeof paidCall>;
export type ReleasedRequest = z.infer<typeof request>;

/** A job that is not settled may still be sent or found, so this release takes it over. */
export function isSettled({ state }: Pick<ReleasedJob, "state">): boolean {
  return state === "done" || state === "failed";
}

/** The same transaction, as if the database had no keys of this type. */
export function ignoring(type: string, tx: Transaction): Transaction {
  return {
    get: (key, schema) => key[0] === type ? Promise.resolve(undefined) : tx.get(key, schema),
    set: (key, value, keepMs) => key[0] === type ? undefined : tx.set(key, value, keepMs),
    delete: (key) => key[0] === type ? undefined : tx.delete(key),
  };
}
