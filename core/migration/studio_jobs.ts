/** Studio's jobs go by the same steps in both formats. */
import { isDeepStrictEqual } from "node:util";
import type { Transaction } from "../../store/database.ts";
import { merged } from "../../store/migration/converter.ts";
import { isOpen, type JobRecord, jobRecord } from "../jobs/record.ts";
import { JOB_KEPT_MS } from "../jobs/records.ts";
import { jobData } from "../studio/jobs/data.ts";
import type { ReleasedJob } from "./released.ts";

export function studioJob(job: ReleasedJob, tx: Transaction): JobRecord {
  if (isOpen(job) && job.lock) tx.set(["job_lock", job.lock], job.id, JOB_KEPT_MS);
  const waitsForSignIn = isOpen(job) && jobData.parse(job.data).blocked;
  return jobRecord.parse({ ...job, suspendedFor: waitsForSignIn ? "sign-in" : undefined });
}

/** Takes in a reply that the older process recorded after it had lost the job. */
export function takeLateSteps(current: JobRecord, job: ReleasedJob, previous: ReleasedJob): void {
  const changed = Object.keys({ ...previous.steps, ...job.steps }).filter((name) =>
    current.steps[name]?.state !== "done" && !isDeepStrictEqual(previous.steps[name], job.steps[name])
  );
  for (const name of changed) {
    const step = job.steps[name];
    if (step) current.steps[name] = step;
    else delete current.steps[name];
  }
  current.data = merged(previous.data, job.data, current.data);
  if (changed.length === 0) return;
  current.lateReplies++;
  const steps = Object.values(current.steps);
  if (current.state !== "unknown" || steps.some(({ state }) => state === "sent")) return;
  // With its doubt gone, it either has a result for the next poll to finish, or made nothing.
  if (steps.some(({ paid }) => paid)) Object.assign(current, { state: "running", error: undefined });
  else {
    const error = { code: "upstream_error", message: "Studio refused it, so nothing was made. Ask again." };
    Object.assign(current, { state: "failed", error });
  }
}
