/** Finding the jobs that a caller may see. Anyone else's looks like one that does not exist. */
import type { ToolsetName } from "../../common/settings.ts";
import type { ToolContext } from "../context.ts";
import { cancelJob, waitForJob } from "./calls.ts";
import { type Job, type JobAccess, type JobKind, parseJob } from "./kind.ts";
import type { JobRecord } from "./record.ts";
import { getJob, latestJob } from "./records.ts";

const CANCEL_WAIT_SECONDS = 2;

/** A toolset's kinds of job, and the name that the caller's go under. It has none where it has no credential. */
export interface Ownership {
  toolset: ToolsetName;
  kinds: JobKind[];
  owner?: string;
}

export interface FoundJob {
  kind: JobKind;
  job: Job<unknown>;
  access: JobAccess;
}

async function newestJob({ app }: ToolContext, owners: Ownership[]): Promise<JobRecord | undefined> {
  const names = new Set(owners.flatMap(({ owner }) => owner || []));
  const jobs = await Promise.all([...names].map((owner) => latestJob(app.db, owner)));
  return jobs.filter((job) => job !== undefined).sort((a, b) => b.createdAt - a.createdAt)[0];
}

/** The caller's job with this id, or with none its newest. `record` is there for a job that it may not see too. */
export async function findJob(
  context: ToolContext,
  owners: Ownership[],
  id: string | undefined,
): Promise<{ found?: FoundJob; record?: JobRecord }> {
  const record = await (id ? getJob(context.app.db, id.trim().toLowerCase()) : newestJob(context, owners));
  for (const { kinds, owner } of owners) {
    const kind = kinds.find(({ name }) => name === record?.kind);
    if (!record || !kind || !owner) continue;
    const job = parseJob(kind, record);
    const access = kind.access ? await kind.access(job, context) : job.owner === owner && { drive: true };
    if (access) return { found: { kind, job, access }, record };
  }
  return { record };
}

/** Waits for a job. `undefined` if the caller may not see what it has become. */
export async function waitForFound(
  context: ToolContext,
  { kind, job, access }: FoundJob,
  seconds: number,
): Promise<Job<unknown> | undefined> {
  const seen = await waitForJob(context, kind, job, { seconds, access });
  // Access was judged before the wait, and the job may have gained a result since.
  const mayRead = access.drive || seen.state === job.state || await kind.access?.(seen, context);
  return mayRead ? seen : undefined;
}

/** Cancels a job, and waits just long enough to tell whether it has stopped. Being able to read it is not enough. */
export async function cancelAndWait(
  context: ToolContext,
  { kind, job, access }: FoundJob,
): Promise<Job<unknown> | undefined> {
  if (!access.drive) return undefined;
  const cancelled = await cancelJob(context.app, kind, job.id);
  return await waitForJob(context, kind, cancelled, { seconds: CANCEL_WAIT_SECONDS, access });
}
