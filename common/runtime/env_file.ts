/** The file of settings, which Deno reads before the program starts, and `node.ts` reads under Node. */
import { type Buffer, isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { codeOf } from "../errors.ts";
import { IS_DENO } from "./deno.ts";
import { SOURCE_FOLDER } from "./launch.ts";

/**
 * Under Node it is ATELIER_ENV_FILE or `.env`. A stdio server reads only the first, since its client chooses the
 * folder: any project opened there could name an upstream URL of its own, and be sent the keys.
 */
export function envFile(): string | undefined {
  const args = process.argv.slice(2);
  const isStartedByClient = args.includes("--stdio") || args[0] === "worker";
  const path = IS_DENO
    ? SOURCE_FOLDER && join(SOURCE_FOLDER, ".env")
    : process.env.ATELIER_ENV_FILE || (isStartedByClient ? undefined : ".env");
  return path && statSync(path, { throwIfNoEntry: false })?.isFile() ? path : undefined;
}

/** Why its settings may not have been read. The runtimes pass over such a file, or part of it, without a word. */
export function envFileProblem(path = envFile()): string | undefined {
  if (!path) return undefined;
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    return `${path} could not be read (${codeOf(error)}), so its settings are missing.`;
  }
  if (!isUtf8(bytes) || bytes.includes(0)) {
    return `${path} is not UTF-8, so its settings may be missing. Windows PowerShell's > writes UTF-16.`;
  }
  if (/\r[^\r\n]/.test(bytes.toString())) {
    return `${path} ends its lines with CR alone, so they were read as one.`;
  }
}
