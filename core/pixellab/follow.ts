/** Following a background job to its end, which is the same for every kind of PixelLab work. */
import type { BackgroundJob, Usage } from "../../clients/pixellab/background_job.ts";
import { oneLine, unbilledFailure } from "../../clients/pixellab/refusals.ts";
import { HOUR } from "../../common/clock.ts";
import { Failure, Refusal, UnknownOutcome } from "../../common/errors.ts";
import type { Bill, Item } from "../jobs/item.ts";
import type { Batch, Outcome, Yield } from "../jobs/operation.ts";
import { pixelLab } from "./upstream.ts";

/** With no job to read, a failure may never show. Work has taken 30 minutes under load. */
const UNSEEN_WORK_MS = HOUR;

/**
 * Gives what the job made, a `Failure` if it is sure that there is nothing, or `undefined` if the result does not
 * show yet. `job` is absent when PixelLab named none or has dropped it, and then says nothing about the work.
 */
export type Collect = (job: BackgroundJob | undefined) => Promise<Yield[] | Failure | undefined>;

export interface JobReceipt {
  jobId?: string;
  /** The price, where the receipt states one and there is no job to read the bill from. */
  generations?: number;
}

/** Work that was paid from credits may be billed in dollars alone, and then counts at its price. */
export function billOf(usage: Usage | undefined, { price }: Item): Bill | undefined {
  if (!usage) return undefined;
  const money = usage.usd === undefined ? undefined : { amount: usage.usd, currency: "USD" };
  return { count: usage.generations ?? price.max, money };
}

function failedOutcome({ reason = "it gave no reason." }: BackgroundJob, bill: Bill | undefined): Outcome {
  if (!bill?.count) return { state: "failed", failure: unbilledFailure(reason) };
  const message = `PixelLab could not draw it, and billed it all the same: ${oneLine(reason)}`;
  return { state: "failed", failure: new Failure("upstream_error", message), bill };
}

/** A getter answers 410 for work that has failed for good. Any other error is a failure to look. */
function failureIfGone(error: unknown): Failure {
  if (!(error instanceof Failure) || error.status !== 410) throw error;
  return new Failure("upstream_error", `PixelLab could not draw it: ${oneLine(error.message)}`);
}

/** One look at the work behind `item.receipt`. It cancels work that is no longer wanted and has not begun. */
export async function followJob(
  { app, job: { cancelled }, key }: Batch<unknown>,
  item: Item,
  { jobId, generations }: JobReceipt,
  collect: Collect,
): Promise<Outcome> {
  const client = pixelLab(app);
  let job = jobId ? await client.job(key.secret, jobId) : undefined;
  if (jobId && cancelled && job?.state === "waiting" && await client.cancelJob(key.secret, jobId)) {
    // It may have begun in between, and only the job shows whether it did.
    job = await client.job(key.secret, jobId);
    if (job?.state === "failed" && !job.usage?.generations && !job.usage?.usd) {
      return {
        state: "failed",
        failure: new Refusal("cancelled", "It was cancelled before PixelLab began it."),
      };
    }
  }
  const bill = billOf(job?.usage, item);
  if (job?.state === "failed") return failedOutcome(job, bill);

  const result = !job || job.state === "completed" ? await collect(job).catch(failureIfGone) : undefined;
  if (result instanceof Failure) return { state: "failed", failure: result, bill };
  if (result) {
    return {
      state: "made",
      yields: result,
      bill: bill ?? (generations ? { count: generations } : item.bill),
    };
  }
  if (!job && item.request && app.clock.now() - item.request.sentAt > UNSEEN_WORK_MS) {
    const message = "PixelLab took the work on, but has shown no result in an hour.";
    return { state: "unknown", failure: new UnknownOutcome(message) };
  }
  return { state: "accepted", receipt: item.receipt, percent: job?.percent, bill };
}
