/** Sending one request of an order, or finding that it has to wait. */
import { type Asset, hasEnded } from "../../../clients/pixellab/asset.ts";
import type { Reply } from "../../../clients/pixellab/client.ts";
import { parseReceipt } from "../../../clients/pixellab/receipts.ts";
import { Refusal } from "../../../clients/pixellab/refusals.ts";
import type { Arguments } from "../../../clients/pixellab/vocabulary.ts";
import { HOUR, SECOND } from "../../../common/clock.ts";
import { Failure } from "../../../common/errors.ts";
import { isRecord, parseJson } from "../../../common/json.ts";
import { getBlob } from "../../../store/blobs.ts";
import { slotLimit } from "../../keys/choice.ts";
import type { Claim, KeyInUse } from "../../keys/pool.ts";
import { getProviderKey } from "../../keys/records.ts";
import { getResource } from "../resources.ts";
import { joinLine, type Place, type Ticket } from "../queue_entries.ts";
import type { App } from "../../app.ts";
import { jobExpired, type JobRun, type Sending, Suspended } from "../../jobs/run.ts";
import { reserving } from "../adoption.ts";
import { freeFinishedSlots, lookAt, notFound } from "../assets.ts";
import { lookAhead } from "../line.ts";
import { HOLD_MS, requestHold } from "../slots.ts";
import { onKey, pixelLab, pixelLabPool } from "../upstream.ts";
import {
  answeredParts,
  type Dispatch,
  jobCount,
  type Order,
  type Part,
  searchFor,
  stepName,
} from "./record.ts";
import { nextShare } from "./split.ts";

export const LONGEST_WAIT_MS = HOUR;
/** The first in line looks for itself. Those behind it are woken, and look only in case that fails. */
const LONGEST_PAUSE_MS = { first: 5 * SECOND, behind: 30 * SECOND };
const SHORTEST_PAUSE_MS = 250;
/** "Not ready" about a finished asset usually passes within moments. */
const MAX_NOT_READY = 12;
const TEXT_KEPT = { first: 12_000, later: 600 };

export function ticketOf({ id, record, data }: JobRun<Order>): Ticket {
  return { jobId: id, askedAt: record.createdAt, keyId: data.keyId, assetId: data.assetId };
}

async function wait(
  job: JobRun<Order>,
  waitsFor: Place["waitsFor"],
  { position = "first", atLeastMs = 0 }: { position?: "first" | "behind"; atLeastMs?: number } = {},
): Promise<never> {
  await joinLine(job.app.db, { ...ticketOf(job), waitsFor });
  const waited = job.app.clock.now() - job.record.createdAt;
  const pause = Math.max(SHORTEST_PAUSE_MS, atLeastMs, Math.min(waited / 4, LONGEST_PAUSE_MS[position]));
  const progress = waitsFor === "slots"
    ? "Waiting for a free slot"
    : `Waiting for the ${job.data.kind} to be ready`;
  throw new Suspended({ state: "queued", progress, wakeInMs: Math.min(pause, LONGEST_WAIT_MS - waited + 1) });
}

async function argumentsOf({ app, data: { args } }: JobRun<Order>): Promise<Arguments> {
  const parsed = parseJson(typeof args === "string" ? args : (await getBlob(app.db, args))?.toString() ?? "");
  if (!isRecord(parsed)) throw jobExpired();
  return parsed;
}

/** Waits until every source is finished. Gives the first as it is now, if it had to be looked at. */
async function readySources(job: JobRun<Order>, lookAnyway: boolean): Promise<Asset | undefined> {
  const seen: (Asset | undefined)[] = [];
  for (const id of job.data.sources) {
    const resource = await getResource(job.app.db, id);
    if (!resource) throw notFound(id);
    const isKnown = resource.status === "completed" && !lookAnyway;
    const asset = isKnown ? undefined : (await lookAt(job.app, resource)).asset;
    if (asset?.status === "failed") {
      const reason = asset.error ?? "no reason given";
      throw new Failure(
        "resource_failed",
        `The ${resource.kind} ${id} failed (${reason}). Create it again first.`,
      );
    }
    if (asset && !hasEnded(asset.status) && asset.status !== "unknown") await wait(job, "asset");
    seen.push(asset);
  }
  return seen[0];
}

async function slotsOf(app: App, keyId: string): Promise<number> {
  const pool = pixelLabPool(app);
  const stored = await getProviderKey(app.db, "pixellab", keyId);
  const key = stored?.probedAt === undefined ? await pool.refresh(keyId) : stored;
  return Math.max(1, key ? slotLimit(key, pool.provider.defaultSlots) : Infinity);
}

