/** Writes an export on a local caller's own machine. */
import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { codeOf, Failure } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { saveFailure } from "../../store/files/local.ts";
import { numberedNames } from "../../store/files/names.ts";

/** Lists what we wrote in a folder, so that a later update can tell our files from a person's. */
export const RECORD = ".atelier-export.json";
/** Holds an update's new files until all are written. Making it is also the lock. */
const STAGING = ".atelier-update";
/** An update takes far less, so a lock this old was left by a process that was killed. */
const STALE_LOCK = 30 * SECOND;
const MAX_NAMED = 20;

/** The record travels with a project and may be anyone's, so its paths must stay inside the folder. */
const ownPath = z.string().regex(/^[^./\\:\0][^/\\:\0]*(\/[^./\\:\0][^/\\:\0]*)*$/);
/** Each file's digest. It has two while an update is under way, so one that was cut short can be run again. */
const record = z.object({ files: z.record(ownPath, z.array(z.string())) });

type Digests = Map<string, string[]>;

export interface FolderUpdate {
  written: string[];
  /** Our own files that the export no longer has. */
  removed: string[];
  /** Files that a person has changed, and that the update had no need to touch. */
  kept: string[];
}

/** Git may change a text file's line endings, which is no one's edit. */
function digestOf(path: string, bytes: Uint8Array): string {
  const isText = /\.(json|tres|tsx|ts|gd)$/.test(path);
  return hash("sha256", isText ? Buffer.from(bytes).toString().replaceAll("\r\n", "\n") : bytes);
}

/** `undefined` if nothing is there. A link or a folder in the way gives a digest that no file has. */
function digestOnDisk(folder: string, path: string): string | undefined {
  const parts = path.split("/");
  for (let depth = 1; depth <= parts.length; depth++) {
    const entry = fs.lstatSync(join(folder, ...parts.slice(0, depth)), { throwIfNoEntry: false });
    if (!entry) return undefined;
    if (depth < parts.length ? !entry.isDirectory() : !entry.isFile()) return "not a file";
  }
  return digestOf(path, fs.readFileSync(join(folder, path)));
}

/** A record that cannot be read proves nothing, so then no file counts as ours. */
function readRecord(path: string): Digests {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isFile()) return new Map();
  const text = new TextDecoder().decode(fs.readFileSync(path));
  return new Map(Object.entries(record.safeParse(parseJson(text)).data?.files ?? {}));
}

function recordBytes(digests: Digests): Uint8Array {
  const lines = [...digests.keys()].sort()
    .map((path) => `  ${JSON.stringify(path)}: ${JSON.stringify(digests.get(path))}`);
  return Buffer.from(`{"files": {\n${lines.join(",\n")}\n}}\n`);
}

export function listPaths(paths: string[]): string {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
  return paths.slice(0, MAX_NAMED).join(", ") + more;
}

function conflict(folder: string, paths: string[], before: Digests): Failure {
  const changed = paths.filter((path) => before.has(path));
  const foreign = paths.filter((path) => !before.has(path));
  const sentences = [
    `Nothing was written in ${folder}.`,
    changed.length > 0 && `Changed since the last export: ${listPaths(changed)}.`,
    foreign.length > 0 && `Not known to be from an export: ${listPaths(foreign)}.`,
    "Move or delete these and try again, or choose another name or folder.",
  ];
  return new Failure("export_conflict", sentences.filter(Boolean).join(" "));
}

function plan(folder: string, before: Digests, after: Digests): FolderUpdate {
  const update: FolderUpdate = { written: [], removed: [], kept: [] };
  const conflicts: string[] = [];
  for (const path of new Set([...after.keys(), ...before.keys()])) {
    const found = digestOnDisk(folder, path);
    const [wanted] = after.get(path) ?? [];
    const ours = before.get(path) ?? [];
    if (found === wanted) continue;
    if (found === undefined || ours.includes(found)) update[wanted ? "written" : "removed"].push(path);
    else if (!wanted || ours.includes(wanted)) update.kept.push(path);
    // The files name each other's frames, so writing only the rest would leave a set that does not fit together.
    else conflicts.push(path);
  }
  if (conflicts.length > 0) throw conflict(folder, conflicts, before);
  return update;
}

