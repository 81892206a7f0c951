/** Requests that may have made a PixelLab asset which is not recorded yet, so that no other job adopts it. */
import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import { digest } from "../../common/secrets.ts";
import type { Database, Key } from "../../store/database.ts";

/** Outlasts every job that could look for the same asset. */
const KEPT_MS = 8 * DAY;

const unanswered = z.object({
  jobId: z.string(),
  workspace: z.string(),
  keyId: z.string(),
  /** Between these times, anything that it made was made. */
  madeFrom: z.number(),
  madeUntil: z.number(),
});

export type Unanswered = z.infer<typeof unanswered>;

function prefixOf(description: string): Key {
  return ["unanswered", digest(description.trim())];
}

export function noteUnanswered(db: Database, description: string, request: Unanswered): Promise<void> {
  return db.set([...prefixOf(description), request.jobId], unanswered.parse(request), KEPT_MS);
}

export function clearUnanswered(db: Database, description: string, jobId: string): Promise<void> {
  return db.delete([...prefixOf(description), jobId]);
}

export function scanUnanswered(db: Database, description: string): AsyncGenerator<Unanswered> {
  return db.scan({ prefix: prefixOf(description) }, unanswered);
}