function isBusy(error: unknown): error is Failure {
  return error instanceof Failure && error.code === "provider_keys_busy";
}

/** Slots that only our own holds say are taken may have come free since anyone looked. */
async function onFreeKey<T>(app: App, claim: Claim, request: (key: KeyInUse) => Promise<T>): Promise<T> {
  const pool = pixelLabPool(app);
  try {
    return await pool.use(claim, request);
  } catch (error) {
    if (!isBusy(error) || error.retryAfterMs) throw error;
    const keys = (await pool.list()).filter(({ id }) =>
      id === (claim.keyId ?? id) && !claim.promised?.has(id)
    );
    await freeFinishedSlots(app, keys);
    if (error.cause) throw error;
    return await pool.use(claim, request);
  }
}

function readReply(text: string, args: Arguments, order: Order, sent: Dispatch, isFirst: boolean): Part {
  const { id, name, width, height, groupId, directions, cost, duplicate, started } = parseReceipt(text, args);
  return {
    ...sent,
    outcome: duplicate ? "already_exists" : order.inquiry && !started ? "quote" : "processing",
    ...order.assetId
      ? { groupId: groupId ?? sent.groupId, started: directions.length > 0 ? directions : undefined }
      : { id, name: name?.slice(0, 200), width, height },
    cost,
    text: text.slice(0, TEXT_KEPT[isFirst ? "first" : "later"]),
  };
}

async function sendNow(job: JobRun<Order>, sending: Sending): Promise<Part> {
  const { app, data: order } = job;
  const { keyId, assetId, inquiry } = order;
  const { behind, promised } = await lookAhead(app, ticketOf(job));
  if (behind && !inquiry) await wait(job, behind.waitsFor, { position: "behind" });

  const parts = answeredParts(job.record);
  const last = parts.at(-1);
  const wanted = last?.rest ?? order.directions;
  const limit = keyId && assetId && !inquiry ? order.usableSlots ?? await slotsOf(app, keyId) : Infinity;
  const isSplit = last !== undefined || wanted.length > limit;
  const asset = await readySources(job, isSplit && !last?.groupId);
  const share = nextShare(wanted, limit, last, asset) ?? await wait(job, "slots");

  const request = async (key: KeyInUse): Promise<Part> => {
    const args = await argumentsOf(job);
    if (isSplit) args.directions = share.directions;
    const groupId = typeof args.animation_group_id === "string" ? args.animation_group_id : share.groupId;
    if (groupId) args.animation_group_id = groupId;
    const sent = { ...share, groupId, keyId: key.id, sentAt: app.clock.now() };
    const send = (): Promise<Reply> =>
      sending(() => pixelLab(app).call(key.secret, job.record.tool, args, { paid: true }), sent);
    const { text } = await (assetId ? send() : reserving(app, searchFor(job, sent), send));
    return readReply(text, args, order, sent, !last);
  };
  if (inquiry && keyId) return await onKey(app, keyId, request);
  const slots = jobCount(order, share.directions);
  const holdId = requestHold(job.id, stepName(parts.length));
  return await onFreeKey(app, {
    holdId,
    holdMs: HOLD_MS,
    slots,
    cost: slots * order.price.max,
    keyId,
    promised,
  }, request);
}

/** A job that hangs at PixelLab keeps its slot, so after a while an animation makes do with the others. */
async function narrowIfStuck(job: JobRun<Order>, refusal: unknown): Promise<void> {
  const slots = refusal instanceof Refusal ? refusal.slots : undefined;
  const free = slots ? slots.limit - slots.used : 0;
  if (free < 1 || job.app.clock.now() - job.record.createdAt < HOLD_MS) return;
  await job.update((order) => void (order.usableSlots = free));
}

/** Sends the order's next request, or parks the job in line. */
export async function sendNext(job: JobRun<Order>, sending: Sending): Promise<Part> {
  const hasWaited = job.record.progress !== undefined || answeredParts(job.record).length > 0;
  try {
    return await sendNow(job, sending);
  } catch (error) {
    if (isBusy(error)) {
      await narrowIfStuck(job, error.cause);
      return await wait(job, "slots", { atLeastMs: error.retryAfterMs });
    }
    if (error instanceof Refusal && error.reason === "not_ready") {
      if (job.data.notReadyCount >= MAX_NOT_READY) throw error;
      await job.update((order) => void order.notReadyCount++);
      return await wait(job, "asset");
    }
    // A caller who was told "queued" is not there to try again after a passing fault.
    if (error instanceof Failure && error.retryable && hasWaited) return await wait(job, "slots");
    throw error;
  }
}
