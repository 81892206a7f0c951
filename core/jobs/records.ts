/** Reading and writing jobs, with the indexes that follow from them. */
import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Database, Key, Page, PageOptions, Reader, Transaction } from "../../store/database.ts";
import { jobLists, relistJob } from "./lists.ts";
import { isActive, isOpen, type JobRecord, jobRecord } from "./record.ts";

export const JOB_KEPT_MS = 7 * DAY;

/** Enough for a sweep to pass over a job that a live process holds, without reading it. */
const activeJob = z.object({ id: z.string(), holder: z.string().optional() });

export function readJob(reader: Reader, id: string | undefined): Promise<JobRecord | undefined> {
  return id === undefined || id.length > 64 ? Promise.resolve(undefined) : reader.get(["job", id], jobRecord);
}

/** `undefined` while it must be kept. */
function keepMs(job: JobRecord, now: number): number | undefined {
  return isActive(job) ? undefined : (job.endedAt ?? now) + JOB_KEPT_MS - now;
}

export async function getJob(db: Database, id: string | undefined): Promise<JobRecord | undefined> {
  const job = await readJob(db, id);
  return job && (keepMs(job, db.clock.now()) ?? 1) > 0 ? job : undefined;
}

export async function latestJob(db: Database, owner: string): Promise<JobRecord | undefined> {
  return await getJob(db, await db.get(["job_latest", owner], z.string()));
}

/** Changes the count of an owner's open jobs in a group, and returns the new count. */
export async function countOpenJobs(
  tx: Transaction,
  { owner, group, change }: { owner: string; group: string; change: number },
): Promise<number> {
  const key = ["job_count", owner, group];
  const count = Math.max(0, (await tx.get(key, z.number()) ?? 0) + change);
  tx.set(key, count, count > 0 ? undefined : DAY);
  return count;
}

/** Writes a job and its indexes. `before` is absent for a new one. */
export function writeJob(tx: Transaction, before: JobRecord | undefined, job: JobRecord, now: number): void {
  const { id, createdAt } = job;
  const kept = keepMs(job, now);
  const active: Key = ["job_active", createdAt, id];
  tx.set(["job", id], job, kept);
  if (!before) tx.set(["job_latest", job.owner], id, JOB_KEPT_MS + DAY);
  relistJob(tx, before, job, kept);
  const hasSwitched = !before || isActive(before) !== isActive(job);
  if (!isActive(job)) {
    if (hasSwitched) tx.delete(active);
  } else if (hasSwitched || before.lease?.holder !== job.lease?.holder) {
    tx.set(active, { id, holder: job.lease?.holder });
  }
}

export type JobEdit = (job: JobRecord, tx: Transaction) => boolean | void | Promise<boolean | void>;

/** Applies `edit` to the stored job, unless it returns false. A job that ends frees its place in the same step. */
export async function editJob(tx: Transaction, id: string, edit: JobEdit, now: number): Promise<JobRecord> {
  const before = await readJob(tx, id);
  if (!before) throw new Failure("job_not_found", "That job is no longer kept.");
  const job = structuredClone(before);
  if (await edit(job, tx) === false) return before;
  if ((before.state === "done" || before.state === "failed") && job.state !== before.state) {
    throw new Error(`A job that is ${before.state} cannot become ${job.state}`);
  }
  job.version++;
  job.endedAt = isOpen(job) ? undefined : job.endedAt ?? now;
  if (!isOpen(job) && job.limitGroup) {
    await countOpenJobs(tx, { owner: job.owner, group: job.limitGroup, change: -1 });
    job.limitGroup = undefined;
  }
  writeJob(tx, before, job, now);
  return job;
}

export function changeJob(db: Database, id: string, edit: JobEdit): Promise<JobRecord> {
  return db.transact((tx) => editJob(tx, id, edit, db.clock.now()));
}

export function watchJob(
  db: Database,
  id: string,
  options: Parameters<Database["watch"]>[2],
): AsyncGenerator<JobRecord | undefined> {
  return db.watch(["job", id], jobRecord, options);
}

/** The jobs that need a process, oldest first. */
export function scanActiveJobs(db: Database): AsyncGenerator<z.infer<typeof activeJob>> {
  return db.scan({ prefix: ["job_active"] }, activeJob);
}

/** Newest first: the open jobs, or else those of one of `jobLists`. */
export async function listJobs(
  db: Database,
  options: PageOptions & { open?: boolean; list?: Key },
): Promise<Page<JobRecord>> {
  const { open, list = jobLists.all, ...paging } = options;
  const [prefix, ids] = open ? [["job_active"], activeJob.transform(({ id }) => id)] : [list, z.string()];
  const { items, cursor } = await db.page<string>({ prefix }, ids, { ...paging, reverse: true });
  const jobs = await Promise.all(items.map((id) => getJob(db, id)));
  return { items: jobs.filter((job) => job !== undefined), cursor };
}
