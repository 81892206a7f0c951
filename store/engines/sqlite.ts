/**
 * Deno KV's file, opened with plain SQLite where there is no Deno. It keeps to the tables, keys and versions that
 * Deno KV writes, so that processes of both runtimes can use one file at the same time.
 */
import process from "node:process";
import { DatabaseSync, type SQLOutputValue } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import { MINUTE } from "../../common/clock.ts";
import { type Commit, type Engine, type Entry, type ListOptions, overriding } from "../engine.ts";
import { isFormat1 } from "../format.ts";
import { type Key, keyBytes, keyFromBytes, type Range } from "../keys.ts";
import { decode, serialize } from "../values.ts";
import { fromKvKey, kvKey, whenUnlocked } from "./kv_layout.ts";

const SCHEMA_VERSION = 3;
/** Atelier uses no queue, but Deno looks into both of its tables as it opens the file. */
const QUEUE_COLUMNS =
  "id text not null, data blob not null, backoff_schedule text not null, keys_if_undelivered blob not null";
const SCHEMA = `
  create table kv (
    k blob primary key, v blob not null, v_encoding integer not null, version integer not null,
    seq integer not null default 0, expiration_ms integer not null default -1
  ) without rowid;
  create index kv_expiration_ms_idx on kv (expiration_ms);
  create table data_version (k integer primary key, version integer not null, seq integer not null default 0);
  insert into data_version values (0, 0, 0);
  create table queue (ts integer not null, ${QUEUE_COLUMNS}, primary key (ts, id));
  create table queue_running (deadline integer not null, ${QUEUE_COLUMNS}, primary key (deadline, id));
  create table migration_state (k integer not null primary key, version integer not null);
  insert into migration_state values (0, ${SCHEMA_VERSION});`;

const ENCODING = { v8: 1, bytes: 3 };
const NEVER = -1;
/** The second byte of a value of format 1 names V8's format. Deno 2.9 writes the newer, and Node 24 reads the older. */
const V8_FORMAT = { older: 15, newer: 16 };

type Row = Record<string, SQLOutputValue>;

/** Only format 1 needs it, and an import would cost every start. */
function v8(): typeof import("node:v8") {
  return process.getBuiltinModule("node:v8");
}

function fromV8(stored: Uint8Array): unknown {
  // What format 1 holds is written alike in both. A test compares this with what Deno itself reads.
  const reader = new (v8().Deserializer)(
    stored[1] === V8_FORMAT.newer ? stored.with(1, V8_FORMAT.older) : stored,
  );
  reader.readHeader();
  return reader.readValue();
}

function toV8(value: unknown): Uint8Array {
  const writer = new (v8().Serializer)();
  writer.writeHeader();
  writer.writeValue(value);
  return writer.releaseBuffer();
}

/** As Deno KV shows a version, since the migration stores those that it has seen. */
function versionOf(row: Row | undefined): string | undefined {
  return row && `${Number(row.version).toString(16).padStart(16, "0")}0000`;
}

function bytesIn(cell: SQLOutputValue | undefined): Uint8Array {
  if (cell instanceof Uint8Array) return cell;
  throw new Error("A stored value is malformed");
}

function entryOf(key: Key, row: Row | undefined): Entry {
  if (!row) return { key };
  const [stored, version, isBytes] = [bytesIn(row.v), versionOf(row), row.v_encoding === ENCODING.bytes];
  if (isFormat1(key)) return { key, bytes: serialize({ value: isBytes ? stored : fromV8(stored) }), version };
  if (!isBytes) throw new Error("A stored value is malformed");
  return { key, bytes: stored, version };
}

function storedKey(key: Key): Uint8Array {
  return keyBytes(kvKey(key));
}

function transaction<T>(sqlite: DatabaseSync, mode: "deferred" | "immediate", work: () => T): T {
  sqlite.exec(`begin ${mode}`);
  try {
    const result = work();
    sqlite.exec("commit");
    return result;
  } finally {
    if (sqlite.isTransaction) sqlite.exec("rollback");
  }
}

/** SQLite answers at once. Waiting a turn lets other work in, and lets transactions gather into one commit. */
function inTransaction<T>(sqlite: DatabaseSync, mode: "deferred" | "immediate", work: () => T): Promise<T> {
  return whenUnlocked(async () => {
    await setImmediate();
    return transaction(sqlite, mode, work);
  });
}

class SqliteEngine implements Engine {
  readonly maxChecks = 100;
  #sql;
  #sweptAt = -Infinity;

