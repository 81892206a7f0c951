/** The npm packages that `deno.lock` names, as folders on disk. */
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { z } from "zod";
import { ROOT } from "../harness/process.ts";

/** Never bundled: both carry native or LGPL code (libvips, libheif), which must stay replaceable. */
export const SEPARATE_PACKAGES = ["sharp", "heic-decode"];

export interface Target {
  os: string;
  cpu: string;
}

const manifest = z.object({
  name: z.string(),
  version: z.string(),
  license: z.string(),
  libc: z.array(z.string()).optional(),
});

export type Package = z.infer<typeof manifest> & { folder: string };

export function readPackage(folder: string): Package {
  return { ...manifest.parse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))), folder };
}

export function lockedVersion(name: string): string {
  const lock = JSON.parse(readFileSync(`${ROOT}deno.lock`, "utf8"));
  const version = Object.keys(lock.npm).find((id) => id.startsWith(`${name}@`))?.slice(name.length + 1);
  if (!version) throw new Error(`deno.lock does not name ${name}`);
  return version.replace(/_.*/, "");
}

interface InstallOptions {
  /** By default this machine. */
  target?: Target;
  /** The folder of the `deno.json` and `deno.lock` that name the packages. */
  project?: string;
}

/** Gives `folder` a `node_modules` with these imports and all that they need, at the locked versions. */
export function install(
  folder: string,
  imports: string[],
  { target, project = ROOT }: InstallOptions = {},
): void {
  mkdirSync(folder, { recursive: true });
  for (const file of ["deno.json", "deno.lock"]) copyFileSync(join(project, file), join(folder, file));
  writeFileSync(join(folder, "imports.ts"), imports.map((name) => `import "${name}";\n`).join(""));
  const flags = target ? [`--os=${target.os}`, `--arch=${target.cpu}`] : [];
  const args = ["install", "--quiet", "--node-modules-dir=auto", ...flags, "--entrypoint", "imports.ts"];
  execFileSync(process.execPath, args, { cwd: folder });
}

/** What `install` has put there. Deno names each package's place as `@scope+name@version`. */
export function installedPackages(folder: string): Package[] {
  const store = join(folder, "node_modules/.deno");
  return readdirSync(store)
    .map((id) => join(store, id, "node_modules", id.replace(/(?<=.)@.*/, "").replace("+", "/")))
    .filter((path) => existsSync(join(path, "package.json")))
    .map(readPackage);
}
