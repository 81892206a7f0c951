/**
 * The ledger, the caller's limit and the keys' slots all follow from a job's items. So each change of items is
 * stored together with the difference that it makes to them, and they cannot drift apart.
 */
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { DAY, MINUTE, utcDay } from "../../common/clock.ts";
import type { Database, Transaction } from "../../store/database.ts";
import { editProviderKey, type Hold } from "../keys/records.ts";
import { roundAmount, sumMoney, sumOf } from "../spending/amounts.ts";
import { type LedgerRow, replaceLedgerRow } from "../spending/ledger.ts";
import { replaceSpending, type Spending } from "../spending/limits.ts";
import { countOf, isMade, isUpstream, type Item } from "./item.ts";
import type { Rival } from "./operation.ts";
import type { JobRecord, StoredPlan } from "./record.ts";
import { JOB_KEPT_MS } from "./records.ts";

/** Longer than work has been seen to take under load. After it, the upstream's own count of slots decides. */
const HOLD_MS = 45 * MINUTE;

const rival = z.object({ jobId: z.string(), workspace: z.string(), keyId: z.string(), sentAt: z.number() });

type Request = NonNullable<Item["request"]> & { items: Item[] };

function requestsOf(items: Item[]): Request[] {
  return Map.groupBy(items, ({ request }) => request?.id).values()
    .flatMap((items) => items[0]?.request ? [{ ...items[0].request, items }] : []).toArray();
}

function spendingOf(items: Item[]): Spending {
  const days: Spending["days"] = {};
  for (const request of requestsOf(items.filter(({ state }) => state !== "waiting"))) {
    const day = utcDay(request.sentAt);
    days[day] = roundAmount((days[day] ?? 0) + sumOf(request.items, countOf));
  }
  return { reserved: sumOf(items, ({ state, price }) => state === "waiting" ? price.max : 0), days };
}

function ledgerRowsOf(job: JobRecord, plan: StoredPlan, items: Item[]): Map<string, LedgerRow> {
  const ended = plan.free ? [] : items.filter(({ endedAt }) => endedAt !== undefined);
  return new Map(
    requestsOf(ended).map(({ id, keyId, sentAt, items }) => {
      const unread = items.filter(({ bill }) => !bill);
      const [count, atMost] = [
        sumOf(items, ({ bill }) => bill?.count),
        sumOf(unread, ({ price }) => price.max),
      ];
      const isBilled = count > 0 || items.some(isMade);
      return [id, {
        at: sentAt,
        jobId: job.id,
        step: id,
        tool: job.tool,
        workspace: job.owner,
        accessKeyId: job.accessKeyId,
        provider: plan.provider,
        providerKeyId: keyId,
        outcome: isBilled ? "billed" : unread.length > 0 ? "unknown" : "refused",
        count: isBilled ? count : atMost,
        perhapsMore: (isBilled && atMost) || undefined,
        tokens: sumOf(items, ({ bill }) => bill?.tokens) || undefined,
        cost: sumMoney(items.map(({ bill, price }) => (bill ?? price).money)),
        unknownCost: sumMoney(unread.map(({ price }) => price.money)),
        prompt: items[0]?.prompt ?? plan.prompt,
        durationMs: Math.max(0, ...items.map(({ endedAt = 0 }) => endedAt - sentAt)),
        errorCode: items.find(({ error }) => error)?.error?.code,
      }];
    }),
  );
}

/** What a job's items take up on one key, and have been billed on it. */
function useOfKey(plan: StoredPlan, items: Item[], keyId: string): { holds: Hold[]; billed: number } {
  const own = items.filter(({ request }) => request?.keyId === keyId);
  const holds = requestsOf(own.filter(isUpstream)).map(({ id, sentAt, items }) => ({
    id,
    slots: plan.free ? 0 : plan.batching === "all" ? 1 : items.length,
    cost: sumOf(items, ({ bill, price }) => bill ? 0 : price.max),
    until: sentAt + HOLD_MS,
    signature: items.some(({ state }) => state === "sent") ? plan.signature : undefined,
  }));
  const billed = sumOf(own, (item) => item.bill?.count ?? (item.endedAt === undefined ? 0 : item.price.max));
  return { holds, billed };
}

async function updateKey(
  tx: Transaction,
  plan: StoredPlan,
  id: string,
  [was, is]: [Item[], Item[]],
  now: number,
): Promise<void> {
  const [before, after] = [useOfKey(plan, was, id), useOfKey(plan, is, id)];
  if (isDeepStrictEqual(before, after)) return;
  await editProviderKey(tx, { provider: plan.provider, id, now }, (key) => {
    key.holds = [
      ...key.holds.filter((hold) => !before.holds.some(({ id }) => id === hold.id)),
      ...after.holds,
    ];
    if (after.holds.length > before.holds.length) {
      key.lastUsedAt = now;
      if (!key.balance) key.cooldown = undefined;
    }
    if (after.billed === before.billed) return;
    key.workEndedAt = now;
    if (key.balance) {
      key.balance.generations = Math.max(
        0,
        roundAmount(key.balance.generations - after.billed + before.billed),
      );
    }
  });
}

function updateRivals(tx: Transaction, job: JobRecord, signature: string, [was, is]: [Item[], Item[]]): void {
  const unanswered = (items: Item[]): Item["request"] =>
    items.find(({ state }) => state === "sent" || state === "unknown")?.request;
  const [before, after] = [unanswered(was), unanswered(is)];
  if (before?.id === after?.id) return;
  const key = ["unanswered", signature, job.id];
  if (!after) return tx.delete(key);
  tx.set(
    key,
    { jobId: job.id, workspace: job.owner, keyId: after.keyId, sentAt: after.sentAt },
    JOB_KEPT_MS + DAY,
  );
}

/** The other requests on a key that could have made what this job's lost request would have. */
export async function rivalsOf(db: Database, { id, plan }: JobRecord, keyId: string): Promise<Rival[]> {
  if (!plan?.signature) return [];
  const all = await Array.fromAsync(db.scan({ prefix: ["unanswered", plan.signature] }, rival));
  return all.filter((other) => other.jobId !== id && other.keyId === keyId);
}

/** Stores the difference between a job's earlier items and those that it has now. */
export async function keepBooks(
  tx: Transaction,
  job: JobRecord,
  earlier: Item[],
  now: number,
): Promise<void> {
  const { plan, items, accessKeyId } = job;
  if (!plan) return;
  const work: Promise<void>[] = [];
  const spent: [Spending, Spending] = [spendingOf(earlier), spendingOf(items)];
  if (accessKeyId && !plan.free && !isDeepStrictEqual(...spent)) {
    work.push(replaceSpending(tx, { accessKeyId, provider: plan.provider }, spent, now));
  }
  for (const keyId of new Set(requestsOf([...earlier, ...items]).map(({ keyId }) => keyId))) {
    work.push(updateKey(tx, plan, keyId, [earlier, items], now));
  }
  if (plan.signature) updateRivals(tx, job, plan.signature, [earlier, items]);
  const [was, is] = [ledgerRowsOf(job, plan, earlier), ledgerRowsOf(job, plan, items)];
  const updateLedger = async (): Promise<void> => {
    // One at a time, as they add to the same totals.
    for (const id of new Set([...was.keys(), ...is.keys()])) {
      if (!isDeepStrictEqual(was.get(id), is.get(id))) await replaceLedgerRow(tx, was.get(id), is.get(id));
    }
  };
  await Promise.all([...work, updateLedger()]);
}
