/** A local pack's files on disk. */
import fs from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { canonicalJson, parseJson } from "../../common/json.ts";
import { digest } from "../../common/secrets.ts";
import { type FolderUpdate, RECORD, updateFolder } from "../export/folder.ts";
import { type Folder, folderName } from "./folders.ts";
import { isLink, type Project } from "./project.ts";

const record = z.object({ files: z.record(z.string(), z.unknown()) });

function textOf(path: string): string | undefined {
  if (!fs.existsSync(path) || !fs.lstatSync(path).isFile()) return undefined;
  return new TextDecoder().decode(fs.readFileSync(path)).replaceAll("\r\n", "\n");
}

/** A digest of what a folder should be exported from and of what was last written there, if all of that is there. */
export function stampOf({ output }: Project, one: Folder): string | undefined {
  const path = join(output, folderName(one.entry));
  const files = record.safeParse(parseJson(textOf(join(path, RECORD)) ?? "")).data?.files;
  if (!files || !Object.keys(files).every((file) => fs.existsSync(`${path}/${file}`))) return undefined;
  return digest(canonicalJson([one, files])).slice(0, 22);
}

function ownFolder({ output }: Project, name: string): string {
  const path = join(output, name);
  if (isLink(path)) {
    throw new Failure("export_conflict", `${path} is a link, so nothing was written. Remove it.`);
  }
  return path;
}

export function writeFolder(
  project: Project,
  { entry }: Folder,
  files: Map<string, Uint8Array>,
): FolderUpdate {
  return updateFolder(ownFolder(project, folderName(entry)), files);
}

function removeIfEmpty(path: string): void {
  for (const entry of fs.readdirSync(path, { withFileTypes: true })) {
    if (entry.isDirectory()) removeIfEmpty(join(path, entry.name));
  }
  if (fs.readdirSync(path).length === 0) fs.rmdirSync(path);
}

/** Takes our own files out of a folder whose entry is gone. Returns those that a person has changed, which stay. */
export function clearFolder(project: Project, name: string): string[] {
  const path = ownFolder(project, name);
  if (!textOf(join(path, RECORD))) return [];
  const { kept } = updateFolder(path, new Map());
  fs.rmSync(join(path, RECORD));
  removeIfEmpty(path);
  return kept;
}

/** Packs may share an output folder, so each has its own record there. */
export function writeNameFiles({ output, lock }: Project, files: Map<string, Uint8Array>): FolderUpdate {
  return updateFolder(output, files, `.atelier-${basename(lock, ".lock.json")}.json`);
}

export function hasNameFiles({ output }: Project, files: Map<string, Uint8Array>): boolean {
  return [...files].every(([name, bytes]) => textOf(join(output, name)) === new TextDecoder().decode(bytes));
}
