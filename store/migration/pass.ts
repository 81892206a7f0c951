import { hash } from "node:crypto";
import { z } from "zod";
import { StorageFailure } from "../../common/errors.ts";
import type { Database, Transaction } from "../database.ts";
import { entriesIn } from "../engine.ts";
import { format1Key, receiptKey } from "../format.ts";
import { type Key, nameOf, rangeOf } from "../keys.ts";
import { serialize, valueOf } from "../values.ts";
import { type Converter, NOT_YET } from "./converter.ts";
import { FORMAT_1_TYPES, timeLeft } from "./format_1.ts";

/** Says what an entry held when it was converted. It is written with the conversion, so that none is done twice. */
const receipt = z.object({
  digest: z.string(),
  value: z.unknown().optional(),
  expiresAt: z.number().optional(),
});

export interface Tally {
  converted: number;
  waiting: number;
  failed: number;
}

/** Thrown to drop the writes of a converter that said "not yet". */
class Postponed extends Error {}

function digestOf(value: unknown): string {
  return hash("sha256", serialize({ value }), "base64url").slice(0, 22);
}

/** False if there was nothing to convert: another process has done it, or the entry has expired. */
async function convertEntry(tx: Transaction, key: Key, convert: Converter, now: number): Promise<boolean> {
  const [value, last] = await Promise.all([
    tx.get(format1Key(key), z.unknown()),
    tx.get(receiptKey(key), receipt),
  ]);
  if (last?.digest === (value === undefined ? undefined : digestOf(value))) return false;
  const keepMs = value === undefined ? undefined : timeLeft(key, value, now);
  const hasExpired = value === undefined
    ? !FORMAT_1_TYPES[String(key[0])]?.isDeleted || (last?.expiresAt ?? Infinity) <= now
    : keepMs !== undefined && keepMs <= 0;
  let left = value;
  function fence(fenced: unknown): void {
    left = fenced;
    tx.set(format1Key(key), fenced, keepMs);
  }
  if (
    !hasExpired && await convert({ key, value, previous: last?.value, keepMs, now, fence }, tx) === NOT_YET
  ) {
    throw new Postponed();
  }
  if (left === undefined) tx.delete(receiptKey(key));
  else {
    tx.set(receiptKey(key), {
      digest: digestOf(left),
      value: left instanceof Uint8Array ? undefined : left,
      expiresAt: keepMs === undefined ? undefined : now + keepMs,
    });
  }
  return !hasExpired;
}

/** The keys of one type that are new, changed or gone since they were converted, a page at a time. */
async function* changedKeys({ engine }: Database, type: string): AsyncGenerator<Key[]> {
  const converted = new Map<string, { key: Key; digest?: string }>();
  for await (const page of entriesIn(engine, rangeOf({ prefix: receiptKey([type]) }))) {
    for (const entry of page) {
      const key = entry.key.slice(1);
      converted.set(nameOf(key), { key, digest: valueOf(entry, receipt)?.digest });
    }
  }
  for await (const page of entriesIn(engine, rangeOf({ prefix: format1Key([type]) }))) {
    const changed: Key[] = [];
    for (const entry of page) {
      const key = entry.key.slice(1);
      if (converted.get(nameOf(key))?.digest !== digestOf(valueOf(entry, z.unknown()))) changed.push(key);
      converted.delete(nameOf(key));
    }
    yield changed;
  }
  const gone = [...converted.values()].map(({ key }) => key);
  while (gone.length > 0) yield gone.splice(0, 200);
}

/** Brings format 2 up to date with one type of format 1. Any number of processes may do so at once. */
export async function convertType(db: Database, type: string, convert: Converter): Promise<Tally> {
  const tally = { converted: 0, waiting: 0, failed: 0 };
  for await (const keys of changedKeys(db, type)) {
    const results = await Promise.allSettled(
      keys.map((key) => db.transact((tx) => convertEntry(tx, key, convert, db.clock.now()))),
    );
    for (const result of results) {
      if (result.status === "fulfilled") tally.converted += Number(result.value);
      else if (result.reason instanceof Postponed) tally.waiting++;
      else if (result.reason instanceof StorageFailure) throw result.reason;
      else tally.failed++;
    }
  }
  return tally;
}
