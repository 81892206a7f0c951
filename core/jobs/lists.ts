/** The lists of ids that lead to a job, so that a filter reads little more than its matches. */
import type { Key, Transaction } from "../../store/database.ts";
import { LOCAL_WORKSPACE } from "../accounts/workspaces.ts";
import { isMade } from "./item.ts";
import { isActive, isOpen, type JobRecord } from "./record.ts";

export const jobLists = {
  all: ["job_log"],
  caller: (caller: string): Key => ["job_list", `caller:${caller}`],
  /** For the states that a job ends in, and `partial`. */
  state: (state: string): Key => ["job_list", `state:${state}`],
};

/** An access key's id, `local` or `studio`. */
export function callerOf({ accessKeyId, owner }: JobRecord): string {
  return accessKeyId ?? (owner === LOCAL_WORKSPACE ? "local" : "studio");
}

/** A pack has no items, and only its own data says whether it made everything. */
function mayBePartial(job: JobRecord): boolean {
  return job.state === "done" && (job.plan ? !job.items.every(isMade) : callerOf(job) !== "studio");
}

function rowKeys(job: JobRecord | undefined): Map<string, Key> {
  if (!job) return new Map();
  const lists = [jobLists.all, jobLists.caller(callerOf(job))];
  if (!isOpen(job)) lists.push(jobLists.state(job.state));
  if (mayBePartial(job)) lists.push(jobLists.state("partial"));
  return new Map(lists.map((list) => [list.join(), [...list, job.createdAt, job.id]]));
}

/** A row expires with its job, so all are written again when the job starts or stops being active. */
export function relistJob(
  tx: Transaction,
  before: JobRecord | undefined,
  job: JobRecord,
  keepMs: number | undefined,
): void {
  const [was, is] = [rowKeys(before), rowKeys(job)];
  const hasSwitched = before && isActive(before) !== isActive(job);
  for (const [list, key] of was) if (!is.has(list)) tx.delete(key);
  for (const [list, key] of is) if (hasSwitched || !was.has(list)) tx.set(key, job.id, keepMs);
}
