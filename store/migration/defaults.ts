import { z } from "zod";
import type { Transaction } from "../database.ts";
import { type Converter, type Converters, drop, type Format1Entry, merged, NOT_YET } from "./converter.ts";
import { timeLeft } from "./format_1.ts";

async function copyMerged(entry: Format1Entry, tx: Transaction, isCount: boolean): Promise<void> {
  const { key, value, previous, now } = entry;
  if (value === undefined) return tx.delete(key);
  const current = await tx.get(key, z.unknown());
  // What this release has deleted does not come back because the older one touched it.
  if (current === undefined && previous !== undefined) return;
  const result = merged(previous, value, current, isCount);
  tx.set(key, result, timeLeft(key, result, now));
}

/** Keeps the key and the value. A late write changes only the fields that it changed. */
export const copy: Converter = (entry, tx) => copyMerged(entry, tx, false);

/** Like `copy`, for totals that both releases may add to. */
export const copyCount: Converter = (entry, tx) => copyMerged(entry, tx, true);

const job = z.looseObject({
  state: z.string(),
  lease: z.object({ holder: z.string(), until: z.number() }).optional(),
});

/** Release 0.1 neither runs nor ends a job that someone else holds, but still records a late reply in it. */
const LASTING_LEASE = { holder: "format-2", until: Number.MAX_SAFE_INTEGER };

/** Whether a job of format 1, as it is stored there, has been taken from the older process. */
export function isTakenOver(stored: unknown): boolean {
  return job.parse(stored).lease?.holder === LASTING_LEASE.holder;
}

/**
 * Makes a converter of jobs safe: it waits while the older process holds the job, and then takes the job from it for
 * good, so that no job is sent by both. `convert` sees the job with no lease.
 */
export function takingOverJob(convert: Converter): Converter {
  const unleased = (value: unknown): unknown => value && { ...job.parse(value), lease: undefined };
  return (entry, tx) => {
    const stored = job.parse(entry.value);
    const { lease, state } = stored;
    if (!isTakenOver(stored) && state !== "done" && state !== "failed") {
      if (lease && lease.until > entry.now) return NOT_YET;
      entry.fence({ ...stored, lease: LASTING_LEASE });
    }
    return convert({ ...entry, value: unleased(stored), previous: unleased(entry.previous) }, tx);
  };
}

/** Every other type is copied. */
export const DEFAULT_CONVERTERS: Converters = {
  allowance: copyCount,
  description_count: copyCount,
  job: takingOverJob(copy),
  live_schemas: drop,
  resource_count: copyCount,
  resource_count_by_key: copyCount,
  // It is for a stream that the older process holds.
  session_mail: drop,
  usage: copyCount,
};
