import { z } from "zod";
import { DAY, MINUTE } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { AccessKey } from "../accounts/access_keys.ts";
import { reservation, reserve, settle } from "../spending/limits.ts";
import type { Database, Page, PageOptions, Reader, Transaction } from "../../store/database.ts";
import type { ProviderName } from "../keys/providers.ts";

export const JOB_STATES = ["queued", "running", "done", "failed", "unknown"] as const;
export type JobState = typeof JOB_STATES[number];

const KEPT_MS = 7 * DAY;
const REPEAT_WINDOW_MS = 2 * MINUTE;

const jobRecord = z.object({
  id: z.string(),
  kind: z.string(),
  tool: z.string(),
  /** A workspace, or the hash of a Studio token. */
  owner: z.string(),
  accessKeyId: z.string().optional(),
  /** Started over stdio, so it may name paths on that machine. */
  local: z.boolean(),
  state: z.enum(JOB_STATES),
  what: z.string(),
  progress: z.string().optional(),
  /** The kind's own input and results. */
  data: z.unknown(),
  /** `sent` is a paid request whose reply has not been seen. */
  steps: z.record(
    z.string(),
    z.object({ state: z.enum(["sent", "done"]), paid: z.boolean(), value: z.unknown().optional() }),
  ),
  /** Counts replies recorded by a process that had lost the lease, which the holder has yet to see. */
  lateReplies: z.number(),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  lease: z.object({ holder: z.string(), until: z.number() }).optional(),
  /** A suspended job is left alone until then. */
  wakeAt: z.number().optional(),
  lock: z.string().optional(),
  limitGroup: z.string().optional(),
  reservation: reservation.optional(),
  spent: z.number(),
  createdAt: z.number(),
  deadline: z.number(),
  endedAt: z.number().optional(),
});

export type JobRecord = z.infer<typeof jobRecord>;

export interface Admission {
  /** Names the caller and the arguments. A job with the same one, running or just ended, is returned instead. */
  fingerprint: string;
  /** Whether the result of that job still stands. */
  isCurrent?(job: JobRecord): Promise<boolean>;
  /** Make another even so. */
  repeat?: boolean;
  /** At most `max` of the owner's jobs in `group` may be open. */
  limit?: { group: string; max: number; refusal: Failure };
  spending?: { key: AccessKey; provider: ProviderName; amount: number };
}

const openJobs = z.array(z.object({ id: z.string(), deadline: z.number() }));

export function isOpen({ state }: JobRecord): boolean {
  return state === "queued" || state === "running";
}

function keepMs(job: JobRecord, now: number): number {
  return (job.endedAt ?? job.deadline) + KEPT_MS - now;
}

function read(reader: Reader, id: string | undefined): Promise<JobRecord | undefined> {
  return id === undefined || id.length > 64 ? Promise.resolve(undefined) : reader.get(["job", id], jobRecord);
}

/** The job that a call with this fingerprint would be a repeat of. */
export async function repeatedJob(
  reader: Reader,
  fingerprint: string,
  now: number,
  isCurrent?: Admission["isCurrent"],
): Promise<JobRecord | undefined> {
  const job = await read(reader, await reader.get(["job_call", fingerprint], z.string()));
  // A failed job made nothing, so asking again is a retry and not a double.
  if (!job || job.state === "failed" || now >= (job.endedAt ?? Infinity) + REPEAT_WINDOW_MS) return undefined;
  return await isCurrent?.(job) === false ? undefined : job;
}

export async function getJob(db: Database, id: string | undefined): Promise<JobRecord | undefined> {
  const job = await read(db, id);
  return job && keepMs(job, db.clock.now()) > 0 ? job : undefined;
}

export async function latestJob(db: Database, owner: string): Promise<JobRecord | undefined> {
  return await getJob(db, await db.get(["job_latest", owner], z.string()));
}

/** The open job that holds `lock`, if any. */
export async function lockHolder(reader: Reader, lock: string, now: number): Promise<JobRecord | undefined> {
  const job = await read(reader, await reader.get(["job_lock", lock], z.string()));
  return job && isOpen(job) && now < Math.max(job.deadline, job.lease?.until ?? 0) ? job : undefined;
}

export function jobConflict({ id }: JobRecord): Failure {
  const message = `Job ${id} is still working on this. Wait for it with check_generation, then ask again.`;
  return new Failure("job_conflict", message);
}

