/** Finding out, by free calls, what became of work that has been sent. */
import { HOUR, SECOND, sleep } from "../../common/clock.ts";
import { Failure, StorageFailure, UnknownOutcome, Unreachable } from "../../common/errors.ts";
import { backoff } from "../../common/retry.ts";
import { asFailure } from "../failures.ts";
import { noteFault } from "../keys/outage.ts";
import { rivalsOf } from "./bookkeeping.ts";
import type { Execution, SentRequest } from "./execution.ts";
import { type Item, LOST_REPLY } from "./item.ts";
import type { Batch, Outcome } from "./operation.ts";

/** Upstreams forget a job after about this long. */
const LONGEST_FOLLOW_MS = 8 * HOUR;
/** How long a lost request is looked for while the upstream cannot be asked. */
const LONGEST_SEARCH_MS = HOUR;
/** What a lost request made may take a moment to show. */
const EMPTY_LOOKS = 3;
/** Progress is stored in steps of this many percent, since each is a write. */
const PERCENT_STEP = 10;

/** What `look` finds, or its failure. One on the upstream's side holds up the queue, before a paid request meets it. */
async function lookUpstream<Input, T>(
  execution: Execution<Input>,
  items: Item[],
  { keyId }: SentRequest,
  look: (batch: Batch<Input>) => Promise<T>,
): Promise<T | Failure> {
  const { app, pool, plan } = execution;
  try {
    return await look({ app, job: execution.job, items, key: await pool.keyOfWork(keyId) });
  } catch (error) {
    if (error instanceof StorageFailure) throw error;
    const failure = asFailure(app, error);
    if (failure instanceof Unreachable || (failure.status ?? 0) >= 500) {
      await noteFault(app.db, plan.provider, { cause: failure.message });
    }
    return failure;
  }
}

function isWorthRecording(item: Item, outcome: Outcome): boolean {
  if (outcome.state !== "accepted") return true;
  return JSON.stringify([outcome.receipt, outcome.bill ?? item.bill]) !==
      JSON.stringify([item.receipt, item.bill]) ||
    (outcome.percent ?? 0) - (item.percent ?? 0) >= PERCENT_STEP;
}

/** Polls an accepted item until it has ended. This is its only follower, however many callers wait. */
export async function follow<Input>(execution: Execution<Input>, name: string): Promise<void> {
  const { app, run, operation, pollMs } = execution;
  let faults = 0;
  // Work that an earlier run left behind may have ended long ago.
  let isDue = app.clock.now() - (execution.items([name])[0]?.request?.sentAt ?? Infinity) > pollMs;
  while (true) {
    // A cancellation cuts the pause short, as work that still waits upstream is free only until it starts.
    const signal = execution.sendingEnds.aborted ? run.signal : execution.sendingEnds;
    const pauseMs = faults < 3 ? pollMs : backoff(faults, { baseMs: pollMs / 2, maxMs: 6 * pollMs });
    if (!isDue) await sleep(app.clock, pauseMs, signal);
    isDue = false;
    await execution.refresh();
    const [item] = execution.items([name]);
    if (run.signal.aborted || item?.state !== "accepted" || !item.request) return;
    const seen = await lookUpstream(
      execution,
      [item],
      item.request,
      async (batch) => await operation.follow?.(batch, item),
    );
    const isOverdue = app.clock.now() - item.request.sentAt > LONGEST_FOLLOW_MS;
    faults = seen instanceof Failure ? faults + 1 : 0;
    const outcome = seen instanceof Failure ? undefined : seen;
    if (isOverdue && (!outcome || outcome.state === "accepted")) {
      const reason = seen instanceof Failure ? seen.message : "It was still being drawn.";
      const failure = new UnknownOutcome(`It was accepted, but did not end within 8 hours. ${reason}`);
      return await execution.record(name, item.request, { state: "unknown", failure }, ["accepted"]);
    }
    if (outcome && isWorthRecording(item, outcome)) {
      await execution.record(name, item.request, outcome, ["accepted"]);
    }
    if (outcome && outcome.state !== "accepted") return;
  }
}

/** Looks for what a lost request made. Whatever is not found is `unknown`, and is never sent again. */
export async function recover<Input>(execution: Execution<Input>, names: string[]): Promise<void> {
  const { app, run, operation: { reconcile }, pollMs } = execution;
  const lost = (): Item[] =>
    execution.items(names).filter(({ state }) => state === "sent" || state === "unknown");
  const [first] = lost();
  if (!first?.request) return;
  const { request } = first;
  const giveUpAt = app.clock.now() + LONGEST_SEARCH_MS;
  const isRecheck = first.state === "unknown";
  for (let [looks, faults] = [0, 0]; reconcile && lost().length > 0;) {
    const rivals = (): ReturnType<typeof rivalsOf> => rivalsOf(app.db, run.record, request.keyId);
    const found = await lookUpstream(execution, lost(), request, (batch) => reconcile(batch, rivals));
    const outcomes = found instanceof Failure ? [] : Object.entries(found);
    await Promise.all(
      outcomes.map(([name, outcome]) => execution.record(name, request, outcome, ["sent", "unknown"])),
    );
    const hasLooked = !(found instanceof Failure && found.retryable);
    if (
      isRecheck || (hasLooked && ++looks >= EMPTY_LOOKS) || app.clock.now() > giveUpAt || lost().length === 0
    ) break;
    const pauseMs = hasLooked
      ? Math.min(pollMs, SECOND) * looks
      : backoff(++faults, { baseMs: pollMs, maxMs: 6 * pollMs });
    await sleep(app.clock, pauseMs, run.signal);
    if (run.signal.aborted) return;
  }
  const failure = new UnknownOutcome(execution.losses.get(request.id)?.message ?? LOST_REPLY);
  await Promise.all(
    lost().map(({ name }) => execution.record(name, request, { state: "unknown", failure }, ["sent"])),
  );
}
