/** An access key's spending against its limits. Unsent work is reserved, and sent work counts on its day. */
import { z } from "zod";
import { DAY, isoTime, nextUtcMidnight, nextUtcMonth, utcDay, utcMonth } from "../../common/clock.ts";
import { Refusal } from "../../common/errors.ts";
import type { Key, Reader, Transaction } from "../../store/database.ts";
import type { AccessKey } from "../accounts/access_keys.ts";
import { type ProviderName, SPENDING_UNITS } from "../keys/providers.ts";
import { roundAmount, sumOf } from "./amounts.ts";

/** Covers this calendar month and the last. */
export const DAYS_KEPT_MS = 62 * DAY;

export const spending = z.object({
  /** The upper estimate of work that has not been sent. */
  reserved: z.number(),
  /** By UTC day: bills, and the upper estimate of sent work whose bill is not known. */
  days: z.record(z.string(), z.number()),
});

export type Spending = z.infer<typeof spending>;

export function spendingKey(accessKeyId: string, provider: ProviderName): Key {
  return ["spending", accessKeyId, provider];
}

export async function getSpending(
  reader: Reader,
  accessKeyId: string,
  provider: ProviderName,
): Promise<Spending> {
  return await reader.get(spendingKey(accessKeyId, provider), spending) ?? { reserved: 0, days: {} };
}

/** `span` is a UTC day or month, as `utcDay` and `utcMonth` write them. */
function spentIn({ days }: Spending, span: string): number {
  return sumOf(Object.entries(days), ([day, amount]) => day.startsWith(span) ? amount : 0);
}

/** What counts against a limit for the day or month that is under way. */
export function usedIn(spent: Spending, span: string): number {
  return roundAmount(spent.reserved + spentIn(spent, span));
}

export interface Limit {
  period: "daily" | "monthly";
  /** The day or month that is under way. */
  span: string;
  limit: number;
  resetsAt: number;
}

/** The monthly one is first: when both are used up, it is the one to wait for. */
function limitsOf(key: AccessKey, provider: ProviderName, now: number): Limit[] {
  const periods = [
    {
      period: "monthly",
      span: utcMonth(now),
      limit: key.monthlyLimits[provider],
      resetsAt: nextUtcMonth(now),
    },
    { period: "daily", span: utcDay(now), limit: key.dailyLimits[provider], resetsAt: nextUtcMidnight(now) },
  ] as const;
  return periods.flatMap(({ limit, ...period }) => limit === undefined ? [] : { ...period, limit });
}

/** A key's limits for a provider, each with what is left of it. The tighter is first. */
export async function limitsLeft(
  reader: Reader,
  key: AccessKey,
  provider: ProviderName,
  now: number,
): Promise<(Limit & { left: number })[]> {
  const limits = limitsOf(key, provider, now);
  if (limits.length === 0) return [];
  const spent = await getSpending(reader, key.id, provider);
  return limits
    .map((limit) => ({ ...limit, left: roundAmount(Math.max(0, limit.limit - usedIn(spent, limit.span))) }))
    .sort((a, b) => a.left - b.left);
}

export interface Expense {
  provider: ProviderName;
  amount: number;
  /** It is being sent, and so has its reservation already. */
  isReserved: boolean;
}

/** Refuses an expense that does not fit the key's limits. */
export async function checkLimit(
  reader: Reader,
  key: AccessKey,
  expense: Expense,
  now: number,
): Promise<void> {
  const { provider, amount, isReserved } = expense;
  const limits = limitsOf(key, provider, now);
  if (limits.length === 0 || amount === 0) return;
  const spent = await getSpending(reader, key.id, provider);
  const leftOf = ({ limit, span }: Limit): number =>
    roundAmount(limit - (isReserved ? spentIn : usedIn)(spent, span));
  const exceeded = limits.find(({ limit }) => amount > limit) ??
    limits.find((limit) => amount > leftOf(limit));
  if (!exceeded) return;
  const { period, limit, resetsAt } = exceeded;
  const next = amount > limit
    ? "Waiting will not help: ask for less, or ask the server's owner for a higher limit."
    : `The limit resets at ${isoTime(resetsAt)}.`;
  throw new Refusal(
    `${period}_limit_reached`,
    `This call needs up to ${amount} ${SPENDING_UNITS[provider]}, and this access key has ` +
      `${Math.max(0, leftOf(exceeded))} of its ${period} ${limit} left. ${next}`,
  );
}

/** Replaces what one job counted for. Keys with no limit are counted too, since they may be given one. */
export async function replaceSpending(
  tx: Transaction,
  { accessKeyId, provider }: { accessKeyId: string; provider: ProviderName },
  [before, after]: [Spending, Spending],
  now: number,
): Promise<void> {
  const total = await getSpending(tx, accessKeyId, provider);
  const replaced = (sum = 0, old = 0, current = 0): number => Math.max(0, roundAmount(sum - old + current));
  const days = Object.keys({ ...total.days, ...after.days }).filter((day) =>
    day >= utcDay(now - DAYS_KEPT_MS)
  )
    .map((day) => [day, replaced(total.days[day], before.days[day], after.days[day])]);
  const reserved = replaced(total.reserved, before.reserved, after.reserved);
  tx.set(spendingKey(accessKeyId, provider), { reserved, days: Object.fromEntries(days) }, DAYS_KEPT_MS);
}
