/** What an item's fate means for the assets that it makes or adds to. */
import type { Asset } from "../library/asset.ts";
import { roundAmount, sumMoney } from "../spending/amounts.ts";
import { assetIdsOf, isUnfinished, type Item } from "./item.ts";
import type { JobRecord } from "./record.ts";

const FAILURES_KEPT = 40;

function reflectOnCreated(asset: Asset, job: JobRecord, item: Item, upstreamId: string | undefined): void {
  if (upstreamId && item.request && job.plan && asset.id === item.assetId) {
    asset.upstream = { provider: job.plan.provider, keyId: item.request.keyId, id: upstreamId };
  }
  if (asset.status !== "processing" && asset.status !== "unknown") return;
  if (item.state === "waiting") asset.upstream = undefined;
  const isLost = item.state === "failed" || item.state === "unknown";
  asset.status = item.state === "unknown" ? "unknown" : isUnfinished(item) ? "processing" : "failed";
  asset.error = isLost
    ? item.error?.message
    : isUnfinished(item)
    ? undefined
    : "The reply did not include it.";
}

function reflectOnAddition(asset: Asset, { id: jobId, what }: JobRecord, item: Item): void {
  const { name, state, error, request } = item;
  const others = asset.failures.filter((failure) =>
    failure.what !== what || (failure.item && failure.item !== name)
  );
  const hasFailed = (state === "failed" || state === "unknown") && error !== undefined;
  const doubt = state === "unknown" && { mayExist: true, sentAt: request?.sentAt };
  const failure = hasFailed ? [{ what, item: name, reason: error.message, jobId, ...doubt }] : [];
  asset.failures = [...others, ...failure].slice(-FAILURES_KEPT);
}

/** `job` and `item` are as they stand after the change. `upstreamId` is that of an asset just accepted. */
export function reflectItem(asset: Asset, job: JobRecord, item: Item, upstreamId?: string): void {
  const isOpen = job.items.some((other) => isUnfinished(other) && assetIdsOf(other).includes(asset.id));
  if (isOpen !== asset.openJobs.includes(job.id)) {
    asset.openJobs = isOpen ? [...asset.openJobs, job.id] : asset.openJobs.filter((id) => id !== job.id);
  }
  if (asset.jobId === job.id) reflectOnCreated(asset, job, item, upstreamId);
  else reflectOnAddition(asset, job, item);
}

/** For the one write in which the item becomes made. */
export function addCost(asset: Asset, { bill }: Item): void {
  if (!bill) return;
  const count = roundAmount((asset.cost?.count ?? 0) + bill.count);
  asset.cost = { count, money: sumMoney([asset.cost?.money, bill.money]) };
}
