/** Whether a call becomes a new job, is given an earlier one, or is refused. */
import { z } from "zod";
import { DAY, MINUTE } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Reader, Transaction } from "../../store/database.ts";
import type { App } from "../app.ts";
import { type JobKind, parseJob } from "./kind.ts";
import { isOpen, isOverdue, type JobRecord } from "./record.ts";
import { countOpenJobs, JOB_KEPT_MS, readJob, writeJob } from "./records.ts";

const REPEAT_WINDOW_MS = 2 * MINUTE;

export interface Admission {
  /** Each names the caller and the call. The first finds an earlier job, and all of them lead to a new one. */
  fingerprints: [string, ...string[]];
  /** At most `max` of the owner's jobs in `group` may be open. */
  limit?: { group: string; max: number; refusal: Failure };
  /** Whatever else is checked or stored with the job. It may edit the job, and throws to refuse it. */
  along?(tx: Transaction, job: JobRecord): Promise<void>;
}

export interface Admitted {
  job: JobRecord;
  repeated: boolean;
}

/** The job that a call with this fingerprint would be a repeat of. */
export async function repeatedJob(
  app: App,
  reader: Reader,
  kind: JobKind,
  fingerprint: string,
): Promise<JobRecord | undefined> {
  const job = await readJob(reader, await reader.get(["job_call", fingerprint], z.string()));
  // A failed job made nothing, so asking again is a retry and not a double.
  if (!job || job.state === "failed" || job.cancelled) return undefined;
  if (app.clock.now() >= (job.endedAt ?? Infinity) + REPEAT_WINDOW_MS) return undefined;
  return await kind.isCurrent?.(parseJob(kind, job), app, reader) === false ? undefined : job;
}

/** The open job that holds `lock`, if any. */
export async function lockHolder(reader: Reader, lock: string, now: number): Promise<JobRecord | undefined> {
  const job = await readJob(reader, await reader.get(["job_lock", lock], z.string()));
  return job && isOpen(job) && (job.lease || !isOverdue(job, now)) ? job : undefined;
}

export function jobConflict({ id }: Pick<JobRecord, "id">): Failure {
  const message = `Job ${id} is still working on this. Wait for it with check_generation, then ask again.`;
  return new Failure("job_conflict", message);
}

/** Stores a new job with its lock, its place and all that goes along with it, or none of them. */
export async function admit(
  app: App,
  tx: Transaction,
  kind: JobKind,
  draft: JobRecord,
  { fingerprints, limit, along }: Admission,
): Promise<Admitted> {
  const now = app.clock.now();
  const earlier = await repeatedJob(app, tx, kind, fingerprints[0]);
  // An earlier attempt of this very admission landed, though it was reported to have failed.
  if (earlier?.id === draft.id) return { job: earlier, repeated: false };
  if (earlier) {
    if (earlier.shared || !isOpen(earlier)) return { job: earlier, repeated: true };
    const job = { ...earlier, shared: true, version: earlier.version + 1 };
    writeJob(tx, earlier, job, now);
    return { job, repeated: true };
  }
  const job = { ...structuredClone(draft), limitGroup: limit?.group };
  if (job.lock) {
    const holder = await lockHolder(tx, job.lock, now);
    if (holder) throw jobConflict(holder);
    tx.set(["job_lock", job.lock], job.id, JOB_KEPT_MS);
  }
  if (limit && await countOpenJobs(tx, { owner: job.owner, group: limit.group, change: 1 }) > limit.max) {
    throw limit.refusal;
  }
  await along?.(tx, job);
  writeJob(tx, undefined, job, now);
  for (const fingerprint of fingerprints) tx.set(["job_call", fingerprint], job.id, JOB_KEPT_MS + DAY);
  return { job, repeated: false };
}
