/** An access key's spending against its limits. Unsent work is reserved, and sent work counts on its day. */
import { z } from "zod";
import { DAY, isoTime, nextUtcMidnight, utcDay } from "../../common/clock.ts";
import { Refusal } from "../../common/errors.ts";
import type { Key, Reader, Transaction } from "../../store/database.ts";
import type { AccessKey } from "../accounts/access_keys.ts";
import { type ProviderName, SPENDING_UNITS } from "../keys/providers.ts";
import { roundAmount } from "./amounts.ts";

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

/** What a key has spent today, or has set aside for work that is still to be sent. */
export async function usedToday(
  reader: Reader,
  accessKeyId: string,
  provider: ProviderName,
  now: number,
): Promise<number> {
  const { reserved, days } = await getSpending(reader, accessKeyId, provider);
  return roundAmount(reserved + (days[utcDay(now)] ?? 0));
}

/** `undefined` for a key with no limit for the provider. */
export async function limitLeft(
  reader: Reader,
  key: AccessKey,
  provider: ProviderName,
  now: number,
): Promise<{ limit: number; left: number; resetsAt: number } | undefined> {
  const limit = key.dailyLimits[provider];
  if (limit === undefined) return undefined;
  const left = roundAmount(Math.max(0, limit - await usedToday(reader, key.id, provider, now)));
  return { limit, left, resetsAt: nextUtcMidnight(now) };
}

export interface Expense {
  provider: ProviderName;
  amount: number;
  /** It is being sent, and so has its reservation already. */
  isReserved: boolean;
}

/** Refuses an expense that does not fit the key's limit. */
export async function checkLimit(
  reader: Reader,
  key: AccessKey,
  expense: Expense,
  now: number,
): Promise<void> {
  const { provider, amount, isReserved } = expense;
  const limit = key.dailyLimits[provider];
  if (limit === undefined || amount === 0) return;
  const { reserved, days } = await getSpending(reader, key.id, provider);
  const left = roundAmount(limit - (days[utcDay(now)] ?? 0) - (isReserved ? 0 : reserved));
  if (amount <= left) return;
  const next = amount > limit
    ? "Waiting will not help: ask for less, or ask the server's owner for a higher limit."
    : `The limit resets at ${isoTime(nextUtcMidnight(now))}.`;
  throw new Refusal(
    "daily_limit_reached",
    `This call needs up to ${amount} ${SPENDING_UNITS[provider]}, and this access key has ` +
      `${Math.max(0, left)} of its daily ${limit} left. ${next}`,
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
