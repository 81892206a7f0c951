/** The format number, and the keys that the store keeps for itself. */
import { z } from "zod";
import { Failure } from "../common/errors.ts";
import type { Database } from "./database.ts";
import type { Key } from "./keys.ts";

export const FORMAT_VERSION = 2;
export const FORMAT_KEY = ["format"];
/** Present in a database that once had format 1. */
export const MIGRATION_KEY = ["migration"];

export const formatRecord = z.object({
  version: z.number(),
  secretCheck: z.string().optional(),
  /** Names the backup that is being restored, until that has finished. */
  restoring: z.string().optional(),
});

/** The name under which an entry of format 1 is read and written. */
export function format1Key(key: Key): Key {
  return ["format_1", ...key];
}

export function isFormat1(key: Key): boolean {
  return key[0] === "format_1";
}

/** Where the migration notes that it has converted an entry of format 1. */
export function receiptKey(key: Key): Key {
  return ["migration", ...key];
}

/** True for what describes this one database, and so is no part of a backup. */
export function isBookkeeping(key: Key): boolean {
  return isFormat1(key) || key[0] === "migration";
}

export function tooNew(version: number): Failure {
  return new Failure(
    "database_too_new",
    `The database has format ${version} and this Atelier reads format ${FORMAT_VERSION}. Upgrade Atelier.`,
  );
}

/**
 * Puts our format number where the older release looks, so that it refuses to start, and notes whether there is
 * anything to migrate. `beforeMigrating` runs first if so, and may run again.
 */
export function markFormat(
  db: Database,
  secretCheck?: string,
  beforeMigrating?: () => unknown,
): Promise<void> {
  return db.transact(async (tx) => {
    const [own, older] = await Promise.all([
      tx.get(FORMAT_KEY, formatRecord),
      tx.get(format1Key(FORMAT_KEY), formatRecord),
    ]);
    if (older && older.version > FORMAT_VERSION) throw tooNew(older.version);
    if (own && older?.version === FORMAT_VERSION) return;
    const marked = { version: FORMAT_VERSION, secretCheck: older?.secretCheck ?? secretCheck };
    tx.set(format1Key(FORMAT_KEY), marked);
    if (own) return;
    tx.set(FORMAT_KEY, marked);
    if (!older) return;
    await beforeMigrating?.();
    tx.set(MIGRATION_KEY, {});
  });
}

/** Refuses a later format, and marks a database that is new or has format 1. */
export async function checkFormat(
  db: Database,
  secretCheck: string,
  beforeMigrating: () => unknown,
): Promise<z.infer<typeof formatRecord> & { wasFormat1: boolean }> {
  const [format, migration] = await Promise.all([
    db.get(FORMAT_KEY, formatRecord),
    db.get(MIGRATION_KEY, z.unknown()),
  ]);
  if (format && format.version !== FORMAT_VERSION) throw tooNew(format.version);
  if (format) return { ...format, wasFormat1: migration !== undefined };
  await markFormat(db, secretCheck, beforeMigrating);
  return await checkFormat(db, secretCheck, beforeMigrating);
}
