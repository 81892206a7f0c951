/** Sending one paid request: wait for its sources and a key, mark it, send it once, and record the reply. */
import { SECOND, sleep } from "../../common/clock.ts";
import {
  Failure,
  invalidArgument,
  Refusal,
  StorageFailure,
  UnknownOutcome,
  Unreachable,
} from "../../common/errors.ts";
import { backoff } from "../../common/retry.ts";
import { randomToken } from "../../common/secrets.ts";
import type { Transaction } from "../../store/database.ts";
import { coversProvider, getAccessKey, isActiveKey } from "../accounts/access_keys.ts";
import { asFailure } from "../failures.ts";
import { endOutage, noteFault } from "../keys/outage.ts";
import type { Permit } from "../keys/queue.ts";
import type { Asset } from "../library/asset.ts";
import { pendingAssetIds, withInputs } from "../library/inputs.ts";
import { assetNotFound, watchAsset } from "../library/records.ts";
import { checkLimit } from "../spending/limits.ts";
import type { Execution, SentRequest } from "./execution.ts";
import { type Item, totalPrice } from "./item.ts";
import type { Outcome, PaidRequest } from "./operation.ts";
import { conclude } from "./outcomes.ts";
import { persist } from "./persist.ts";
import type { JobRecord } from "./record.ts";
import { recordOutcome, settleItems } from "./recording.ts";

/** How often an asset that another process is making is read. */
const SOURCE_POLL_MS = SECOND;
const MAX_BUILD_FAULTS = 30;

/** Tells the job's waiters why it is not being sent, so that its caller is answered. */
function announce<Input>({ app, run }: Execution<Input>, reason: string): void {
  app.background("job_queued", () =>
    run.changeIfHeld((job) => {
      if (job.progress === reason || !job.items.some(({ state }) => state === "waiting")) {
        return false;
      }
      job.progress = reason;
      conclude(job);
    }));
}

/** The asset once it is finished, or nothing if the wait was ended. */
async function finishedAsset<Input>(execution: Execution<Input>, id: string): Promise<Asset | undefined> {
  const options = { pollMs: () => SOURCE_POLL_MS, signal: execution.sendingEnds };
  let isAnnounced = false;
  for await (const asset of watchAsset(execution.app.db, id, options)) {
    if (!asset) throw assetNotFound(id);
    if (asset.status === "failed" || asset.status === "unknown") {
      const fate = asset.status === "failed" ? "failed" : "may never have been made";
      const message = `The ${asset.kind} ${id} ${fate} (${
        asset.error ?? "no reason given"
      }). Create it again first.`;
      throw new Failure("resource_failed", message);
    }
    const isBeingMade = asset.status === "processing" && asset.openJobs.includes(asset.jobId ?? "");
    const isGrowing = execution.plan.computed?.after.some((jobId) => asset.openJobs.includes(jobId));
    if (!isBeingMade && !isGrowing) return asset;
    if (!isAnnounced) announce(execution, `Waiting for the ${asset.kind} to be ready`);
    isAnnounced = true;
  }
}

function keyOfSources(sources: Asset[], planned: string | undefined): string | undefined {
  const [keyId, other] = new Set(
    [planned, ...sources.map(({ upstream }) => upstream?.keyId)].filter(Boolean),
  );
  if (!other) return keyId;
  throw invalidArgument(
    "These assets are on different accounts, so one call cannot name them all by id. Give one of them as an image.",
  );
}

async function checkAccess(tx: Transaction, job: JobRecord, items: Item[], now: number): Promise<void> {
  if (!job.accessKeyId || !job.plan) return;
  const key = await getAccessKey(tx, job.accessKeyId);
  if (!key || !isActiveKey(key, now)) {
    throw new Failure("access_revoked", "The access key that started this job was revoked or has expired.");
  }
  if (!coversProvider(key, job.plan.provider)) {
    throw new Failure("access_revoked", "The access key that started this job no longer covers its toolset.");
  }
  await checkLimit(
    tx,
    key,
    { provider: job.plan.provider, amount: totalPrice(items).max, isReserved: true },
    now,
  );
}

function mark<Input>(
  { app, run }: Execution<Input>,
  permit: Permit,
  names: string[],
  request: SentRequest,
  note: unknown,
): Promise<boolean> {
  const isMarkedIn = ({ items }: JobRecord): boolean => items.some((item) => item.request?.id === request.id);
  return run.markSent(isMarkedIn, async (job, tx) => {
    const items = job.items.filter(({ name }) => names.includes(name));
    if (items.some(({ state }) => state !== "waiting")) return false;
    const [isValid] = await Promise.all([permit.isValid(tx), checkAccess(tx, job, items, request.sentAt)]);
    if (!isValid) return false;
    const earlier = structuredClone(job.items);
    for (const item of items) Object.assign(item, { state: "sent", request, note, error: undefined });
    job.progress = undefined;
    await settleItems(tx, job, earlier, app.clock.now());
  });
}

