import { type Commit, type Engine, type Entry, type ListOptions, trip } from "./engine.ts";
import { isStorable, type Key, keySize, nameOf, type Range } from "./keys.ts";

const CACHE_BYTES = 16_000_000;
/** About what the objects around one cached entry take. */
const OVERHEAD_BYTES = 500;

interface Cached {
  /** Absent when the key is known to have changed, so that a read from before the change is not kept. */
  entry?: Entry;
  /** When the entry was true at the latest, on a counter of events in this process. */
  asOf: number;
  size: number;
}

/** Every trip to the engine, and a bounded cache of the entries that this process last read or wrote. */
export class Entries {
  /** Keys read and written so far, since hosted KV bills them. */
  readonly operations = { reads: 0, writes: 0 };
  #cache = new Map<string, Cached>();
  #cacheBytes = 0;
  #events = 0;
  #clearedAt = 0;
  #nextRead?: { keys: Map<string, Key>; entries: Promise<Map<string, Entry>> };

  /** `onWrite` hears of the keys of each commit that landed, or may have. */
  constructor(readonly engine: Engine, private onWrite: (keys: Key[]) => void) {}

  /** It may be out of date. */
  cached(key: Key): Entry | undefined {
    return this.#cache.get(nameOf(key))?.entry;
  }

  forget(key: Key): void {
    this.#keep(key, undefined, ++this.#events);
  }

  forgetAll(): void {
    this.#cache.clear();
    this.#cacheBytes = 0;
    this.#clearedAt = ++this.#events;
  }

  /**
   * The reads of one turn of the event loop travel together. A read never joins one that has already left, so it
   * sees every write that came before it.
   */
  async read(key: Key): Promise<Entry> {
    if (!isStorable(key)) return { key };
    if (!this.#nextRead) {
      const keys = new Map<string, Key>();
      const entries = new Promise((resolve) => setImmediate(resolve)).then(() => {
        this.#nextRead = undefined;
        return this.#readAll([...keys.values()]);
      });
      this.#nextRead = { keys, entries };
    }
    const name = nameOf(key);
    this.#nextRead.keys.set(name, key);
    return (await this.#nextRead.entries).get(name) ?? { key };
  }

  async list(range: Range, options: ListOptions): Promise<Entry[]> {
    const asOf = ++this.#events;
    const entries = await trip(() => this.engine.list(range, options));
    this.operations.reads += Math.max(1, entries.length);
    for (const entry of entries) this.#keep(entry.key, entry, asOf);
    return entries;
  }

  /** False if a check failed. */
  async commit({ checks, writes }: Commit): Promise<boolean> {
    const keys = writes.map(({ key }) => key);
    const sentAt = ++this.#events;
    const version = await trip(() => this.engine.commit({ checks, writes })).catch((error: unknown) => {
      for (const key of keys) this.forget(key);
      this.onWrite(keys);
      throw error;
    });
    if (version === undefined) return false;
    this.operations.writes += writes.length;
    for (const { key, bytes } of writes) {
      // News of another process's write may have come before this reply, and only a version says which was later.
      const { entry, asOf = this.#clearedAt } = this.#cache.get(nameOf(key)) ?? {};
      if (asOf > sentAt && entry?.version === undefined) this.forget(key);
      else if (asOf < sentAt || (entry?.version ?? "") <= version) {
        this.#keep(key, bytes ? { key, bytes, version } : { key }, ++this.#events);
      }
    }
    this.onWrite(keys);
    return true;
  }

  async #readAll(keys: Key[]): Promise<Map<string, Entry>> {
    const asOf = ++this.#events;
    this.operations.reads += keys.length;
    const entries = await trip(() => this.engine.read(keys));
    for (const entry of entries) this.#keep(entry.key, entry, asOf);
    return new Map(entries.map((entry) => [nameOf(entry.key), entry]));
  }

  #keep(key: Key, entry: Entry | undefined, asOf: number): void {
    const name = nameOf(key);
    if ((this.#cache.get(name)?.asOf ?? this.#clearedAt) > asOf) return;
    this.#drop(name);
    const size = OVERHEAD_BYTES + keySize(key) + (entry?.bytes?.length ?? 0);
    this.#cache.set(name, { entry, asOf, size });
    this.#cacheBytes += size;
    if (this.#cacheBytes <= CACHE_BYTES) return;
    // A tenth at a time, because finding the oldest key of a Map is slow after many deletions.
    for (const oldest of this.#cache.keys()) {
      if (this.#cacheBytes <= CACHE_BYTES * 0.9) break;
      this.#drop(oldest);
    }
  }

  #drop(name: string): void {
    this.#cacheBytes -= this.#cache.get(name)?.size ?? 0;
    this.#cache.delete(name);
  }
}
