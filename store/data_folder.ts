import { existsSync, linkSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Failure, StorageFailure } from "../common/errors.ts";
import { IS_DENO } from "../common/runtime/deno.ts";
import { randomToken } from "../common/secrets.ts";
import type { Engine, Snapshot } from "./engine.ts";
import { openKv } from "./engines/kv.ts";
import { openSqliteEngine, withDirectReads } from "./engines/sqlite.ts";

/** Linking a finished file into place lets two first starts agree on one. */
async function createOnce(path: string, fill?: (draft: string) => unknown): Promise<void> {
  if (existsSync(path)) return;
  const draft = `${path}.${crypto.randomUUID()}`;
  writeFileSync(draft, "", { mode: 0o600 });
  try {
    await fill?.(draft);
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}

/** A secret that is made at the first start and kept in the folder. */
export async function generatedSecret(folder: string, name: string): Promise<string> {
  const path = join(folder, name);
  await createOnce(path, (draft) => writeFileSync(draft, randomToken() + "\n"));
  const value = readFileSync(path, "utf8").trim();
  if (value) return value;
  throw new Failure("bad_setting", `${path} is empty. Restore it, or delete it to have a new one made.`);
}

/** Where the file is copied before it is migrated. */
function format1Backup(file: string): string {
  return join(dirname(file), "atelier-format-1.sqlite");
}

export function openSqlite(file: string): DatabaseSync {
  return new DatabaseSync(file, { timeout: 10_000 });
}

/** Both engines read and write the same file. */
export async function openFileEngine(file: string): Promise<Engine> {
  return IS_DENO ? await withDirectReads(await openKv(file), file) : await openSqliteEngine(file);
}

/** Copies the file as it stands at one moment, while others may be writing to it. */
async function copyDatabase(file: string, target: string): Promise<void> {
  // Not at the top, since Deploy's older Deno lacks it and would not start. It has no file to copy.
  const { backup } = await import("node:sqlite");
  using sqlite = openSqlite(file);
  // In one step, since a write between two would start it over. Deno allows `vacuum into` only with all permissions.
  await backup(sqlite, target, { rate: 2 ** 31 - 1 });
}

export async function snapshotOf(file: string): Promise<Snapshot> {
  const folder = mkdtempSync(join(dirname(file), "snapshot-"));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  try {
    await copyDatabase(file, join(folder, "copy.sqlite"));
    const copy = await openFileEngine(join(folder, "copy.sqlite"));
    return { list: (range, options) => copy.list(range, options), close: () => copy.close().then(remove) };
  } catch (error) {
    remove();
    throw error;
  }
}

/** Comes before the first write of a migration. Only Deno, which wrote format 1, begins one. */
export async function backUpFormat1(file: string): Promise<void> {
  if (!IS_DENO) {
    throw new Failure(
      "migration_needed",
      `${dirname(file)} holds the data of Atelier 0.1.0, and was left as it is. To upgrade it, run ` +
        "`deno task atelier jobs` once in a clone of this version, with ATELIER_DATA_DIR set to that folder.",
    );
  }
  try {
    await createOnce(format1Backup(file), (draft) => copyDatabase(file, draft));
  } catch (error) {
    const message =
      `The database was not upgraded, because its backup could not be written beside it: ${error}`;
    throw new StorageFailure("storage_failed", message);
  }
}

/** Deno KV ends the whole process when its own threads meet a damaged page, so this looks first. */
function isDamaged(file: string): boolean {
  try {
    using sqlite = openSqlite(file);
    return sqlite.prepare("pragma quick_check(1)").get()?.quick_check !== "ok";
  } catch (error) {
    // Any other trouble, such as a lock, is for the engine to wait out or report.
    return /malformed|not a database/.test(String(error));
  }
}

/** The path of the database file, which is made if it is missing and checked if it is not. */
export async function databaseFile(folder: string): Promise<string> {
  const file = join(folder, "atelier.sqlite");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Made here so that it is private even in a folder that is not.
    await createOnce(file);
  } catch (error) {
    throw new Failure("bad_setting", `ATELIER_DATA_DIR must be a folder that can be written: ${error}`);
  }
  if (!isDamaged(file)) return file;
  const older = format1Backup(file);
  throw new Failure(
    "database_unavailable",
    `The database ${file} is damaged, and was left as it is. Move it and its -wal and -shm files away. ` +
      "With a backup, move the folder `files` away too, and run `atelier restore <file>`." +
      (existsSync(older)
        ? ` With none, move ${older}, the backup from before the upgrade, into its place.`
        : ""),
  );
}
