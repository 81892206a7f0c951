import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { codeOf, Failure, invalidArgument, StorageFailure } from "../../common/errors.ts";
import type { Database } from "../database.ts";
import { entriesIn, type Snapshot, trip } from "../engine.ts";
import type { LastingStorage } from "../files/storage.ts";
import { isBookkeeping } from "../format.ts";
import { nameOf, rangeOf } from "../keys.ts";
import { ArchiveWriter, FILES, packRecords, RECORDS, verifyArchive } from "./archive.ts";

const MAX_READINGS = 6;
/** They change all the time, and nothing else has to agree with them. */
const UNCOMPARED: unknown[] = ["access_key_use", "lock", "rate"];

export interface Counts {
  records: number;
  files: number;
}

/** Adds the files that the archive lacks, and returns the members' names of all that exist now. */
async function addFiles(archive: ArchiveWriter, files: LastingStorage): Promise<string[]> {
  const names = await files.list();
  for (const name of names.filter((name) => !archive.members.has(FILES + name))) {
    const bytes = await files.get(name);
    if (bytes) await archive.add(FILES + name, bytes);
  }
  return names.map((name) => FILES + name);
}

/** Adds every record in place of those added before. The digest is the same for two readings of the same versions. */
async function addRecords(
  archive: ArchiveWriter,
  source: Pick<Snapshot, "list">,
  reading: number,
): Promise<{ count: number; digest: string }> {
  for (const name of archive.members.keys()) if (name.startsWith(RECORDS)) archive.members.delete(name);
  const digest = createHash("sha256");
  let count = 0;
  for await (const page of entriesIn(source, rangeOf({ prefix: [] }))) {
    const entries = page.filter(({ key }) => !isBookkeeping(key));
    if (entries.length === 0) continue;
    await archive.add(`${RECORDS}${reading}-${count}.jsonl.gz`, packRecords(entries));
    count += entries.length;
    for (const { key, version } of entries) {
      if (!UNCOMPARED.includes(key[0])) digest.update(nameOf(key) + version);
    }
  }
  return { count, digest: digest.digest("hex") };
}

/** Hosted KV has no snapshots. But if two readings in a row agree, all of it was true at the moment between them. */
async function addSettledRecords(archive: ArchiveWriter, { engine }: Database): Promise<number> {
  let earlier: string | undefined;
  for (let reading = 1; reading <= MAX_READINGS; reading++) {
    const { count, digest } = await addRecords(archive, engine, reading);
    if (digest === earlier) return count;
    earlier = digest;
  }
  throw new StorageFailure(
    "database_busy",
    "The database kept changing, so no backup was made. Try when it is quiet, or set MCP_ENABLED=off meanwhile.",
  );
}

/**
 * Files are copied just before and just after the moment that the records show, so each file that a record names is
 * there although the server goes on adding and deleting them. The first, long, copy only keeps the other two short.
 */
async function fill(archive: ArchiveWriter, db: Database, files: LastingStorage): Promise<Counts> {
  await addFiles(archive, files);
  const before = await addFiles(archive, files);
  const snapshot = await trip(async () => await db.engine.snapshot?.());
  try {
    const settled = snapshot ? 0 : await addSettledRecords(archive, db);
    const existing = new Set([...before, ...await addFiles(archive, files)]);
    const records = snapshot ? (await addRecords(archive, snapshot, 1)).count : settled;
    const copied = [...archive.members.keys()].filter((name) => name.startsWith(FILES));
    for (const name of copied) if (!existing.has(name)) archive.members.delete(name);
    return { records, files: copied.filter((name) => existing.has(name)).length };
  } finally {
    await snapshot?.close();
  }
}

/** Writes the database and the files to a new archive, which appears under `path` only once it has been verified. */
export async function backUp(db: Database, files: LastingStorage, path: string): Promise<Counts> {
  if (existsSync(path)) throw invalidArgument(`${path} exists already. Give the backup a new name.`);
  const draft = `${path}.${crypto.randomUUID()}.part`;
  const archive = new ArchiveWriter(draft);
  try {
    const counts = await fill(archive, db, files);
    await archive.finish(db.clock.now());
    await verifyArchive(draft);
    await rename(draft, path);
    return counts;
  } catch (error) {
    await archive.abort();
    await rm(draft).catch(() => {});
    if (error instanceof Failure || !codeOf(error)) throw error;
    throw new StorageFailure(
      "storage_failed",
      `${path} could not be written (${codeOf(error)}). Choose a folder that exists and has space.`,
    );
  }
}
