/** The example game, built in a copy of its folder and served on loopback. */
import fs from "node:fs";
import { dirname, extname, join } from "node:path";
import { outsideModule } from "./outside.ts";
import { launch, ROOT } from "./process.ts";

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript" };

/** Runs the `build` command on a copy in `folder`. `env` must name simulators. */
export async function buildExample(
  folder: string,
  env: Record<string, string>,
  signal?: AbortSignal,
): Promise<void> {
  fs.mkdirSync(folder, { recursive: true });
  for (const file of ["art.yaml", "index.html", "game.js"]) {
    fs.copyFileSync(`${ROOT}examples/forest/${file}`, join(folder, file));
  }
  const { command, ...options } = launch("main.ts", [
    "build",
    join(folder, "art.yaml"),
    "--max-generations",
    "60",
  ], env);
  const { success, stdout, stderr } = await new Deno.Command(command, { ...options, clearEnv: true, signal })
    .output();
  const decoder = new TextDecoder();
  if (!success) {
    throw new Error(`The example was not built: ${decoder.decode(stdout)}${decoder.decode(stderr)}`);
  }
}

export function serveExample(folder: string): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async ({ url }) => {
    const name = new URL(url).pathname.replace(/\/$/, "/index.html");
    const path = name === "/phaser.min.js"
      ? join(dirname(await outsideModule("phaser")), "../dist/phaser.min.js")
      : join(folder, name);
    const bytes = await Deno.readFile(path).catch(() => undefined);
    const headers = { "content-type": TYPES[extname(path)] ?? "application/octet-stream" };
    return new Response(bytes, { status: bytes ? 200 : 404, headers });
  });
}
