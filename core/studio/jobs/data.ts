import { z } from "zod";

export const ConnectionRef = z.object({ holder: z.string(), id: z.string() });

/** What every Studio job stores. No token is among it. */
export const jobData = z.object({
  draftId: z.string().optional(),
  /** The frame thread that it continues. */
  threadId: z.string().optional(),
  /** The last change to its draft or thread when it started. */
  basedOn: z.string().optional(),
  /** The connection that it runs on. Without one it runs on its caller's bearer, which only a poll can bring. */
  connection: ConnectionRef.optional(),
  /** Hashes of some of its account's booths, by which another token can show that it is the same account. */
  booths: z.array(z.string()).optional(),
  /** Why the job waits for a poll that brings another sign-in. */
  blocked: z.object({ problem: z.enum(["missing", "rejected", "scope"]), message: z.string() }).optional(),
});
export type JobData = z.infer<typeof jobData>;
