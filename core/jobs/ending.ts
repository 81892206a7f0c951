/** How a job that goes by steps ends. `failed` promises that nothing was made, so any doubt makes it `unknown`. */
import { type Failure, UnknownOutcome } from "../../common/errors.ts";
import type { JobRecord } from "./record.ts";

const IN_DOUBT =
  "The job stopped after sending a request that may have taken effect. Check before asking again.";

function endInDoubt(job: JobRecord): void {
  if (job.state !== "unknown") job.error = { code: "outcome_unknown", message: IN_DOUBT };
  job.state = "unknown";
}

/** For a job whose run returned, or threw `failure`. */
export function endRun(job: JobRecord, failure: Failure | undefined): void {
  const paid = Object.values(job.steps).filter((step) => step.paid);
  const wasInterrupted = failure?.code === "internal_error" && paid.length > 0;
  job.progress = undefined;
  if (
    failure && !(failure instanceof UnknownOutcome) &&
    (wasInterrupted || paid.some(({ state }) => state === "sent"))
  ) {
    return endInDoubt(job);
  }
  job.state = !failure ? "done" : failure instanceof UnknownOutcome ? "unknown" : "failed";
  job.error = failure && { code: failure.code, message: failure.message };
}

/** For a job that nobody will run again. */
export function abandon(job: JobRecord, failure: Failure): void {
  Object.assign(job, { lease: undefined, suspendedFor: undefined, progress: undefined });
  if (Object.values(job.steps).some(({ paid }) => paid)) endInDoubt(job);
  else endRun(job, failure);
}