/** Makes the one attempt. True if the upstream answered it. */
async function transmit<Input>(
  execution: Execution<Input>,
  permit: Permit,
  { names, request, paid }: { names: string[]; request: SentRequest; paid: PaidRequest },
  release: (name: string) => void,
): Promise<boolean> {
  const { app, plan: { provider } } = execution;
  const unreported = new Set(names);
  const records: Promise<unknown>[] = [];
  const report = (name: string, outcome: Outcome): void => {
    if (!unreported.delete(name)) return;
    const recorded = execution.record(name, request, outcome, ["sent", "unknown"]);
    records.push(recorded.catch((error: unknown) => asFailure(app, error)).finally(() => release(name)));
  };
  const failure = await Promise.try(() => paid.send(report)).then(
    () => undefined,
    (error: unknown) => asFailure(app, error),
  );
  const isLost = failure !== undefined && !(failure instanceof Refusal) && unreported.size === names.length;
  const isFault = isLost || failure instanceof Unreachable;
  // Written before the items go back in the queue, and before the next request may leave.
  if (isFault) {
    await persist(
      app.clock,
      () => noteFault(app.db, provider, { cause: failure.message, lostTrial: isLost && permit.isTrial }),
    );
  } else if (permit.isTrial) records.push(persist(app.clock, () => endOutage(app.db, provider)));
  if (failure instanceof Refusal) {
    if (!isFault) execution.widest = Math.ceil(names.length / 2);
    for (const name of [...unreported]) report(name, { state: "failed", failure });
  }
  if (unreported.size > 0) {
    const cause = failure ??
      new UnknownOutcome("The reply left this out, so it may or may not have been made.");
    execution.losses.set(request.id, cause);
  }
  await Promise.all(records);
  return !isFault;
}

/** Work that needs no upstream is safe to repeat, so it takes no key and no mark. */
function compute<Input>(execution: Execution<Input>, items: Item[], sources: Asset[]): Promise<void> {
  const { app, run, plan, operation, job } = execution;
  return withInputs(app, run.record, plan.images, async (images) => {
    for (const item of items) {
      const yields = await operation.compute?.({ app, job, sources, images }, item);
      const outcome = { state: "made", bill: { count: 0 }, yields } as const;
      await recordOutcome(run, item.name, outcome, ({ state }) => state === "waiting");
    }
  });
}

async function sendOnce<Input>(
  execution: Execution<Input>,
  names: string[],
  release: (name: string) => void,
): Promise<void> {
  const { app, run, plan, operation, sendingEnds } = execution;
  const waiting = execution.items(names);
  const retries = Math.max(...waiting.map(({ retries }) => retries));
  if (retries > 0) await sleep(app.clock, backoff(retries, { baseMs: execution.pollMs }), sendingEnds);
  const assets = await Promise.all(
    [...plan.sources, ...pendingAssetIds(plan.images)].map((id) => finishedAsset(execution, id)),
  );
  const sources = assets.slice(0, plan.sources.length).filter((asset) => asset !== undefined);
  if (sendingEnds.aborted) return;
  if (plan.computed) return await compute(execution, waiting, sources);
  const id = randomToken(9);
  const permit = await execution.queue.take({
    id,
    keyId: keyOfSources(sources, plan.keyId),
    preferredKeyId: plan.preferredKeyId,
    slots: plan.free ? 0 : plan.batching === "fit" ? Math.min(names.length, execution.widest) : 1,
    cost: totalPrice(waiting).max,
    signature: plan.signature,
    refusals: execution.refusals,
    isAcknowledged: run.record.state === "queued" || retries > 0 || execution.hasWaited,
    workspace: run.record.owner,
    priority: plan.priority ?? 0,
    askedAt: run.record.createdAt,
    signal: sendingEnds,
    onWait(reason) {
      execution.hasWaited = true;
      announce(execution, reason);
    },
  });
  if (!permit) return;
  let isAnswered = false;
  try {
    const chosen = plan.batching === "fit" ? names.slice(0, permit.slots) : names;
    isAnswered = await withInputs(app, run.record, plan.images, async (images) => {
      const batch = {
        app,
        job: execution.job,
        items: execution.items(chosen),
        key: permit.key,
        sources,
        images,
      };
      const paid = await operation.request(batch);
      const request = { id, keyId: permit.key.id, sentAt: app.clock.now() };
      const isMarked = await mark(execution, permit, chosen, request, paid.note);
      permit.marked();
      return isMarked && await transmit(execution, permit, { names: chosen, request, paid }, release);
    });
  } finally {
    permit.finished(isAnswered);
  }
}

/** Sends one request for some or all of these waiting items, or fails them if none ever can be. */
export async function send<Input>(
  execution: Execution<Input>,
  names: string[],
  release: (name: string) => void,
): Promise<void> {
  try {
    await sendOnce(execution, names, release);
  } catch (error) {
    if (error instanceof StorageFailure) throw error;
    const failure = asFailure(execution.app, error);
    // A free call that the request needed met a passing fault, and a queued job's caller is not there to ask again.
    if (failure.retryable && ++execution.buildFaults < MAX_BUILD_FAULTS) {
      announce(execution, `Waiting to try again: ${failure.message}`);
      const pauseMs = backoff(execution.buildFaults, { baseMs: execution.pollMs });
      return await sleep(execution.app.clock, pauseMs, execution.sendingEnds);
    }
    await execution.failUnsent(names, failure);
  }
}
