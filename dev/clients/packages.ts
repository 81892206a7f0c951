/** The outside programs that are tried. They are far too large for the project's lock file. */
import { homedir } from "node:os";
import { join } from "node:path";

export const VERSIONS = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.4",
  "opencode-ai": "1.19.5",
  "@google/gemini-cli": "0.72.0",
  "@openai/agents-core": "0.20.0",
  zod: "4",
};

/** Resolves to the folder that holds their `node_modules`. */
export async function installPackages(): Promise<string> {
  const folder = join(Deno.env.get("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "atelier-clients");
  await Deno.mkdir(folder, { recursive: true });
  await Deno.writeTextFile(
    join(folder, "package.json"),
    JSON.stringify({ private: true, dependencies: VERSIONS }),
  );
  const args = ["install", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"];
  const { success } = await new Deno.Command("npm", { args, cwd: folder }).spawn().status;
  if (!success) throw new Error(`npm could not install the clients in ${folder}.`);
  return folder;
}
