import assert from "node:assert/strict";
import { baseEnv, ROOT } from "./process.ts";

/** `deno task` downloads all that its lock file names, so large packages for tests have a lock of their own. */
export const OUTSIDE_CONFIG = `--config=${ROOT}dev/outside/deno.json`;

/** The path of such a package's main file. */
export async function outsideModule(name: string): Promise<string> {
  const script = `import { createRequire } from "node:module";
    console.log(createRequire(Deno.cwd() + "/").resolve(${JSON.stringify(name)}));`;
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", OUTSIDE_CONFIG, script],
    cwd: `${ROOT}dev/outside`,
    env: baseEnv(),
  }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).trim();
}
