import { TestClock } from "../../dev/harness/clock.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { postgresEnv, skipPostgres } from "../../dev/harness/postgres.ts";
import { readSettings } from "../../common/settings.ts";
import type { Database } from "../../store/database.ts";
import { openSqliteEngine } from "../../store/engines/sqlite.ts";
import { openStore, type StoreOptions } from "../../store/open.ts";

export interface Bench {
  db: Database;
  /** Sees the trips of `db` only. */
  probe: EngineProbe;
  clock: TestClock;
  /** The same database, as another process has it. */
  other: Database;
}

/** Runs a test once on each engine. */
export function storeTest(name: string, test: (bench: Bench) => Promise<void>): void {
  const on = (env: () => object, options: StoreOptions = {}) => async () => {
    const folder = Deno.makeTempDirSync();
    const settings = readSettings({ ATELIER_DATA_DIR: folder, ...env() });
    const [probe, clock] = [new EngineProbe(), new TestClock()];
    const { db } = await openStore(settings, clock, { ...options, wrapEngine: probe.wrap });
    const { db: other } = await openStore(settings, clock);
    probe.reset();
    try {
      await test({ db, probe, clock, other });
    } finally {
      await Promise.all([db.close(), other.close()]);
      Deno.removeSync(folder, { recursive: true });
    }
  };
  Deno.test(`Deno KV: ${name}`, on(() => ({})));
  // `other` stays on Deno KV, so this also shows that the two runtimes can share a file.
  Deno.test(`SQLite: ${name}`, on(() => ({}), { openFile: openSqliteEngine }));
  Deno.test(`PostgreSQL: ${name}`, { ignore: skipPostgres }, on(postgresEnv));
}
