import type { z } from "zod";
import { type Clock, sleep, systemClock } from "../common/clock.ts";
import { Failure, invalidArgument } from "../common/errors.ts";
import { retry } from "../common/retry.ts";
import { ReadBatcher } from "./read_batcher.ts";
import type { Kv } from "./scratch_kv.ts";

export type Key = readonly (string | number)[];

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

export type Selector = { prefix: Key; start?: Key } | { start: Key; end: Key };

/** What reads can be made through, inside a transaction or outside one. */
export interface Reader {
  get<T>(key: Key, schema: z.ZodType<T>): Promise<T | undefined>;
}

export interface Transaction extends Reader {
  /** `keepMs` lets the database drop the key later. Expired keys stay readable, so keep deadlines in values. */
  set(key: Key, value: unknown, keepMs?: number): void;
  delete(key: Key): void;
}

const CONFLICT = Symbol("conflict");
const MAX_CONFLICTS = 200;
/** The most that a self-hosted KV server accepts. */
const MAX_CHECKS = 10;

/** Two processes on one file contend for its lock, and the loser's operation has had no effect. */
function whenUnlocked<T>(action: () => Promise<T>): Promise<T> {
  return retry(systemClock, () =>
    action().catch((error: unknown) => {
      if (!(error instanceof Error && error.message.includes("database is locked"))) throw error;
      throw new Failure("database_busy", "The server's database is busy. Try again.", { retryable: true });
    }), { attempts: 400, baseMs: 1, maxMs: 40 });
}

/** Deno KV with validated reads, transactions that retry by themselves, and change notices. */
export class Database implements Reader {
  /** Keys read and written so far, since hosted KV bills them. */
  readonly operations = { reads: 0, writes: 0 };
  #watchers = new Map<string, Set<() => void>>();
  #reads = new ReadBatcher((keys) => {
    this.operations.reads += keys.length;
    return whenUnlocked(() => this.kv.getMany(keys));
  });
  #retries: Promise<unknown> = Promise.resolve();

  constructor(private kv: Kv, readonly clock: Clock) {}

  static async open(location: string | undefined, clock: Clock): Promise<Database> {
    return new Database(await whenUnlocked(() => Deno.openKv(location)), clock);
  }

  close(): void {
    this.kv.close();
  }

  async get<T>(key: Key, schema: z.ZodType<T>): Promise<T | undefined> {
    const { value } = await this.#reads.read(key);
    return value === null ? undefined : schema.parse(value);
  }

  set(key: Key, value: unknown, keepMs?: number): Promise<void> {
    return this.transact((tx) => tx.set(key, value, keepMs));
  }

  delete(key: Key): Promise<void> {
    return this.transact((tx) => tx.delete(key));
  }

  async page<T>(selector: Selector, schema: z.ZodType<T>, options: PageOptions): Promise<Page<T>> {
    if (options.cursor && !/^[\w-]+={0,2}$/.test(options.cursor)) throw badCursor();
    return await whenUnlocked(async () => {
      const entries = this.kv.list(selector, { ...options, batchSize: Math.min(options.limit, 1000) });
      const found = await Array.fromAsync(entries).catch((error: unknown) => {
        throw error instanceof Error && /cursor/i.test(error.message) ? badCursor() : error;
      });
      this.operations.reads += Math.max(1, found.length);
      const items = found.map(({ value }) => schema.parse(value));
      return { items, cursor: items.length === options.limit ? entries.cursor || undefined : undefined };
    });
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
   * Commits the writes of `body` only if nothing it read has changed, and otherwise runs it again. So it must
   * have no other effect and start no other transaction. It does not see its own writes. Reruns take turns,
   * or a burst on one key would take quadratic time.
   */
  async transact<T>(body: (tx: Transaction) => T | Promise<T>): Promise<T> {
    const first = await this.#attempt(body);
    if (first !== CONFLICT) return first;
    const turn = this.#retries.then(async () => {
      for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
        const result = await this.#attempt(body);
        if (result !== CONFLICT) return result;
        await sleep(systemClock, Math.random() * Math.min(conflicts, 20));
      }
      throw new Failure("database_busy", "The server's database is busy. Try again.", { retryable: true });
    });
    this.#retries = turn.catch(() => {});
    return await turn;
  }

  /**
   * Yields the value now, after each write by this process, and every `pollMs()` for writes by others, until
   * `signal` aborts. KV's own watch does not see other processes on one file.
   */
  async *watch<T>(
    key: Key,
    schema: z.ZodType<T>,
    { pollMs, signal }: { pollMs: () => number; signal: AbortSignal },
  ): AsyncGenerator<T | undefined> {
    const name = JSON.stringify(key);
    let changed = new AbortController();
    const wake = (): void => changed.abort();
    const watchers = this.#watchers.get(name) ?? new Set();
    this.#watchers.set(name, watchers.add(wake));
    signal.addEventListener("abort", wake);
    try {
      do {
        changed = new AbortController();
        yield await this.get(key, schema);
        if (!signal.aborted) await sleep(this.clock, pollMs(), changed.signal);
      } while (!signal.aborted);
    } finally {
      signal.removeEventListener("abort", wake);
      watchers.delete(wake);
      if (watchers.size === 0) this.#watchers.delete(name);
    }
  }

  async #attempt<T>(body: (tx: Transaction) => T | Promise<T>): Promise<T | typeof CONFLICT> {
    const atomic = this.kv.atomic();
    const written: Key[] = [];
    let checks = 0;
    const result = await body({
      get: async (key, schema) => {
        if (++checks > MAX_CHECKS) throw new Error(`A transaction may read at most ${MAX_CHECKS} keys`);
        const entry = await this.#reads.read(key);
        atomic.check(entry);
        return entry.value === null ? undefined : schema.parse(entry.value);
      },
      set: (key, value, keepMs) => {
        atomic.set(key, value, {
          expireIn: keepMs === undefined ? undefined : Math.max(1, Math.ceil(keepMs)),
        });
        written.push(key);
      },
      delete: (key) => {
        atomic.delete(key);
        written.push(key);
      },
    });
    if (written.length === 0) return result;
    if (!(await whenUnlocked(() => atomic.commit())).ok) return CONFLICT;
    this.operations.writes += written.length;
    for (const key of written) this.#watchers.get(JSON.stringify(key))?.forEach((wake) => wake());
    return result;
  }
}

export function badCursor(): Failure {
  return invalidArgument("That cursor is not one from this list. Start again without it.");
}
