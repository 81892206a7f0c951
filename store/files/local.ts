/** Files on a local caller's own machine. Only a caller on stdio may reach these. */
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Failure, invalidArgument } from "../../common/errors.ts";

/** A path as people paste it: quoted, from `~`, or as a `file:` URL. */
export function pastedPath(text: string): string {
  const path = text.trim().replace(/^(["'])(.*)\1$/s, "$2");
  if (!/^file:/i.test(path)) return path.replace(/^~(?=$|[\\/])/, () => homedir());
  try {
    return fileURLToPath(path);
  } catch {
    throw invalidArgument("That file: URL does not name a path on this machine. Give the full path instead.");
  }
}

function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message.replace(/\s*(\(os error|: \w+ ').*/s, "").slice(0, 200) : "";
}

function saveFailure(folder: string, cause: unknown): Failure {
  const message = `Files cannot be saved in ${folder} (${reasonOf(cause)}). Choose another output_dir.`;
  return new Failure("save_failed", message, { cause });
}

/**
 * A plain name is a folder inside `parent`. A path from the working folder (`./art`) is refused, because desktop
 * clients start the server in a folder of their own choosing.
 */
export function outputFolder(text: string, parent?: string): string {
  const path = pastedPath(text);
  if (isAbsolute(path)) return resolve(path);
  const isPlain = !/(^|[\\/])\.\.?($|[\\/])|[$%:]/.test(path);
  if (parent && isPlain) return resolve(parent, path);
  throw invalidArgument(`output_dir must be a full path, such as ${resolve(path)}.`);
}

/** Makes the folder and proves that it takes files, so that a bad one is found before anything is paid. */
export async function prepareFolder(folder: string): Promise<void> {
  try {
    await Deno.mkdir(folder, { recursive: true });
    await Deno.remove(await Deno.makeTempFile({ dir: folder, prefix: ".atelier" }));
  } catch (error) {
    throw saveFailure(folder, error);
  }
}

/** Letters and digits of any script, short enough for every file system. */
export function fileStem(text: string): string {
  const words = text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-/, "");
  return [...words].slice(0, 40).join("").replace(/-$/, "") || "image";
}

async function createAll(files: [path: string, bytes: Uint8Array][]): Promise<boolean> {
  const created: string[] = [];
  try {
    for (const [path, bytes] of files) {
      using file = await Deno.open(path, { write: true, createNew: true });
      created.push(path);
      for (let done = 0; done < bytes.length;) done += await file.write(bytes.subarray(done));
    }
    return true;
  } catch (error) {
    for (const path of created) await Deno.remove(path);
    if (error instanceof Deno.errors.AlreadyExists) return false;
    throw error;
  }
}

/**
 * Saves files that belong together, keyed by extension, under the first of `stem`, `stem-2`, … that is free for
 * all of them. Nothing is ever overwritten, even by two processes at once. Returns the path less its extension.
 */
export async function saveNew(
  folder: string,
  stem: string,
  files: Record<string, Uint8Array>,
): Promise<string> {
  try {
    await Deno.mkdir(folder, { recursive: true });
    for (let attempt = 1;; attempt++) {
      const base = join(folder, attempt === 1 ? stem : `${stem}-${attempt}`);
      if (await createAll(Object.entries(files).map(([type, bytes]) => [`${base}.${type}`, bytes]))) {
        return base;
      }
    }
  } catch (error) {
    throw saveFailure(folder, error);
  }
}

export interface LocalFile {
  bytes: number;
  read(): Promise<Uint8Array>;
  open(): Promise<AsyncIterable<Uint8Array>>;
}

/** Finds a file without reading it, so that its length can be judged first. */
export async function findFile(label: string, text: string): Promise<LocalFile> {
  const path = resolve(pastedPath(text));
  const unreadable = (reason: string) =>
    invalidArgument(
      `${label} cannot be read at ${path.slice(0, 300)} (${reason}). Give the full path of an image.`,
    );
  const refuse = (error: unknown): never => {
    throw unreadable(reasonOf(error));
  };
  const info = await Deno.stat(path).catch(refuse);
  if (!info.isFile) throw unreadable("not a file");
  return {
    bytes: info.size,
    read: () => Deno.readFile(path).catch(refuse),
    open: () => Deno.open(path).then((file) => file.readable, refuse),
  };
}
