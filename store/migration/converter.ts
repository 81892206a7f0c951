/**
 * How a subject turns its records of format 1 into format 2. Give `openStore` one converter for each first key part:
 *
 * ```ts
 * converters: () => Promise.resolve({
 *   image_due: drop,
 *   job: takingOverJob(convertJob),
 *   async resource({ key, value, previous }, tx) {
 *     const id = String(key[1]);
 *     if (value === undefined) return tx.delete(["asset", id]);
 *     const current = await tx.get(["asset", id], z.unknown());
 *     tx.set(["asset", id], merged(previous && toAsset(previous), toAsset(value), current));
 *   },
 * })
 * ```
 *
 * Types with no converter go first, by the defaults in `defaults.ts`. The given ones follow in their order. The
 * entries of one type are converted many at a time.
 *
 * A process of the older release may still be running, so a converter is called again each time that process
 * changes or deletes the entry. By then this release may have changed or deleted the converted record: apply only the
 * difference between `previous` and `value`.
 */
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../common/json.ts";
import type { Key, Transaction } from "../database.ts";

export interface Format1Entry {
  key: Key;
  /** `undefined` if the older process has deleted it. An entry that merely expires is not reported. */
  value: unknown;
  /** The value when it was last converted or fenced. `undefined` the first time, and for bare bytes. */
  previous: unknown;
  /** What is left of its time, to pass to `tx.set`. `undefined` if it is kept for good. */
  keepMs: number | undefined;
  now: number;
  /**
   * Replaces the format 1 entry, which is what the older process sees, in the same commit as the conversion and only
   * if that process has not changed it meanwhile.
   */
  fence(value: unknown): void;
}

/** Return this to drop all that the converter wrote, and be called again by the next pass. */
export const NOT_YET = "not yet";

/**
 * It is the body of a transaction: it may run more than once, must have no other effect, and has eight reads left.
 * `tx.get(format1Key(key), schema)` reads another entry of format 1. If it throws, the entry stays unconverted, is
 * logged, and is tried again by later passes.
 */
export type Converter = (
  entry: Format1Entry,
  tx: Transaction,
) => void | typeof NOT_YET | Promise<void | typeof NOT_YET>;

/** By the first part of the format 1 key. */
export type Converters = Record<string, Converter>;

/** For entries that format 2 does without, or rebuilds from others. */
export const drop: Converter = () => {};

/**
 * `current` with the fields that changed from `previous` to `value`. With `isCount`, both sides have been counting,
 * so numbers grow by their difference.
 */
export function merged(previous: unknown, value: unknown, current: unknown, isCount = false): unknown {
  if (isDeepStrictEqual(previous, value)) return current;
  if (isCount && typeof value === "number" && typeof current === "number") {
    return Math.round((current + value - Number(previous ?? 0)) * 1e6) / 1e6;
  }
  if (!isFields(value) || !isFields(current)) return value;
  const before = isFields(previous) ? previous : {};
  const fields = Object.keys({ ...current, ...value })
    .map((name) => [name, merged(before[name], value[name], current[name], isCount)]);
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

function isFields(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && !(value instanceof Uint8Array);
}
