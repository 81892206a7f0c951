/** How an outcome changes an item, and what a job's items make of the job. Pure rules. */
import { type Failure, Refusal } from "../../common/errors.ts";
import { isUnfinished, type Item } from "./item.ts";
import type { Outcome } from "./operation.ts";
import type { JobRecord } from "./record.ts";

const UNBILLED = { count: 0 };

/** Unbilled work that goes back in the queue. `counts` unless the key was at fault, and not the work. */
export interface Requeue {
  state: "waiting";
  failure: Failure;
  counts: boolean;
}

function errorOf({ code, message }: Failure): Item["error"] {
  return { code, message: message.slice(0, 1000).toWellFormed() };
}

export function applyOutcome(item: Item, outcome: Outcome | Requeue, now: number): void {
  const wasUnsent = item.state === "waiting";
  Object.assign(item, { state: outcome.state, error: undefined, percent: undefined, endedAt: undefined });
  switch (outcome.state) {
    case "waiting":
      item.error = errorOf(outcome.failure);
      Object.assign(item, { receipt: undefined, note: undefined, bill: undefined });
      if (outcome.counts) item.retries++;
      return;
    case "accepted":
      Object.assign(item, {
        receipt: outcome.receipt,
        percent: outcome.percent,
        bill: outcome.bill ?? item.bill,
      });
      return;
    case "made":
      Object.assign(item, { receipt: outcome.receipt ?? item.receipt, value: outcome.value, endedAt: now });
      item.bill = outcome.bill ?? item.bill;
      // With no file to copy, it can be used at once.
      if (!outcome.yields?.some(({ files }) => files?.length)) item.state = "done";
      return;
    case "failed":
      Object.assign(item, { error: errorOf(outcome.failure), endedAt: now });
      item.bill = wasUnsent || outcome.failure instanceof Refusal ? UNBILLED : outcome.bill ?? item.bill;
      return;
    case "unknown":
      Object.assign(item, { error: errorOf(outcome.failure), endedAt: now });
  }
}

/** Sets the job's state from its items. Anything made is `done`; `failed` promises that nothing was. */
export function conclude(job: JobRecord): void {
  const { items } = job;
  if (items.some(isUnfinished)) {
    if (job.state === "unknown") Object.assign(job, { state: "running", error: undefined });
    const isWaiting = items.every((item) => !isUnfinished(item) || item.state === "waiting");
    if (job.state !== "done") job.state = isWaiting && job.progress !== undefined ? "queued" : "running";
    return;
  }
  const find = (wanted: Item["state"]): Item | undefined => items.find(({ state }) => state === wanted);
  const decisive = find("done") ?? find("unknown") ??
    items.find(({ error }) => error?.code !== "cancelled") ??
    items[0];
  job.state = decisive?.state === "done" ? "done" : decisive?.state === "unknown" ? "unknown" : "failed";
  Object.assign(job, { error: decisive?.error, progress: undefined });
}
