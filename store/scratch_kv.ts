type Entry = Deno.KvEntryMaybe<unknown>;

interface Atomic {
  check(entry: Entry): unknown;
  set(key: Deno.KvKey, value: unknown, options: { expireIn?: number }): unknown;
  delete(key: Deno.KvKey): unknown;
  commit(): Promise<{ ok: boolean }>;
}

/** The part of Deno KV that the store uses. */
export interface Kv {
  getMany(keys: Deno.KvKey[]): Promise<Entry[]>;
  list(
    selector: Deno.KvListSelector,
    options: Deno.KvListOptions,
  ): AsyncIterable<{ value: unknown }> & { cursor?: string };
  atomic(): Atomic;
  close(): void;
}

const MAX_ENTRIES = 10_000;

/**
 * Holds the counters of a deployment that is not set up and so keeps nothing else. Deno's own in-memory KV is
 * missing or refuses to open there. It lists nothing, and forgets its oldest entries when it is full.
 */
export function scratchKv(): Kv {
  const entries = new Map<string, Entry>();
  const read = (key: Deno.KvKey): Entry =>
    structuredClone(entries.get(JSON.stringify(key))) ?? { key, value: null, versionstamp: null };
  return {
    getMany: (keys) => Promise.resolve(keys.map(read)),
    list: () => ReadableStream.from([]),
    atomic() {
      const checks: Entry[] = [];
      const writes = new Map<string, Entry | undefined>();
      return {
        check: (entry) => checks.push(entry),
        set: (key, value) =>
          writes.set(JSON.stringify(key), { key, value, versionstamp: crypto.randomUUID() }),
        delete: (key) => writes.set(JSON.stringify(key), undefined),
        commit() {
          const ok = checks.every(({ key, versionstamp }) => read(key).versionstamp === versionstamp);
          for (const [name, entry] of ok ? writes : []) {
            entries.delete(name);
            if (entry) entries.set(name, structuredClone(entry));
          }
          for (const name of entries.keys().take(Math.max(0, entries.size - MAX_ENTRIES))) {
            entries.delete(name);
          }
          return Promise.resolve({ ok });
        },
      };
    },
    close: () => entries.clear(),
  };
}
