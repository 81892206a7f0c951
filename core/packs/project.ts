/** Where a local pack reads and writes. A manifest may be a stranger's, so nothing in it can lead outside. */
import fs from "node:fs";
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { invalidArgument } from "../../common/errors.ts";
import { fileStem, outputFolder, pastedPath } from "../../store/files/local.ts";
import { manifestTooLarge, MAX_MANIFEST_BYTES } from "./source.ts";

export const project = z.object({ folder: z.string(), lock: z.string(), output: z.string() });
export type Project = z.infer<typeof project>;

function isFile(path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isFile();
}

function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return !isAbsolute(route) && route.split(sep)[0] !== "..";
}

export function isLink(path: string): boolean {
  return fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

export function readManifestFile(given: string): { path: string; text: string } {
  const pasted = pastedPath(given);
  if (!isAbsolute(pasted)) throw invalidArgument(`path must be a full path, such as ${resolve(pasted)}.`);
  if (!isFile(pasted)) throw invalidArgument(`There is no file at ${pasted}. Give the manifest's full path.`);
  const path = join(fs.realpathSync(dirname(pasted)), basename(pasted));
  if (!isInside(dirname(path), fs.realpathSync(path))) {
    throw invalidArgument(`${path} is a link to another folder. Give the manifest's own path.`);
  }
  if (fs.statSync(path).size > MAX_MANIFEST_BYTES) throw manifestTooLarge();
  try {
    return { path, text: new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(path)) };
  } catch {
    throw invalidArgument(`${path} cannot be read as text. Save it as UTF-8, and check who may read it.`);
  }
}

/** A manifest that comes as text has `output_dir` as its project, or else a folder of its name in the usual one. */
export function projectOf(
  { path, name, outputDir }: { path?: string; name: string; outputDir?: string },
  usual: string,
): Project {
  if (!path) {
    const folder = outputDir ? outputFolder(outputDir, usual) : join(usual, fileStem(name));
    return { folder, output: folder, lock: join(folder, `${fileStem(name)}.lock.json`) };
  }
  const folder = dirname(path);
  const output = outputDir ? outputFolder(outputDir, folder) : join(folder, "assets");
  if (!outputDir && isLink(output) && !(fs.existsSync(output) && isInside(folder, fs.realpathSync(output)))) {
    throw invalidArgument(
      `${output} is a link that leads out of the project. If it is yours, give it as output_dir.`,
    );
  }
  return { folder, output, lock: join(folder, `${basename(path, extname(path))}.lock.json`) };
}

/** The real path of a file that a manifest names. What lies outside is not looked at. */
export function fileInProject({ folder }: Project, given: string): string {
  const outside = invalidArgument("must be a path from the manifest's folder that stays inside it.");
  const path = resolve(folder, given.replaceAll("\\", "/"));
  if (/^[\\/~]|[:\0]/.test(given) || !isInside(folder, path)) throw outside;
  if (!isFile(path)) throw invalidArgument(`there is no file ${JSON.stringify(given)} in the project.`);
  const real = fs.realpathSync(path);
  if (!isInside(fs.realpathSync(folder), real)) throw outside;
  return real;
}
