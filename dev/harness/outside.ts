import assert from "node:assert/strict";
import outside from "../outside/deno.json" with { type: "json" };
import { baseEnv, ROOT } from "./process.ts";

/** `deno task` downloads all that its lock file names, so large packages for tests have a lock of their own. */
export const OUTSIDE_CONFIG = `--config=${ROOT}dev/outside/deno.json`;

export type OutsidePackage = keyof typeof outside.imports;

/** The path of such a package's main file. A fresh clone has none of them, so it alone is downloaded first. */
export async function outsideModule(name: OutsidePackage, env = baseEnv()): Promise<string> {
  async function deno(command: string, ...args: string[]): Promise<string> {
    const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args: [command, OUTSIDE_CONFIG, ...args],
      cwd: `${ROOT}dev/outside`,
      env,
    }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout).trim();
  }
  await deno("cache", "--frozen", "--unstable-npm-lazy-caching", outside.imports[name]);
  const script = `import { createRequire } from "node:module";
    console.log(createRequire(Deno.cwd() + "/").resolve(${JSON.stringify(name)}));`;
  return await deno("eval", script);
}
