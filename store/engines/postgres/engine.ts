// @ts-types="@types/pg"
import pg from "pg";
import { z } from "zod";
import { SECOND, systemClock } from "../../../common/clock.ts";
import { retry } from "../../../common/retry.ts";
import {
  type ChangeListener,
  type Commit,
  type Engine,
  type Entry,
  type ListOptions,
  type Snapshot,
  trip,
} from "../../engine.ts";
import { type Key, keyBytes, keySchema, nameOf, type Range } from "../../keys.ts";
import { Notices } from "./notices.ts";
import { CREATE_SCHEMA, HAS_SCHEMA } from "./schema.ts";

const POOL_SIZE = 10;
/** About a second in all, which outlasts a pool full of cut connections and a quick restart. */
const RETRIES = { attempts: POOL_SIZE + 2, baseMs: 5, maxMs: 250 };

/** Padded, so that versions sort as text. */
const version = z.string().transform((digits) => digits.padStart(20, "0"));
const rows = z.array(z.object({ name: z.string(), value: z.instanceof(Uint8Array), version }));

/** Trying again mends a cut connection, but would only multiply a wait that has timed out. */
function retried<T>(call: () => Promise<T>): Promise<T> {
  const giveUpAt = performance.now() + 3 * SECOND;
  return retry(systemClock, () => trip(call), { ...RETRIES, when: () => performance.now() < giveUpAt });
}

function entriesOf(result: pg.QueryResult): Entry[] {
  return rows.parse(result.rows).map(({ name, value, version }) => ({
    key: keySchema.parse(JSON.parse(name)),
    bytes: new Uint8Array(value),
    version,
  }));
}

async function list(
  source: pg.Pool | pg.PoolClient,
  { start, end }: Range,
  { limit, reverse }: ListOptions,
): Promise<Entry[]> {
  const query = "select name, value, version from atelier_entries where key >= $1 and key < $2 " +
    `order by key ${reverse ? "desc" : "asc"} limit $3`;
  return entriesOf(await source.query(query, [keyBytes(start), keyBytes(end), limit]));
}

class PostgresEngine implements Engine {
  readonly maxChecks = 1000;
  #pool: pg.Pool;
  #notices: Notices;
  #closed?: Promise<unknown>;

  constructor(url: string) {
    const config = {
      connectionString: url,
      application_name: "atelier",
      keepAlive: true,
      connectionTimeoutMillis: 10 * SECOND,
      query_timeout: 30 * SECOND,
    };
    // A cut connection fails its query and leaves the pool. Its event, with no listener, would end the process.
    this.#pool = new pg.Pool({ ...config, max: POOL_SIZE })
      .on("error", () => {})
      .on("connect", (client) => client.on("error", () => {}));
    this.#notices = new Notices(this.#pool, () => new pg.Client(config));
  }

  async prepare(): Promise<void> {
    if (!(await this.#pool.query(HAS_SCHEMA)).rows[0]?.found) await this.#pool.query(CREATE_SCHEMA);
  }

  async read(keys: Key[]): Promise<Entry[]> {
    const query = "select name, value, version from atelier_entries where key = any($1)";
    const found = entriesOf(await retried(() => this.#pool.query(query, [keys.map(keyBytes)])));
    const byKey = new Map(found.map((entry) => [keyBytes(entry.key).toString("latin1"), entry]));
    return keys.map((key) => ({ ...byKey.get(keyBytes(key).toString("latin1")), key }));
  }

  list(range: Range, options: ListOptions): Promise<Entry[]> {
    return retried(() => list(this.#pool, range, options));
  }

  /** Only connecting is tried again: a commit that has been sent may have landed. */
  async commit({ checks, writes }: Commit): Promise<string | undefined> {
    const client = await retried(() => this.#pool.connect());
    try {
      const result = await client.query("select atelier_commit($1, $2, $3, $4, $5, $6, $7, $8) as version", [
        checks.map(({ key }) => keyBytes(key)),
        checks.map(({ version }) => version),
        writes.map(({ key }) => keyBytes(key)),
        writes.map(({ key }) => nameOf(key)),
        writes.map(({ bytes }) => bytes),
        writes.map(({ expiresAt }) => expiresAt),
        this.#notices.sender,
        Date.now(),
      ]);
      client.release();
      return version.nullable().parse(result.rows[0]?.version) ?? undefined;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  listen(listener: ChangeListener): void {
    this.#notices.listen(listener);
  }

  async snapshot(): Promise<Snapshot> {
    const client = await retried(() => this.#pool.connect());
    const close = (): Promise<void> => Promise.resolve(client.release(true));
    // The first query fixes the moment. Files are copied before the next one, however long that takes.
    const begin =
      "begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = 0";
    await client.query(`${begin}; select from atelier_version`).catch(async (error: unknown) => {
      await close();
      throw error;
    });
    return { list: (range, options) => list(client, range, options), close };
  }

  async close(): Promise<void> {
    this.#closed ??= this.#notices.close().then(() => this.#pool.end());
    await this.#closed;
  }
}

/** Makes the tables at the first start. */
export async function openPostgres(url: string): Promise<Engine> {
  const engine = new PostgresEngine(url);
  await engine.prepare().catch(async (error: unknown) => {
    await engine.close();
    throw error;
  });
  return engine;
}
