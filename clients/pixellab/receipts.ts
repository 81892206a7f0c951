/** What PixelLab answers when it takes paid work on. */
import { z } from "zod";

export interface Created {
  /** The new character or object. */
  id: string;
  /** Absent over MCP, which gives the price instead. */
  jobId?: string;
  generations?: number;
}

export interface Animating {
  group?: string;
  /** The job of each direction that started, which MCP does not name. The others found no free slot. */
  started: Map<string, string | undefined>;
  /** For each direction, where the receipt states it. */
  generations?: number;
}

export const created: z.ZodType<Created> = z.union([
  z.object({ background_job_id: z.string(), character_id: z.string() })
    .transform((reply) => ({ id: reply.character_id, jobId: reply.background_job_id })),
  z.object({ background_job_id: z.string(), object_id: z.string() })
    .transform((reply) => ({ id: reply.object_id, jobId: reply.background_job_id })),
]);

const group = z.string().nullish().transform((id) => id ?? undefined);

const characterJobs = z.object({
  animation_group_id: group,
  background_job_ids: z.array(z.string()),
  directions: z.array(z.string()),
}).refine((reply) => reply.background_job_ids.length === reply.directions.length)
  .transform((reply) => ({
    group: reply.animation_group_id,
    started: new Map(reply.directions.map((direction, i) => [direction, reply.background_job_ids[i]])),
  }));

const objectJobs = z.object({
  animation_group_id: group,
  submissions: z.array(
    z.object({ direction: z.string(), status: z.string(), background_job_id: z.string().nullish() }),
  ),
}).transform((reply) => ({
  group: reply.animation_group_id,
  started: new Map(
    reply.submissions.filter(({ status }) => status !== "rate_limited")
      .map(({ direction, background_job_id }) => [direction, background_job_id ?? undefined]),
  ),
}));

export const animating: z.ZodType<Animating> = z.union([characterJobs, objectJobs]);
