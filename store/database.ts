import type { z } from "zod";
import type { Clock } from "../common/clock.ts";
import type { Engine } from "./engine.ts";
import { openKv } from "./engines/kv.ts";
import { Entries } from "./entries.ts";
import { compareKeys, cursorAt, type Key, rangeAfter, rangeOf, type Selector } from "./keys.ts";
import type { Reader, Transaction } from "./transactions/attempt.ts";
import { Committer } from "./transactions/committer.ts";
import { decode, valueOf } from "./values.ts";
import { Watchers, type WatchOptions } from "./watchers.ts";

export { badCursor } from "./keys.ts";
export type { Key, Reader, Selector, Transaction, WatchOptions };

export interface Page<T> {
  items: T[];
  /** Present when more may follow. */
  cursor?: string;
}

export interface PageOptions {
  limit: number;
  cursor?: string;
  reverse?: boolean;
}

/** Validated reads, transactions that retry by themselves, and change notices, over any engine. */
export class Database implements Reader {
  #entries: Entries;
  #committer: Committer;
  #watchers: Watchers;
  #writeListeners = new Set<(keys: Key[]) => void>();

  constructor(readonly engine: Engine, readonly clock: Clock) {
    this.#entries = new Entries(engine, (keys) => {
      for (const key of keys) this.#watchers.wake(key);
      // Apart from the commit, so that a listener's error cannot make it look failed.
      for (const listener of this.#writeListeners) queueMicrotask(() => listener(keys));
    });
    this.#committer = new Committer(this.#entries);
    this.#watchers = new Watchers(this.#entries, clock);
  }

  /** A bare Deno KV database. `openStore` opens the one that the settings name, and checks its format. */
  static async open(location: string | undefined, clock: Clock): Promise<Database> {
    return new Database(await openKv(location), clock);
  }

  /** Keys read and written so far, since hosted KV bills them. */
  get operations(): { reads: number; writes: number } {
    return this.#entries.operations;
  }

  close(): Promise<void> {
    return this.engine.close();
  }

  /** Reads that make no trip for what this process last read or wrote, however long ago. */
  readonly cached: Reader = { get: (key, schema) => this.get(key, schema, { cached: true }) };

  /** With `cached`, it may give what this process last read or wrote, however long ago, and make no trip. */
  async get<T>(key: Key, schema: z.ZodType<T>, options?: { cached?: boolean }): Promise<T | undefined> {
    return valueOf(options?.cached && this.#entries.cached(key) || await this.#entries.read(key), schema);
  }

  set(key: Key, value: unknown, keepMs?: number): Promise<void> {
    return this.transact((tx) => tx.set(key, value, keepMs));
  }

  delete(key: Key): Promise<void> {
    return this.transact((tx) => tx.delete(key));
  }

  async page<T>(selector: Selector, schema: z.ZodType<T>, options: PageOptions): Promise<Page<T>> {
    const { limit, cursor, reverse = false } = options;
    const whole = rangeOf(selector);
    const range = cursor ? rangeAfter(whole, cursor, reverse) : whole;
    if (compareKeys(range.start, range.end) >= 0) return { items: [], cursor: undefined };
    const entries = await this.#entries.list(range, { limit, reverse });
    const last = entries[limit - 1];
    return {
      items: entries.map(({ bytes }) => schema.parse(bytes && decode(bytes).value)),
      cursor: last && cursorAt(whole, last.key),
    };
  }

  /** Every value in a range, read a page at a time. A reader that may stop early can ask for a small first page. */
  async *scan<T>(selector: Selector, schema: z.ZodType<T>, reverse = false, first = 200): AsyncGenerator<T> {
    let cursor: string | undefined;
    do {
      const limit = cursor ? 200 : Math.min(first, 200);
      const page: Page<T> = await this.page(selector, schema, { limit, cursor, reverse });
      yield* page.items;
      cursor = page.cursor;
    } while (cursor);
  }

  /**
   * Commits the writes of `body` only if nothing it read has changed, and otherwise runs it again. A run may see
   * values that are out of date, and is then discarded, so the body must have no other effect and start no other
   * transaction. It sees its own writes, and may read ten keys.
   */
  transact<T>(body: (tx: Transaction) => T | Promise<T>): Promise<T> {
    return this.#committer.transact(body);
  }

  /**
   * Yields the value now, after each write by this process or `notify`, and at least every `pollMs()` for writes by
   * others, until `signal` aborts. All watchers of a key share one poll.
   */
  async *watch<T>(key: Key, schema: z.ZodType<T>, options: WatchOptions): AsyncGenerator<T | undefined> {
    for await (const entry of this.#watchers.watch(key, options)) yield valueOf(entry, schema);
  }

  /** Tells `listener` the keys of each commit made here that landed, or may have. Returns a way to stop. */
  onWrite(listener: (keys: Key[]) => void): () => void {
    this.#writeListeners.add(listener);
    return () => this.#writeListeners.delete(listener);
  }

  /** Another process has changed this key, so its watchers read it now. */
  notify(key: Key): void {
    this.#watchers.changed(key);
  }
}
