/** A job as it is stored. */
import { z } from "zod";
import { PROVIDERS } from "../keys/providers.ts";
import { storedImages } from "../library/stored_images.ts";
import { isUnfinished, item } from "./item.ts";

export const JOB_STATES = ["queued", "running", "done", "failed", "unknown"] as const;

/** What the engine keeps of an operation's plan. See `Plan`. */
const storedPlan = z.object({
  provider: z.enum(PROVIDERS),
  batching: z.enum(["each", "all", "fit"]),
  sources: z.array(z.string()),
  keyId: z.string().optional(),
  preferredKeyId: z.string().optional(),
  images: storedImages,
  /** The whole of `what`. */
  prompt: z.string(),
  signature: z.string().optional(),
  free: z.boolean().optional(),
  computed: z.object({ after: z.array(z.string()) }).optional(),
  notes: z.array(z.string()).optional(),
  /** Within a workspace, the highest leaves the queue first. */
  priority: z.number().optional(),
  /** Of each asset that it makes or adds to, at its admission. */
  revisions: z.record(z.string(), z.number()),
});

export const jobRecord = z.object({
  id: z.string(),
  /** Goes up with every write. */
  version: z.number().default(0),
  kind: z.string(),
  tool: z.string(),
  /** A workspace, or a name for a Studio account. */
  owner: z.string(),
  accessKeyId: z.string().optional(),
  /** Started over stdio, so it may name paths on that machine. */
  local: z.boolean(),
  state: z.enum(JOB_STATES),
  what: z.string(),
  progress: z.string().optional(),
  /** The kind's own input and results. */
  data: z.unknown(),
  /** Only an operation's job has a plan and items. */
  plan: storedPlan.optional(),
  items: z.array(item).default([]),
  /** Any other job goes by steps. `sent` is a paid request whose reply has not been seen. */
  steps: z.record(
    z.string(),
    z.object({
      state: z.enum(["sent", "done"]),
      paid: z.boolean(),
      value: z.unknown().optional(),
      request: z.string().optional(),
    }),
  ).default({}),
  /** Counts steps recorded by a process that had lost the lease, which the holder has yet to see. */
  lateReplies: z.number().default(0),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  /** The process that runs it. Past `until`, the lease lasts as long as that process's heartbeat. */
  lease: z.object({ holder: z.string(), until: z.number() }).optional(),
  /** Why nobody runs it: it needs a poll that brings a credential, or its owner's release. */
  suspendedFor: z.enum(["sign-in", "release"]).optional(),
  /** A suspended job is left alone until then. */
  wakeAt: z.number().optional(),
  cancelled: z.boolean().optional(),
  /** Restored from a backup, so another server may have sent it since. Nothing is sent until it is released. */
  held: z.boolean().optional(),
  /** A second call was given this job, so the first call's cancellation does not drop it. */
  shared: z.boolean().optional(),
  lock: z.string().optional(),
  /** The count of open jobs that it is part of. */
  limitGroup: z.string().optional(),
  createdAt: z.number(),
  /** No paid request is sent after it. An operation has none, since it may wait its turn. */
  deadline: z.number().optional(),
  endedAt: z.number().optional(),
});

export type JobRecord = z.infer<typeof jobRecord>;
export type StoredPlan = z.infer<typeof storedPlan>;

export function isOpen({ state }: Pick<JobRecord, "state">): boolean {
  return state === "queued" || state === "running";
}

/** Whether it needs a process. A job that is `done` does so again when a lost item turns up. */
export function isActive(job: JobRecord): boolean {
  return isOpen(job) || job.items.some(isUnfinished);
}

export function isOverdue({ deadline = Infinity }: JobRecord, now: number): boolean {
  return now > deadline;
}
