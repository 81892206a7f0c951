import { z } from "zod";
import { DAY, isoTime, nextUtcMidnight, utcDay } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { AccessKey } from "../accounts/access_keys.ts";
import type { Reader, Transaction } from "../../store/database.ts";
import { type ProviderName, PROVIDERS, SPENDING_UNITS } from "../keys/providers.ts";

const KEPT_MS = 3 * DAY;

/** A job's share of its access key's daily limit. */
export const reservation = z.object({
  accessKeyId: z.string(),
  provider: z.enum(PROVIDERS),
  day: z.string(),
  amount: z.number(),
});

export type Reservation = z.infer<typeof reservation>;

function keyOf({ accessKeyId, provider, day }: Reservation): string[] {
  return ["allowance", accessKeyId, provider, day];
}

/** What a limited key has spent today, or has set aside for running jobs. */
export async function usedToday(
  reader: Reader,
  accessKeyId: string,
  provider: ProviderName,
  now: number,
): Promise<number> {
  return await reader.get(keyOf({ accessKeyId, provider, day: utcDay(now), amount: 0 }), z.number()) ?? 0;
}

/** Takes `amount` from today's limit or refuses. A key with no limit for the provider reserves nothing. */
export async function reserve(
  tx: Transaction,
  key: AccessKey,
  { provider, amount }: { provider: ProviderName; amount: number },
  now: number,
): Promise<Reservation | undefined> {
  const limit = key.dailyLimits[provider];
  if (limit === undefined) return undefined;
  const held = { accessKeyId: key.id, provider, day: utcDay(now), amount };
  const used = await usedToday(tx, key.id, provider, now);
  if (used + amount > limit) {
    throw new Failure(
      "daily_limit_reached",
      `This call needs up to ${amount} ${SPENDING_UNITS[provider]}, and this access key has ` +
        `${Math.max(0, limit - used)} of its daily ${limit} left. The limit resets at ${
          isoTime(nextUtcMidnight(now))
        }.`,
    );
  }
  tx.set(keyOf(held), used + amount, KEPT_MS);
  return held;
}

/** Changes what a job counts for, once its real cost is known. */
export async function settle(tx: Transaction, held: Reservation, amount: number): Promise<Reservation> {
  if (amount === held.amount) return held;
  const used = await tx.get(keyOf(held), z.number()) ?? 0;
  tx.set(keyOf(held), Math.max(0, used - held.amount + amount), KEPT_MS);
  return { ...held, amount };
}
