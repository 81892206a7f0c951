import { resolve } from "node:path";
import process from "node:process";

/** A path as the person who typed it means it. `deno task` moves to Atelier's folder, and says where it was started. */
export function fullPath(typed: string): string {
  return resolve(process.env.INIT_CWD ?? "", typed);
}
