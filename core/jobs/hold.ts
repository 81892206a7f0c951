/** After a restore, the server that was backed up may have sent a queued job since. So its owner decides. */
import type { Database } from "../../store/database.ts";
import { changeJob, type JobEdit, scanActiveJobs } from "./records.ts";

export const HELD = "Held since the server was restored from a backup, until its owner releases it";

/** Returns how many jobs `edit` changed. */
async function changeActiveJobs(
  db: Database,
  edit: (job: Parameters<JobEdit>[0]) => boolean,
): Promise<number> {
  let count = 0;
  for await (const { id } of scanActiveJobs(db)) {
    let isChanged = false;
    await changeJob(db, id, (job) => isChanged = edit(job));
    if (isChanged) count++;
  }
  return count;
}

/** Work that was already sent is still followed, and whatever it would send next is held too. */
export function holdUnsentJobs(db: Database): Promise<number> {
  return changeActiveJobs(db, (job) => {
    Object.assign(job, { held: true, lease: undefined });
    if (!job.plan) Object.assign(job, { suspendedFor: "release", progress: HELD });
    return true;
  });
}

export function releaseHeldJobs(db: Database): Promise<number> {
  return changeActiveJobs(db, (job) => {
    if (!job.held) return false;
    Object.assign(job, { held: undefined, suspendedFor: undefined, progress: undefined });
    return true;
  });
}
