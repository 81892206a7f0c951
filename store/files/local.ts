/** Files on a local caller's own machine. Only a caller on stdio may reach these. */
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { fileURLToPath } from "node:url";
import { codeOf, Failure, invalidArgument } from "../../common/errors.ts";
import { pathHoldsVariable } from "../../common/unexpanded.ts";
import { claimName } from "./names.ts";

export { fileStem } from "./names.ts";

const REASONS: Record<string, string> = {
  ENOENT: "no such file or folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  ENOSPC: "the disk is full",
  EROFS: "the disk is read-only",
  ENOTDIR: "part of it is not a folder",
  EEXIST: "a file has that name",
};
/** Faults that may be over in a moment. */
const PASSING = ["ENOSPC", "EDQUOT", "EIO", "EBUSY", "EMFILE", "ENFILE"];
/** `$HOME`, `${HOME}` or `%USERPROFILE%` at the start of a path. */
const HOME = /^(~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=$|[\\/])/i;

/** A path as people paste it: quoted, from the home folder, as a `file:` URL, or with Explorer's direction marks. */
export function pastedPath(text: string): string {
  const path = text.replace(/[\u202a-\u202e]/g, "").trim().replace(/^(?:& )?["'“‘`<](.*)["'”’`>]$/s, "$1");
  if (!/^file:/i.test(path)) return path.replace(HOME, () => homedir());
  try {
    return fileURLToPath(path);
  } catch {
    throw invalidArgument("That file: URL does not name a path on this machine. Give the full path instead.");
  }
}

function reasonOf(error: unknown): string {
  const code = codeOf(error) ?? "not a valid path";
  return REASONS[code] ?? code;
}

export function saveFailure(folder: string, cause: unknown): Failure {
  const message = `Files cannot be saved in ${folder} (${reasonOf(cause)}). Choose another output_dir.`;
  return new Failure("save_failed", message, { cause, retryable: PASSING.includes(codeOf(cause) ?? "") });
}

/**
 * A plain name is a folder inside `parent`. A path from the working folder (`./art`) is refused, because desktop
 * clients start the server in a folder of their own choosing.
 */
export function outputFolder(text: string, parent?: string): string {
  const path = pastedPath(text);
  if (pathHoldsVariable(path)) {
    throw invalidArgument("output_dir holds a variable that was not expanded. Give the full path.");
  }
  if (isAbsolute(path)) return resolve(path);
  const isPlain = !/(^|[\\/])\.\.?($|[\\/])|[$%:]/.test(path);
  if (parent && isPlain) return resolve(parent, path);
  throw invalidArgument(`output_dir must be a full path, such as ${resolve(path)}.`);
}

/** Makes the folder and proves that it takes files, so that a bad one is found before anything is paid. */
export async function prepareFolder(folder: string): Promise<void> {
  const probe = join(folder, `.atelier-${crypto.randomUUID()}`);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(probe, "");
    await rm(probe);
  } catch (error) {
    throw saveFailure(folder, error);
  }
}

type Contents = [path: string, bytes: Uint8Array][];

async function createAll(files: Contents): Promise<boolean> {
  const created: string[] = [];
  for (const [path, bytes] of files) {
    try {
      await writeFile(path, bytes, { flag: "wx" });
      created.push(path);
    } catch (error) {
      const isTaken = codeOf(error) === "EEXIST";
      for (const ours of isTaken ? created : [...created, path]) await rm(ours, { force: true });
      if (isTaken) return false;
      throw error;
    }
  }
  return true;
}

async function holdsAll(files: Contents): Promise<boolean> {
  for (const [path, bytes] of files) {
    const info = await stat(path).catch(() => undefined);
    if (!info?.isFile() || info.size !== bytes.length || !(await readFile(path)).equals(bytes)) return false;
  }
  return true;
}

/**
 * Saves files that belong together, keyed by extension, under the first of `stem`, `stem-2`, … that is free for
 * all of them or holds just these bytes already. So saving again makes no second copy, and nothing is ever
 * overwritten, even by two processes at once. Returns the path less its extension.
 */
export async function saveNew(
  folder: string,
  stem: string,
  files: Record<string, Uint8Array>,
): Promise<string> {
  try {
    await mkdir(folder, { recursive: true });
    const name = await claimName(stem, async (name) => {
      const contents: Contents = Object.entries(files).map((
        [type, bytes],
      ) => [join(folder, `${name}.${type}`), bytes]);
      return await holdsAll(contents) || await createAll(contents);
    });
    return join(folder, name);
  } catch (error) {
    throw saveFailure(folder, error);
  }
}

/** The ways to read a path: as it stands, without a shell's escapes, and without a URL's. */
function spellings(path: string): string[] {
  const unescaped = path.replaceAll("'\\''", "'").replace(/\\([^\w])/g, "$1");
  return [...new Set([path, unescaped, percentDecoded(path)])].map((spelling) => resolve(spelling));
}

/** Hides what cannot be seen or typed: how accents are composed, and which kind of space or apostrophe it is. */
function asTyped(name: string): string {
  return name.normalize("NFC").replace(/\s/g, " ").replace(/[‘’]/g, "'");
}

/** The path that exists and looks the same, if there is just one. */
async function lookalike(path: string): Promise<string | undefined> {
  if (await stat(path).catch(() => undefined)) return path;
  const folder = dirname(path) === path ? undefined : await lookalike(dirname(path));
  if (!folder) return undefined;
  const names = await readdir(folder).catch(() => []);
  const [name, ...others] = names.filter((name) => asTyped(name) === asTyped(basename(path)));
  return name && others.length === 0 ? join(folder, name) : undefined;
}

export interface LocalFile {
  path: string;
  bytes: number;
  read(): Promise<Uint8Array>;
}

/** Finds a file without reading it, so that its length can be judged first. */
export async function findFile(label: string, text: string): Promise<LocalFile> {
  const given = pastedPath(text);
  const found = await Promise.all(spellings(given).map(lookalike));
  const path = found.find(Boolean) ?? resolve(given);
  const unreadable = (reason: string): Failure =>
    invalidArgument(
      `${label} cannot be read at ${path.slice(0, 300)} (${reason}). Give the full path of an image.`,
    );
  const refuse = (error: unknown): never => {
    throw unreadable(reasonOf(error));
  };
  const info = await stat(path).catch(refuse);
  if (!info.isFile()) throw unreadable("not a file");
  return { path, bytes: info.size, read: () => readFile(path).catch(refuse) };
}
