/** How this copy of Atelier is started again: by a client, as its own worker, or by a person. */
import { join, resolve } from "node:path";
import process from "node:process";
import { IS_DENO } from "./deno.ts";

export interface Launch {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** The `atelier` permission set, less `run`, as a worker starts nothing. */
export const WORKER_PERMISSIONS = ["net", "env", "read", "write", "sys", "ffi"] as const;

/** What a person types before a command's name. */
export const COMMAND: string = IS_DENO ? "deno task atelier" : "atelier";

export const DEMO_COMMAND: string = IS_DENO ? "deno task demo" : "atelier demo";

/** Inside Claude Desktop's built-in Node, the executable is the app itself, which runs no script. */
export const CAN_START_WORKER: boolean = !process.versions.electron;

/** The project's folder under Deno, unless it runs from a URL. Node runs a bundle, which has no such folder. */
export const SOURCE_FOLDER: string | undefined = IS_DENO && import.meta.dirname
  ? join(import.meta.dirname, "../..")
  : undefined;

/** `deno task pack` puts every file of the bundle in one folder, so this holds wherever this code lands. */
export function bundleEntry(): string {
  return join(import.meta.dirname ?? "", "atelier.js");
}

/** Desktop clients start a server from any folder and with a bare environment, so every path is absolute. */
export function stdioLaunch(): Launch {
  const command = process.execPath;
  if (!IS_DENO) {
    const env = { ATELIER_ENV_FILE: resolve(process.env.ATELIER_ENV_FILE || ".env") };
    return { command, args: [bundleEntry(), "--stdio"], env };
  }
  const launch = SOURCE_FOLDER
    ? [
      "-P=atelier",
      `--config=${join(SOURCE_FOLDER, "deno.json")}`,
      `--env-file=${join(SOURCE_FOLDER, ".env")}`,
      join(SOURCE_FOLDER, "main.ts"),
    ]
    : ["-A", "--unstable-kv", Deno.mainModule];
  return { command, args: ["run", ...launch, "--stdio"] };
}

/** `entry` is a module that runs a worker, with its arguments. */
export function workerLaunch(entry?: string[]): Launch {
  const command = process.execPath;
  if (!IS_DENO) return { command, args: entry ?? [bundleEntry(), "worker"] };
  const config = SOURCE_FOLDER ? `--config=${join(SOURCE_FOLDER, "deno.json")}` : "--unstable-kv";
  const flags = ["--quiet", "--no-prompt", config, ...WORKER_PERMISSIONS.map((name) => `--allow-${name}`)];
  return { command, args: ["run", ...flags, ...entry ?? [import.meta.resolve("../../main.ts"), "worker"]] };
}
