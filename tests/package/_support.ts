import assert from "node:assert/strict";
import { delimiter, dirname } from "node:path";
import { NODE } from "../../dev/harness/node.ts";
import { baseEnv } from "../../dev/harness/process.ts";

/** A `PATH` on which `node`, `npm` and `npx` are Node 24's. */
export function nodeEnv(): Record<string, string> {
  return { ...baseEnv(), PATH: dirname(NODE) + delimiter + baseEnv().PATH };
}

export async function attempt(cwd: string, [command = "", ...args]: string[], env = {}) {
  const child = new Deno.Command(command, { args, cwd, env: { ...nodeEnv(), ...env }, clearEnv: true });
  const { code, stdout, stderr } = await child.output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

/** The output of a command that must succeed. */
export async function run(cwd: string, command: string[], env = {}): Promise<string> {
  const { code, stdout, stderr } = await attempt(cwd, command, env);
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}
