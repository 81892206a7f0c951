import { z } from "zod";
import { DAY, MINUTE, SECOND } from "../../common/clock.ts";
import { SingleFlight } from "../../common/exclusive.ts";
import type { Log } from "../../common/log.ts";
import { openSqlite } from "../data_folder.ts";
import type { Database } from "../database.ts";
import { markFormat, MIGRATION_KEY } from "../format.ts";
import { keyBytes } from "../keys.ts";
import type { Converters } from "./converter.ts";
import { copy, DEFAULT_CONVERTERS } from "./defaults.ts";
import { FORMAT_1_TYPES } from "./format_1.ts";
import { convertType } from "./pass.ts";

export { withWithdrawals } from "./withdrawals.ts";

const MIN_PAUSE_MS = 10 * SECOND;
/** A hosted database bills every key of a pass, so passes end once format 1 has not changed for this long. */
const HOSTED_QUIET_MS = 30 * DAY;

const progress = z.object({
  /** When the last whole pass ended. Absent until the first has. */
  passedAt: z.number().optional(),
  /** When a pass last found something to convert or wait for. */
  changedAt: z.number().optional(),
  /** Of the types that the last pass left nothing to do in. Files only. */
  fingerprints: z.record(z.string(), z.string()).default({}),
  /** Entries that are not in format 2 yet. */
  unconverted: z.number().default(0),
});

type Progress = z.infer<typeof progress>;

export interface MigrationOptions {
  /** The database's file, if it is one. */
  file?: string;
  converters(): Promise<Converters>;
  log: Log;
}

export async function unconvertedEntries(db: Database): Promise<number> {
  return (await db.get(MIGRATION_KEY, progress))?.unconverted ?? 0;
}

/** A file can tell cheaply which types have changed, so that a pass reads only those. */
function fingerprintsOf(file: string): Record<string, string> {
  using sqlite = openSqlite(file);
  const query = sqlite.prepare(
    "select count(*) || ' ' || total(version) as print from kv where k >= ? and k < ?",
  );
  return Object.fromEntries(
    ["format", ...Object.keys(FORMAT_1_TYPES)].map((type) => {
      return [type, String(query.get(keyBytes([type]), keyBytes([type, Infinity]))?.print)];
    }),
  );
}

/** Converts format 1, and then whatever a process of the older release goes on writing to it. */
export class Migration {
  #passes = new SingleFlight<void>();
  #lookedAt = -Infinity;

  constructor(private db: Database, private options: MigrationOptions) {}

  /** Makes a pass if one is due, or with `now` in any case. */
  catchUp(now = false): Promise<void> {
    return this.#passes.run("pass", async () => {
      const { db } = this;
      if (!now && !this.#isDue(await db.get(MIGRATION_KEY, progress, { cached: true }))) return;
      const last = await db.get(MIGRATION_KEY, progress);
      if (last && (now || this.#isDue(last))) await this.#pass(last);
    });
  }

  /** The longer format 1 has been quiet, the longer the pause. */
  #isDue(last: Progress | undefined): boolean {
    const { passedAt, changedAt = 0 } = last ?? {};
    if (passedAt === undefined) return true;
    const now = this.db.clock.now();
    const pauseMs = Math.max(MIN_PAUSE_MS, (now - changedAt) / 4);
    if (this.options.file) return Math.abs(now - this.#lookedAt) >= Math.min(pauseMs, MINUTE);
    const isOver = passedAt - changedAt > HOSTED_QUIET_MS && last?.unconverted === 0;
    return !isOver && Math.abs(now - passedAt) >= Math.min(pauseMs, DAY);
  }

  async #pass(last: Progress): Promise<void> {
    const { db, options: { file, log } } = this;
    this.#lookedAt = db.clock.now();
    const fingerprints = file ? fingerprintsOf(file) : {};
    const hasChanged = (type: string): boolean => !file || fingerprints[type] !== last.fingerprints[type];
    if (file && !Object.keys(fingerprints).some(hasChanged)) return;
    // The older process writes its own format number again when it adopts a new secret.
    await markFormat(db);
    const given = await this.options.converters();
    const types = [...Object.keys(FORMAT_1_TYPES).filter((type) => !given[type]), ...Object.keys(given)];
    let { changedAt = db.clock.now() } = last;
    let [converted, unconverted] = [0, 0];
    for (const type of types.filter(hasChanged)) {
      const tally = await convertType(db, type, given[type] ?? DEFAULT_CONVERTERS[type] ?? copy);
      converted += tally.converted;
      unconverted += tally.waiting + tally.failed;
      if (tally.converted + tally.waiting > 0) changedAt = db.clock.now();
      if (tally.waiting + tally.failed > 0) delete fingerprints[type];
      if (tally.failed > 0) log("migration_failed", { type, entries: tally.failed });
    }
    await db.set(MIGRATION_KEY, { passedAt: db.clock.now(), changedAt, fingerprints, unconverted });
    if (converted > 0) log("migrated", { converted, unconverted });
  }
}
