/** The example game, built in a copy of its folder and served on loopback. */
import { execFile } from "node:child_process";
import fs from "node:fs";
import { dirname, extname, join } from "node:path";
import { promisify } from "node:util";
import { IS_DENO } from "../../common/runtime/deno.ts";
import { listen, type Listener } from "../../common/runtime/serve.ts";
import { outsideModule } from "./outside.ts";
import { launchAtelier, ROOT } from "./process.ts";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript" };

/** Under Node this runs in the packed build, which has the example and its engine beside `dist/`. */
const PACKED = join(import.meta.dirname ?? "", "../example");

export const EXAMPLE_FOLDER = IS_DENO ? `${ROOT}examples/forest` : PACKED;
export const EXAMPLE_FILES = ["art.yaml", "index.html", "game.js"];

async function phaserScript(): Promise<string> {
  return join(IS_DENO ? join(dirname(await outsideModule("phaser")), "../dist") : PACKED, "phaser.min.js");
}

/** Runs the `build` command on a copy in `folder`. `env` must name simulators. */
export async function buildExample(
  folder: string,
  env: Record<string, string>,
  signal?: AbortSignal,
): Promise<void> {
  fs.mkdirSync(folder, { recursive: true });
  for (const file of EXAMPLE_FILES) fs.copyFileSync(join(EXAMPLE_FOLDER, file), join(folder, file));
  const build = launchAtelier(["build", join(folder, "art.yaml"), "--max-generations", "60"], env);
  const building = promisify(execFile)(build.command, build.args, { env: build.env, cwd: folder });
  // Not the `signal` option, which would return before the command has let go of the folder.
  signal?.addEventListener("abort", () => building.child.kill());
  await building.catch(({ stdout, stderr }) => {
    throw new Error(`The example was not built: ${stdout}${stderr}`);
  });
}

export function serveExample(folder: string): Promise<Listener> {
  return listen({ hostname: "127.0.0.1", port: 0 }, async ({ url }) => {
    const name = new URL(url).pathname.replace(/\/$/, "/index.html");
    const path = name === "/phaser.min.js" ? await phaserScript() : join(folder, name);
    const bytes = await fs.promises.readFile(path).catch(() => undefined);
    const headers = { "content-type": TYPES[extname(path)] ?? "application/octet-stream" };
    return new Response(bytes, { status: bytes ? 200 : 404, headers });
  });
}