/** Puts each file in its place in turn, or takes it away if it has no bytes. A failure undoes every step. */
function replaceAll(folder: string, staging: string, changes: [string, Uint8Array?][]): void {
  for (const [step, [, bytes]] of changes.entries()) {
    if (bytes) fs.writeFileSync(join(staging, `new-${step}`), bytes);
  }
  const done: { target: string; old?: string }[] = [];
  try {
    for (const [step, [path, bytes]] of changes.entries()) {
      const target = join(folder, path);
      const old = fs.existsSync(target) ? join(staging, `old-${step}`) : undefined;
      // The old file is copied and not moved, so that the path is never empty.
      if (old) fs.copyFileSync(target, old);
      fs.mkdirSync(dirname(target), { recursive: true });
      if (bytes) fs.renameSync(join(staging, `new-${step}`), target);
      else fs.rmSync(target);
      done.push({ target, old });
    }
  } catch (error) {
    for (const { target, old } of done.reverse()) {
      if (old) fs.renameSync(old, target);
      else fs.rmSync(target);
    }
    throw error;
  }
}

/** False if the name is taken. */
function makeFolder(path: string): boolean {
  try {
    fs.mkdirSync(path);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

function lock(folder: string): string {
  const staging = join(folder, STAGING);
  const earlier = fs.lstatSync(staging, { throwIfNoEntry: false });
  if (earlier && Math.abs(Date.now() - earlier.mtimeMs) > STALE_LOCK) fs.rmSync(staging, { recursive: true });
  if (makeFolder(staging)) return staging;
  throw new Failure("export_busy", `Another export is writing to ${folder}. Try again shortly.`, {
    retryable: true,
  });
}

function applyUpdate(
  folder: string,
  staging: string,
  files: Map<string, Uint8Array>,
  recordName: string,
): FolderUpdate {
  const before = readRecord(join(folder, recordName));
  const after: Digests = new Map(
    Array.from(files, ([path, bytes]) => [ownPath.parse(path), [digestOf(path, bytes)]]),
  );
  const update = plan(folder, before, after);
  const during = new Map(before);
  for (const [path, digests] of after) during.set(path, [...before.get(path) ?? [], ...digests]);
  replaceAll(folder, staging, [
    [recordName, recordBytes(during)],
    ...[...update.written, ...update.removed].map((path): [string, Uint8Array?] => [path, files.get(path)]),
    [recordName, recordBytes(after)],
  ]);
  return update;
}

/**
 * Makes `folder` hold `files`, all or nothing. It throws `export_conflict` rather than replace a file that a person
 * has changed or that it did not write. It never awaits, so that nothing comes between its checks and its writes.
 */
export function updateFolder(
  folder: string,
  files: Map<string, Uint8Array>,
  recordName = RECORD,
): FolderUpdate {
  try {
    fs.mkdirSync(folder, { recursive: true });
    const staging = lock(folder);
    try {
      return applyUpdate(folder, staging, files, recordName);
    } finally {
      fs.rmSync(staging, { recursive: true });
    }
  } catch (error) {
    throw error instanceof Failure ? error : saveFailure(folder, error);
  }
}

/** Writes `files` in the first of `name`, `name-2`, … that is free in `parent`, and returns that folder. */
export function saveInNewFolder(parent: string, name: string, files: Map<string, Uint8Array>): string {
  const names = numberedNames(name);
  let folder = join(parent, names.next().value);
  try {
    fs.mkdirSync(parent, { recursive: true });
    // Making a folder fails if the name is taken, so two exports at once cannot share one.
    while (!makeFolder(folder)) folder = join(parent, names.next().value);
  } catch (error) {
    throw saveFailure(parent, error);
  }
  try {
    updateFolder(folder, files);
    return folder;
  } catch (error) {
    fs.rmSync(folder, { recursive: true });
    throw error;
  }
}
