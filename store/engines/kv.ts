import { type Kv, type KvEntry, openDenoKv } from "../../common/runtime/deno.ts";
import type { Commit, Engine, Entry, ListOptions } from "../engine.ts";
import { isFormat1 } from "../format.ts";
import { type Key, keySchema, type Range } from "../keys.ts";
import { decode, serialize } from "../values.ts";
import { fromKvKey, kvKey, whenUnlocked } from "./kv_layout.ts";

const KEYS_PER_READ = 10;

/** Format 1 holds V8's own serialization, which is translated here so that the migration is plain transactions. */
function entryOf(key: Key, { value, versionstamp: version }: KvEntry): Entry {
  if (version === null) return { key };
  if (isFormat1(key)) return { key, bytes: serialize({ value }), version };
  if (!(value instanceof Uint8Array)) throw new Error("A stored value is malformed");
  return { key, bytes: value, version };
}

/** Deno KV: a file, Deploy's database or a KV Connect server. */
class KvEngine implements Engine {
  constructor(private kv: Kv, readonly maxChecks: number) {}

  async read(keys: Key[]): Promise<Entry[]> {
    const reads: Promise<Entry[]>[] = [];
    for (let from = 0; from < keys.length; from += KEYS_PER_READ) {
      const some = keys.slice(from, from + KEYS_PER_READ);
      const found = whenUnlocked(() => this.kv.getMany(some.map(kvKey)));
      reads.push(found.then((entries) => entries.map((entry, index) => entryOf(some[index] ?? [], entry))));
    }
    return (await Promise.all(reads)).flat();
  }

  async list(
    { start, end }: Range,
    { limit, reverse }: ListOptions,
  ): Promise<Entry[]> {
    const range = { start: kvKey(start), end: kvKey(end) };
    const options = { limit, reverse, batchSize: Math.min(limit, 500) };
    const found = await whenUnlocked(() => Array.fromAsync(this.kv.list(range, options)));
    return found.map((entry) => entryOf(fromKvKey(keySchema.parse(entry.key)), entry));
  }

  async commit({ checks, writes }: Commit): Promise<string | undefined> {
    const atomic = this.kv.atomic();
    for (const { key, version } of checks) {
      atomic.check({ key: kvKey(key), versionstamp: version ?? null });
    }
    for (const { key, bytes, expiresAt } of writes) {
      const expireIn = expiresAt === undefined ? undefined : Math.max(1, expiresAt - Date.now());
      if (bytes) atomic.set(kvKey(key), isFormat1(key) ? decode(bytes).value : bytes, { expireIn });
      else atomic.delete(kvKey(key));
    }
    const result = await whenUnlocked(() => atomic.commit());
    return result.ok ? result.versionstamp : undefined;
  }

  close(): Promise<void> {
    this.kv.close();
    return Promise.resolve();
  }
}

/** With no location, the database that Deploy assigns. */
export async function openKv(location: string | undefined): Promise<Engine> {
  // A self-hosted KV Connect server accepts fewer checks than Deno itself.
  const maxChecks = /^https?:/.test(location ?? "") ? 10 : 100;
  return new KvEngine(await whenUnlocked(() => openDenoKv(location)), maxChecks);
}
