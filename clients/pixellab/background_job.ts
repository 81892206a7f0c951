/** A background job, which is how PixelLab runs nearly all paid work. */
import { z } from "zod";

export const usage = z.object({
  type: z.string().nullish(),
  generations: z.number().nullish(),
  usd: z.number().nullish(),
});

/** The fields that every family of job shares. One of a surprising type counts as absent. */
const lastResponse = z.looseObject({
  progress: z.number().optional().catch(undefined),
  queue_position: z.number().optional().catch(undefined),
  generation_started_at: z.unknown().optional(),
  billing_usage: usage.optional().catch(undefined),
  detail: z.string().optional().catch(undefined),
  error: z.string().optional().catch(undefined),
});

export interface Usage {
  generations?: number;
  usd?: number;
}

export interface BackgroundJob {
  /** `waiting` has not begun, so cancelling it is free. */
  state: "waiting" | "running" | "completed" | "failed";
  percent?: number;
  /** Absent while nothing is known to have been billed. */
  usage?: Usage;
  /** Why it failed. */
  reason?: string;
  /** Its shape depends on the family of job. */
  result: Record<string, unknown>;
}

/** A zero in dollars is how PixelLab says that it does not know. */
export function readUsage(given: z.infer<typeof usage> | null | undefined): Usage | undefined {
  const generations = given?.generations ?? undefined;
  if (given?.type === "usd" && given.usd) return { generations: generations || undefined, usd: given.usd };
  if (generations || (generations === 0 && given?.type === "generations")) return { generations };
  return undefined;
}

export const backgroundJob = z.object({
  status: z.string(),
  usage: usage.nullish(),
  last_response: lastResponse.nullish(),
}).transform(({ status, usage, last_response }): BackgroundJob => {
  const result = last_response ?? {};
  const known = { result, usage: readUsage(usage) ?? readUsage(result.billing_usage) };
  if (status === "completed") return { state: status, ...known };
  if (status === "failed") return { state: status, reason: result.detail ?? result.error, ...known };
  // The status vocabulary is open, so any other word means that the work goes on.
  const isWaiting = result.queue_position !== undefined && !result.generation_started_at && !result.progress;
  const percent = result.progress === undefined ? undefined : Math.round(Math.min(1, result.progress) * 100);
  return { state: isWaiting ? "waiting" : "running", percent, ...known };
});