/** Stores a new job with its lock, its place and its share of the daily limit, or none of them. */
export function admitJob(
  db: Database,
  draft: JobRecord,
  { fingerprint, isCurrent, repeat, limit, spending }: Admission,
): Promise<{ job: JobRecord; repeated: boolean }> {
  return db.transact(async (tx) => {
    const now = db.clock.now();
    const job = { ...draft, limitGroup: limit?.group };
    const earlier = repeat ? undefined : await repeatedJob(tx, fingerprint, now, isCurrent);
    if (earlier) return { job: earlier, repeated: true };
    const kept = keepMs(job, now);
    if (job.lock) {
      const holder = await lockHolder(tx, job.lock, now);
      if (holder) throw jobConflict(holder);
      tx.set(["job_lock", job.lock], job.id, kept);
    }
    if (limit) {
      const key = ["job_group", job.owner, limit.group];
      const open = (await tx.get(key, openJobs) ?? []).filter(({ deadline }) => deadline > now);
      if (open.length >= limit.max) throw limit.refusal;
      tx.set(key, [...open, { id: job.id, deadline: job.deadline }], kept);
    }
    if (spending) job.reservation = await reserve(tx, spending.key, spending, now);
    tx.set(["job", job.id], job, kept);
    tx.set(["job_call", fingerprint], job.id, job.deadline - now + DAY);
    tx.set(["job_open", job.createdAt, job.id], job.id, kept);
    tx.set(["job_log", job.createdAt, job.id], job.id, kept);
    tx.set(["job_latest", job.owner], job.id, kept);
    return { job, repeated: false };
  });
}

async function close(tx: Transaction, job: JobRecord, now: number): Promise<void> {
  job.endedAt = now;
  tx.delete(["job_open", job.createdAt, job.id]);
  if (!job.limitGroup) return;
  const key = ["job_group", job.owner, job.limitGroup];
  const others = (await tx.get(key, openJobs) ?? []).filter(({ id }) => id !== job.id);
  if (others.length > 0) tx.set(key, others, KEPT_MS);
  else tx.delete(key);
}

/**
 * Applies `edit` to the stored job, unless it returns false. Whatever follows from a change of state happens
 * in the same transaction: an ended job frees its place, and counts against the limit for what it really cost.
 */
export function changeJob(
  db: Database,
  id: string,
  edit: (job: JobRecord, tx: Transaction) => boolean | void | Promise<boolean | void>,
): Promise<JobRecord> {
  return db.transact(async (tx) => {
    const job = await read(tx, id);
    if (!job) throw new Failure("job_not_found", "That job is no longer kept.");
    const before = job.state;
    if (await edit(job, tx) === false) return job;
    if ((before === "done" || before === "failed") && job.state !== before) {
      throw new Error(`A job that is ${before} cannot become ${job.state}`);
    }
    const now = db.clock.now();
    if (!isOpen(job) && job.endedAt === undefined) await close(tx, job, now);
    if (job.reservation) {
      const settled = job.state === "done" || job.state === "failed";
      const amount = settled ? job.spent : Math.max(job.spent, job.reservation.amount);
      job.reservation = await settle(tx, job.reservation, amount);
    }
    tx.set(["job", id], job, keepMs(job, now));
    return job;
  });
}

export function watchJob(
  db: Database,
  id: string,
  options: { pollMs: () => number; signal: AbortSignal },
): AsyncGenerator<JobRecord | undefined> {
  return db.watch(["job", id], jobRecord, options);
}

/** Queued and running jobs, oldest first. */
export async function* scanOpenJobs(db: Database): AsyncGenerator<JobRecord> {
  for await (const id of db.scan({ prefix: ["job_open"] }, z.string())) {
    const job = await getJob(db, id);
    if (job) yield job;
  }
}

/** Newest first. */
export async function listJobs(
  db: Database,
  options: PageOptions & { open?: boolean },
): Promise<Page<JobRecord>> {
  const { open, ...paging } = options;
  const prefix = [open ? "job_open" : "job_log"];
  const { items, cursor } = await db.page({ prefix }, z.string(), { ...paging, reverse: true });
  const jobs = await Promise.all(items.map((id) => getJob(db, id)));
  return { items: jobs.filter((job) => job !== undefined), cursor };
}