  constructor(private sqlite: DatabaseSync) {
    const range = "select k, v, v_encoding, version from kv where k >= ? and k < ? order by k";
    this.#sql = {
      read: sqlite.prepare("select v, v_encoding, version from kv where k = ?"),
      version: sqlite.prepare("select version from kv where k = ?"),
      forwards: sqlite.prepare(`${range} limit ?`),
      backwards: sqlite.prepare(`${range} desc limit ?`),
      nextVersion: sqlite.prepare("update data_version set version = version + 1 returning version"),
      set: sqlite.prepare(
        "replace into kv (k, v, v_encoding, version, expiration_ms) values (?, ?, ?, ?, ?)",
      ),
      delete: sqlite.prepare("delete from kv where k = ?"),
      sweep: sqlite.prepare("delete from kv where expiration_ms between 0 and ?"),
    };
  }

  /** The store has already waited a turn to gather these keys. */
  read(keys: Key[]): Promise<Entry[]> {
    const read = (): Entry[] => keys.map((key) => entryOf(key, this.#sql.read.get(storedKey(key))));
    return whenUnlocked(() =>
      Promise.try(() => keys.length === 1 ? read() : transaction(this.sqlite, "deferred", read))
    );
  }

  list({ start, end }: Range, { limit, reverse }: ListOptions): Promise<Entry[]> {
    const query = reverse ? this.#sql.backwards : this.#sql.forwards;
    return inTransaction(this.sqlite, "deferred", () => {
      const rows = query.all(storedKey(start), storedKey(end), BigInt(limit));
      return rows.map((row) => entryOf(fromKvKey(keyFromBytes(bytesIn(row.k))), row));
    });
  }

  commit({ checks, writes }: Commit): Promise<string | undefined> {
    const sql = this.#sql;
    return inTransaction(this.sqlite, "immediate", () => {
      if (checks.some(({ key, version }) => versionOf(sql.version.get(storedKey(key))) !== version)) {
        return undefined;
      }
      this.#dropExpired();
      const next = sql.nextVersion.get();
      for (const { key, bytes, expiresAt = NEVER } of writes) {
        const rest = [Number(next?.version), Math.ceil(expiresAt)];
        if (!bytes) sql.delete.run(storedKey(key));
        else if (isFormat1(key)) sql.set.run(storedKey(key), toV8(decode(bytes).value), ENCODING.v8, ...rest);
        else sql.set.run(storedKey(key), bytes, ENCODING.bytes, ...rest);
      }
      return versionOf(next);
    });
  }

  async close(): Promise<void> {
    // After the calls that are waiting their turn.
    await setImmediate();
    this.sqlite.close();
  }

  #dropExpired(): void {
    if (Math.abs(Date.now() - this.#sweptAt) < MINUTE) return;
    this.#sweptAt = Date.now();
    this.#sql.sweep.run(this.#sweptAt);
  }
}

function schemaVersion(sqlite: DatabaseSync): unknown {
  const isMade = sqlite.prepare("select 1 from sqlite_master where name = 'migration_state'").get();
  return isMade && sqlite.prepare("select version from migration_state").get()?.version;
}

export async function openSqliteEngine(file: string): Promise<Engine> {
  const sqlite = new DatabaseSync(file);
  try {
    await whenUnlocked(() => Promise.try(() => sqlite.exec("pragma journal_mode = wal")));
    const version = await inTransaction(sqlite, "deferred", () => schemaVersion(sqlite)) ??
      await inTransaction(sqlite, "immediate", () => {
        if (schemaVersion(sqlite) === undefined) sqlite.exec(SCHEMA);
        return schemaVersion(sqlite);
      });
    if (version !== SCHEMA_VERSION) throw new Error("The file has an unknown layout");
    return await inTransaction(sqlite, "deferred", () => new SqliteEngine(sqlite));
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

/**
 * Deno KV's engine on `file`, with its keys read through SQLite. Deno KV hands each read to another thread, which takes
 * longer than the read, and nearly every call reads a credential. A layout that a later Deno brings is left to it.
 */
export async function withDirectReads(kv: Engine, file: string): Promise<Engine> {
  const sqlite = new DatabaseSync(file);
  const direct = await inTransaction(
    sqlite,
    "deferred",
    () => schemaVersion(sqlite) === SCHEMA_VERSION && new SqliteEngine(sqlite),
  ).catch(async (error: unknown) => {
    sqlite.close();
    await kv.close();
    throw error;
  });
  return overriding(kv, {
    read: (keys) => direct && !keys.some(isFormat1) ? direct.read(keys) : kv.read(keys),
    close() {
      if (sqlite.isOpen) sqlite.close();
      return kv.close();
    },
  });
}
