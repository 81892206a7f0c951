import type { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { type Entry, LIMITS, type Write } from "../engine.ts";
import { isStorable, type Key, keySize, nameOf } from "../keys.ts";
import { encode, valueOf } from "../values.ts";

/** The most checks that a self-hosted KV server accepts. */
const MAX_READS = 10;

/** What reads can be made through, inside a transaction or outside one. */
export interface Reader {
  get<T>(key: Key, schema: z.ZodType<T>): Promise<T | undefined>;
}

export interface Transaction extends Reader {
  /** `keepMs` lets the database drop the key later. Expired keys stay readable, so keep deadlines in values. */
  set(key: Key, value: unknown, keepMs?: number): void;
  delete(key: Key): void;
}

/** One run of a transaction's body, with nothing committed yet. The maps go by `nameOf` the key. */
export interface Attempt {
  reads: Map<string, Entry>;
  /** Empty if the body threw. */
  writes: Map<string, Write>;
  /** Gives the caller what the body returned or threw. */
  finish(): void;
}

export interface Caller<T> {
  body(tx: Transaction): T | Promise<T>;
  resolve(result: T): void;
  reject(error: unknown): void;
}

export function fitsOneCommit(checks: Entry[], writes: Write[]): boolean {
  const keyBytes = [...checks, ...writes].reduce((sum, { key }) => sum + keySize(key) + 10, 0);
  const valueBytes = writes.reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0);
  return writes.length <= LIMITS.commitWrites && keyBytes <= LIMITS.commitKeyBytes &&
    keyBytes + valueBytes <= LIMITS.commitBytes;
}

export function writeOf(key: Key, value: unknown, keepMs?: number): Write {
  if (!isStorable(key)) {
    throw new Failure("too_large", "That name or id cannot be stored. Use a shorter one.");
  }
  if (Number.isNaN(keepMs)) throw new TypeError("keepMs is not a number");
  const isKept = keepMs === undefined || keepMs === Infinity;
  const expiresAt = isKept ? undefined : Date.now() + Math.max(1, Math.ceil(keepMs));
  return { key, bytes: encode({ value, expiresAt }), expiresAt };
}

/** Runs the body once, over the entries that `read` gives. It never throws. */
export async function attempt<T>(
  { body, resolve, reject }: Caller<T>,
  read: (key: Key) => Entry | Promise<Entry>,
): Promise<Attempt> {
  const asked = new Map<string, Entry | Promise<Entry>>();
  const reads = new Map<string, Entry>();
  const writes = new Map<string, Write>();
  try {
    const result = await body({
      async get(key, schema) {
        if (!isStorable(key)) return undefined;
        const name = nameOf(key);
        const written = writes.get(name);
        if (written) return valueOf(written, schema);
        if (!asked.has(name) && asked.size === MAX_READS) {
          throw new Error(`A transaction may read at most ${MAX_READS} keys`);
        }
        const reading = asked.get(name) ?? read(key);
        asked.set(name, reading);
        const entry = await reading;
        reads.set(name, entry);
        return valueOf(entry, schema);
      },
      set(key, value, keepMs) {
        writes.set(nameOf(key), writeOf(key, value, keepMs));
      },
      delete(key) {
        if (isStorable(key)) writes.set(nameOf(key), { key });
      },
    });
    if (!fitsOneCommit([...reads.values()], [...writes.values()])) {
      throw new Failure("too_large", "This is too much to store at once. Ask for less in one call.");
    }
    return { reads, writes, finish: () => resolve(result) };
  } catch (error) {
    return { reads, writes: new Map(), finish: () => reject(error) };
  }
}
