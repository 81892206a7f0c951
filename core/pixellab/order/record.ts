/** An order is one call of a paid tool. It is sent as one request, or as several when an animation is split. */
import { z } from "zod";
import { blobRef } from "../../../store/blobs.ts";
import type { JobRecord } from "../../jobs/record.ts";
import type { JobRun } from "../../jobs/run.ts";
import { LATEST_MS, type Search } from "../adoption.ts";

export const order = z.object({
  kind: z.enum(["character", "object"]),
  /** The arguments as JSON, stored apart when they hold images. */
  args: z.union([z.string(), blobRef]),
  /** The description, the edit or the animation's name. */
  subject: z.string(),
  /** The assets that the arguments name, which must be finished first, and the key that made them. */
  sources: z.array(z.string()),
  keyId: z.string().optional(),
  /** The asset that is animated. Absent when one is created. */
  assetId: z.string().optional(),
  directions: z.array(z.string()),
  /** Of the whole of a create, and of each direction of an animation. */
  price: z.object({ min: z.number(), max: z.number() }),
  /** It asks for a quote or for instructions, so it needs no slot. */
  inquiry: z.boolean().optional(),
  /** Fewer slots than the key has, once the others seem taken for good. */
  usableSlots: z.number().optional(),
  notReadyCount: z.number().default(0),
  /** The asset that a create turned out to have made, when its receipt did not say. */
  adoptedId: z.string().optional(),
  /** Why the rest of a split animation was given up. */
  gaveUp: z.string().optional(),
});

/** What is noted before a request leaves. */
export const dispatch = z.object({
  keyId: z.string(),
  sentAt: z.number(),
  directions: z.array(z.string()),
  /** The directions that are left for later requests. */
  rest: z.array(z.string()),
  /** The asset's animation groups beforehand, by which a group that no receipt names is recognised. */
  earlierGroups: z.array(z.string()).optional(),
  groupId: z.string().optional(),
});

/** A request that PixelLab has answered. */
export const part = dispatch.extend({
  outcome: z.enum(["processing", "already_exists", "quote"]),
  id: z.string().optional(),
  name: z.string().optional(),
  width: z.number().optional(),
  height: z.number().optional(),
  /** The directions that the receipt names. */
  started: z.array(z.string()).optional(),
  cost: z.number().optional(),
  text: z.string().optional(),
});

export type Order = z.infer<typeof order>;
export type Dispatch = z.infer<typeof dispatch>;
export type Part = z.infer<typeof part>;

export function stepName(index: number): string {
  return `request-${index + 1}`;
}

export function answeredParts({ steps }: Pick<JobRecord, "steps">): Part[] {
  const parts: Part[] = [];
  for (let step = steps[stepName(0)]; step?.state === "done"; step = steps[stepName(parts.length)]) {
    parts.push(part.parse(step.value));
  }
  return parts;
}

/** How many of PixelLab's jobs a request for these directions starts. Each takes a slot and has the order's price. */
export function jobCount({ assetId }: Pick<Order, "assetId">, directions: string[]): number {
  return assetId ? Math.max(1, directions.length) : 1;
}

/** The asset that a create would have made. */
export function searchFor({ id, record, data }: JobRun<Order>, { keyId, sentAt }: Dispatch): Search {
  return {
    jobId: id,
    workspace: record.owner,
    keyId,
    kind: data.kind,
    description: data.subject,
    madeFrom: sentAt,
    madeUntil: sentAt + LATEST_MS,
    count: 1,
  };
}
