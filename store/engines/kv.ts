import { systemClock } from "../../common/clock.ts";
import { retry } from "../../common/retry.ts";
import { type Commit, databaseBusy, type Engine, type Entry } from "../engine.ts";
import { type Key, keySchema, type Range } from "../keys.ts";

/** Format 2 lives under this first key part. Every key of format 1 starts with a text, so the two never meet. */
const PREFIX = 2;
const KEYS_PER_READ = 10;

/** Two processes on one file contend for its lock, and the loser's operation has had no effect. */
export function whenUnlocked<T>(action: () => Promise<T>): Promise<T> {
  return retry(systemClock, () =>
    action().catch((error: unknown) => {
      throw error instanceof Error && error.message.includes("database is locked") ? databaseBusy() : error;
    }), { attempts: 400, baseMs: 1, maxMs: 40 });
}

function entryOf(key: Key, { value, versionstamp }: Deno.KvEntryMaybe<unknown>): Entry {
  if (versionstamp === null) return { key };
  if (!(value instanceof Uint8Array)) throw new Error("A stored value is malformed");
  return { key, bytes: value, version: versionstamp };
}

/** Deno KV: a file, Deploy's database or a KV Connect server. */
export class KvEngine implements Engine {
  constructor(readonly kv: Deno.Kv, readonly maxChecks: number) {}

  async read(keys: Key[]): Promise<Entry[]> {
    const reads: Promise<Entry[]>[] = [];
    for (let from = 0; from < keys.length; from += KEYS_PER_READ) {
      const some = keys.slice(from, from + KEYS_PER_READ);
      const found = whenUnlocked(() => this.kv.getMany(some.map((key) => [PREFIX, ...key])));
      reads.push(found.then((entries) => entries.map((entry, index) => entryOf(some[index] ?? [], entry))));
    }
    return (await Promise.all(reads)).flat();
  }

  async list(
    { start, end }: Range,
    { limit, reverse }: { limit: number; reverse: boolean },
  ): Promise<Entry[]> {
    const range = { start: [PREFIX, ...start], end: [PREFIX, ...end] };
    const options = { limit, reverse, batchSize: Math.min(limit, 500) };
    const found = await whenUnlocked(() => Array.fromAsync(this.kv.list(range, options)));
    return found.map((entry) => entryOf(keySchema.parse(entry.key.slice(1)), entry));
  }

  /** `also` adds to the same atomic operation. */
  async commit(
    { checks, writes }: Commit,
    also?: (atomic: Deno.AtomicOperation) => void,
  ): Promise<string | undefined> {
    const atomic = this.kv.atomic();
    for (const { key, version } of checks) {
      atomic.check({ key: [PREFIX, ...key], versionstamp: version ?? null });
    }
    for (const { key, bytes, expiresAt } of writes) {
      const expireIn = expiresAt === undefined ? undefined : Math.max(1, expiresAt - Date.now());
      if (bytes) atomic.set([PREFIX, ...key], bytes, { expireIn });
      else atomic.delete([PREFIX, ...key]);
    }
    also?.(atomic);
    const result = await whenUnlocked(() => atomic.commit());
    return result.ok ? result.versionstamp : undefined;
  }

  close(): Promise<void> {
    this.kv.close();
    return Promise.resolve();
  }
}

/** With no location, the database that Deploy assigns. */
export async function openKv(location: string | undefined): Promise<KvEngine> {
  // A self-hosted KV Connect server accepts fewer checks than Deno itself.
  const maxChecks = /^https?:/.test(location ?? "") ? 10 : 100;
  return new KvEngine(await whenUnlocked(() => Deno.openKv(location)), maxChecks);
}
