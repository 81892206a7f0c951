/**
 * Totals and limits carry over as they stand. The exception is a job that is taken over: its books follow from its
 * items from then on, so whatever the older release counted for it, or counts later, is taken out again.
 */
import { z } from "zod";
import { DAY, utcDay } from "../../common/clock.ts";
import type { Transaction } from "../../store/database.ts";
import { format1Key } from "../../store/format.ts";
import { type Converter, NOT_YET } from "../../store/migration/converter.ts";
import { copy, copyCount, isTakenOver } from "../../store/migration/defaults.ts";
import { timeLeft } from "../../store/migration/format_1.ts";
import { PROVIDERS } from "../keys/providers.ts";
import { roundAmount } from "../spending/amounts.ts";
import { ledgerRow, replaceLedgerRow, usage } from "../spending/ledger.ts";
import { DAYS_KEPT_MS, getSpending, spendingKey } from "../spending/limits.ts";
import * as released from "./released.ts";

/** The older release kept a day's count this long. */
const COUNT_KEPT_MS = 3 * DAY;

const allowanceKey = z.tuple([z.string(), z.string(), z.enum(PROVIDERS), z.string()]);
const count = z.number().default(0);

type Share = NonNullable<released.ReleasedJob["reservation"]>;

/** It may go below zero for a moment, when a job is converted before the count that includes it. */
async function addToDay(tx: Transaction, { accessKeyId, provider, day, amount }: Share): Promise<void> {
  if (amount === 0) return;
  const total = await getSpending(tx, accessKeyId, provider);
  total.days[day] = roundAmount((total.days[day] ?? 0) + amount);
  tx.set(spendingKey(accessKeyId, provider), total, DAYS_KEPT_MS);
}

export const convertAllowance: Converter = ({ key, value, previous }, tx) => {
  const [, accessKeyId, provider, day] = allowanceKey.parse(key);
  return addToDay(tx, { accessKeyId, provider, day, amount: count.parse(value) - count.parse(previous) });
};

/**
 * The older release counted only for keys with a limit, and only for a few days. A monthly limit needs the rest too,
 * so where there is no such count it follows from the totals.
 */
async function addUncounted(
  tx: Transaction,
  share: Omit<Share, "accessKeyId"> & { accessKeyId?: string },
  now: number,
): Promise<void> {
  const { accessKeyId, provider, day } = share;
  if (!accessKeyId || day < utcDay(now - DAYS_KEPT_MS)) return;
  const key = ["allowance", accessKeyId, provider, day];
  const counted = await tx.get(format1Key(key), z.unknown());
  if (counted !== undefined && (timeLeft(key, counted, now) ?? 0) > 0) return;
  await addToDay(tx, { ...share, accessKeyId });
}

export const convertUsage: Converter = async (entry, tx) => {
  await copyCount(entry, tx);
  const [total, previous] = [usage.parse(entry.value), usage.optional().parse(entry.previous)];
  const amount = total.count + total.unknownCount - (previous ? previous.count + previous.unknownCount : 0);
  await addUncounted(tx, { ...total, amount }, entry.now);
};

export async function takeOutReservation(
  tx: Transaction,
  { reservation }: released.ReleasedJob,
  previous: released.ReleasedJob | undefined,
  now: number,
): Promise<void> {
  if (!reservation || reservation.day < utcDay(now - COUNT_KEPT_MS)) return;
  await addToDay(tx, { ...reservation, amount: (previous?.reservation?.amount ?? 0) - reservation.amount });
}

export const convertLedgerRow: Converter = async (entry, tx) => {
  const row = ledgerRow.parse(entry.value);
  const jobKey = ["job", row.jobId];
  const job = await tx.get(format1Key(jobKey), z.unknown());
  if (job === undefined) return await copy(entry, tx);
  if (isTakenOver(job)) {
    // The totals were copied with this row in them.
    const previous = ledgerRow.optional().parse(entry.previous);
    const amount = (previous?.count ?? 0) - row.count;
    await addUncounted(tx, { ...row, day: utcDay(row.at), amount }, entry.now);
    return await replaceLedgerRow(released.ignoring("ledger", tx), row, previous);
  }
  const hasExpired = (timeLeft(jobKey, job, entry.now) ?? 0) <= 0;
  return hasExpired || released.isSettled(released.job.parse(job)) ? await copy(entry, tx) : NOT_YET;
};
