import { existsSync } from "node:fs";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { digest } from "../../common/secrets.ts";
import type { Database } from "../database.ts";
import { type Engine, trip, type Write } from "../engine.ts";
import type { LastingStorage } from "../files/storage.ts";
import { FORMAT_KEY, formatRecord, isFormat1 } from "../format.ts";
import { type Key, nameOf, rangeOf } from "../keys.ts";
import { fitsOneCommit } from "../transactions/attempt.ts";
import { decode, encode, valueOf } from "../values.ts";
import { FILES, type Manifest, membersOf, unpackRecords, verifyArchive } from "./archive.ts";
import type { Counts } from "./back_up.ts";

export interface RestoreOptions {
  /** Returns a value to store in place of the archive's, or `undefined` to leave it. */
  adjust(key: Key, value: unknown): unknown;
  /** Runs once everything is written, and before any server can start on it. */
  beforeOpening(): Promise<void>;
}

function notEmpty(what: string): Failure {
  return new Failure(
    "target_not_empty",
    `${what}, so nothing was restored. Point the settings at an empty one, on which no server has run.`,
  );
}

/** Files of this backup may be there already, as when a server moves to another database and keeps its bucket. */
async function checkEmpty({ engine }: Database, existing: Set<string>, { members }: Manifest): Promise<void> {
  const entries = await trip(() => engine.list(rangeOf({ prefix: [] }), { limit: 3, reverse: false }));
  if (entries.some(({ key }) => nameOf(key) !== nameOf(FORMAT_KEY) && !isFormat1(key))) {
    throw notEmpty("The database is not empty");
  }
  if (existing.values().some((name) => !Object.hasOwn(members, FILES + name))) {
    throw notEmpty("The data folder or bucket holds files that are not in this backup");
  }
}

async function writeAll(engine: Engine, writes: Write[]): Promise<void> {
  if (!fitsOneCommit([], writes)) {
    const half = Math.ceil(writes.length / 2);
    await writeAll(engine, writes.slice(0, half));
    await writeAll(engine, writes.slice(half));
  } else if (writes.length > 0) await trip(() => engine.commit({ checks: [], writes }));
}

/**
 * Fills an empty database and file store from an archive. Until that is finished no server starts on the database,
 * and the same call goes on after an interruption. Returns the check of the secret that the archive was made under.
 */
export async function restore(
  db: Database,
  files: LastingStorage,
  path: string,
  { adjust, beforeOpening }: RestoreOptions,
): Promise<Counts & { createdAt: number; secretCheck?: string }> {
  if (!existsSync(path)) throw invalidArgument(`There is no file ${path}. Give the path of a backup.`);
  const manifest = await verifyArchive(path);
  const restoring = digest(JSON.stringify(manifest));
  const existing = new Set(await files.list());
  const own = await db.get(FORMAT_KEY, formatRecord);
  if (own?.restoring !== restoring) await checkEmpty(db, existing, manifest);
  await db.set(FORMAT_KEY, { ...own, restoring });

  const counts = { records: 0, files: 0 };
  let format = own;
  for await (const [name, member] of membersOf(path, manifest)) {
    if (name.startsWith(FILES)) {
      await files.put(name.slice(FILES.length), member);
      counts.files++;
      continue;
    }
    const writes: Write[] = [];
    for (const { key, bytes } of unpackRecords(member)) {
      const { value, expiresAt } = decode(bytes);
      counts.records++;
      if (nameOf(key) === nameOf(FORMAT_KEY)) format = valueOf({ bytes }, formatRecord);
      else {
        const adjusted = adjust(key, value);
        writes.push({
          key,
          bytes: adjusted === undefined ? bytes : encode({ value: adjusted, expiresAt }),
          expiresAt,
        });
      }
    }
    await writeAll(db.engine, writes);
  }
  await beforeOpening();
  await db.set(FORMAT_KEY, { ...format, restoring: undefined });
  return { ...counts, createdAt: manifest.createdAt, secretCheck: format?.secretCheck };
}
