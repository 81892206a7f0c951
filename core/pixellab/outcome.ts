import { Failure } from "../../common/errors.ts";
import { throwIfFailed } from "../jobs/calls.ts";
import type { Job } from "../jobs/kind.ts";

/** How long a call waits for PixelLab's receipt before it answers with the job alone. */
export const REPLY_WAIT_SECONDS = 40;

/** A job that made nothing, or may have, is the failure of the call that started it. */
export function throwUnlessAnswered(job: Job<unknown>): void {
  throwIfFailed(job);
  if (job.state === "unknown" && job.error) throw new Failure(job.error.code, job.error.message);
}
