import { StorageFailure } from "../common/errors.ts";
import { type Key, keyAfter, type Range } from "./keys.ts";

/** A key as it stood at one moment. An absent key has neither bytes nor version. */
export interface Entry {
  key: Key;
  bytes?: Uint8Array;
  /** Changes with every write. A later version of a key sorts after an earlier one. */
  version?: string;
}

/** With no bytes, it deletes the key. */
export interface Write {
  key: Key;
  bytes?: Uint8Array;
  /** The real time from which the engine may drop the key. */
  expiresAt?: number;
}

export interface Commit {
  /** Each of these keys must still have this version, or still be absent. */
  checks: Entry[];
  writes: Write[];
}

export interface ListOptions {
  limit: number;
  reverse: boolean;
}

export interface ChangeListener {
  /** Another process has written this key. With none, it may have been any. */
  changed(key?: Key): void;
  /** While it is live, no change goes unreported. */
  setLive(isLive: boolean): void;
}

/** The whole database as it stood at one moment. */
export type Snapshot = Pick<Engine, "list" | "close">;

/** What a database must offer. Each call is one round trip. */
export interface Engine {
  /** The most checks that one commit may hold. */
  readonly maxChecks: number;
  /** One entry for each key, in the same order. */
  read(keys: Key[]): Promise<Entry[]>;
  list(range: Range, options: ListOptions): Promise<Entry[]>;
  /** Writes everything and returns its version, or writes nothing because a check failed. */
  commit(commit: Commit): Promise<string | undefined>;
  close(): Promise<void>;
  /** Only an engine that can report changes has this. Others are polled. */
  listen?(listener: ChangeListener): void;
  snapshot?(): Promise<Snapshot>;
}

/** An engine with some of its calls replaced. */
export function overriding(engine: Engine, calls: Partial<Engine>): Engine {
  return {
    maxChecks: engine.maxChecks,
    read: engine.read.bind(engine),
    list: engine.list.bind(engine),
    commit: engine.commit.bind(engine),
    close: engine.close.bind(engine),
    listen: engine.listen?.bind(engine),
    snapshot: engine.snapshot?.bind(engine),
    ...calls,
  };
}

/** Lets a test put delays, counters or faults between the store and its engine. */
export type EngineWrapper = (engine: Engine) => Engine;

/** Deno KV's limits, kept on every engine so that data can move between them. */
export const LIMITS = {
  valueBytes: 65_536,
  commitWrites: 1000,
  commitBytes: 800_000,
  commitKeyBytes: 80_000,
};

export function databaseBusy(): StorageFailure {
  return new StorageFailure("database_busy", "The server's database is busy. Try again.");
}

const REASONS: [RegExp, string][] = [
  [/malformed|not a database|corrupt/i, "it is damaged, so its owner should restore a backup"],
  [/disk is full|no space left/i, "its disk is full"],
  [/readonly|read-only|permission denied/i, "it may not be written"],
  [/does not support SSL/i, "it does not offer TLS"],
  [/database .* does not exist/i, "there is no database of that name"],
  [/certificate/i, "its certificate is not trusted"],
  [/unauthorized|authentication|access.token/i, "it refused the credentials"],
  [/connect|timed? ?out|ENOTFOUND|EAI_AGAIN/i, "it cannot be reached"],
];

/** A driver's error may quote a URL, a password or a stored value, so none of its text is passed on. */
export function failureDetail(error: unknown): string {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  const reason = REASONS.find(([pattern]) => pattern.test(`${error} ${code}`))?.[1];
  return (reason ? `: ${reason}` : "") + (/^[A-Z\d_]{1,40}$/.test(code) ? ` (${code})` : "");
}

/** Makes one call to an engine, so that whatever goes wrong is a `StorageFailure`. */
export async function trip<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (error instanceof StorageFailure) throw error;
    const message = `The server's database failed${failureDetail(error)}. Try again later.`;
    throw new StorageFailure("database_unavailable", message);
  }
}

/** Every entry of a range, a page at a time. */
export async function* entriesIn(
  engine: Pick<Engine, "list">,
  { start, end }: Range,
): AsyncGenerator<Entry[]> {
  const limit = 200;
  while (true) {
    const page = await trip(() => engine.list({ start, end }, { limit, reverse: false }));
    yield page;
    const last = page[limit - 1];
    if (!last) return;
    start = keyAfter(last.key);
  }
}
