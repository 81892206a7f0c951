/** Release 0.1 itself, taken from this repository's history and run as a process against a world's simulators. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { type Args, connectStdio, type Launch, type Loose, type TestClient } from "./client.ts";
import { baseEnv, ROOT, type ServerProcess, spawnServer } from "./process.ts";
import { ADMIN_TOKEN, type World } from "./world.ts";

const COMMIT = "290efa5";
const ENTRY = "tests/support/process_entry.ts";

function run(command: string, args: string[], cwd = ROOT): boolean {
  return new Deno.Command(command, { args, cwd, stdout: "null", stderr: "null" }).outputSync().success;
}

/** False in a shallow clone. Give `ignore: !hasRelease` to a test that needs it. */
export const hasRelease = run("git", ["cat-file", "-e", `${COMMIT}^{commit}`]);

let folder: string | undefined;

function releaseFolder(): string {
  if (folder) return folder;
  const made = folder = Deno.makeTempDirSync({ prefix: "atelier-release-" });
  addEventListener("unload", () => Deno.removeSync(made, { recursive: true }));
  const archive = join(made, "release.tar");
  assert.ok(
    run("git", ["archive", `--output=${archive}`, COMMIT]) && run("tar", ["-xf", archive, "-C", made]),
  );
  // With an empty cache, its sign-in fails unless its packages are installed first.
  const isInstalled = run(Deno.execPath(), ["install", "--frozen", "--entrypoint", ENTRY], made);
  assert.ok(isInstalled, "The release's dependencies could not be installed");
  return made;
}

/** Its own configuration and lock file name its dependencies, and it follows the world's clock. */
function launchRelease(world: World, transport: "http" | "stdio"): Launch {
  const root = releaseFolder();
  const entry = [join(root, ENTRY), transport, join(world.folder, "clock")];
  return {
    command: Deno.execPath(),
    args: ["run", "-q", "-P=atelier", "--no-prompt", `--config=${join(root, "deno.json")}`, ...entry],
    env: { ...baseEnv(), ...world.env },
  };
}

/** Use as `await using release = await spawnRelease(world)`, before the world's own server is started. */
export async function spawnRelease(world: World): Promise<ServerProcess & AsyncDisposable> {
  const server = await spawnServer(launchRelease(world, "http"));
  return {
    ...server,
    async [Symbol.asyncDispose]() {
      await server.kill();
    },
  };
}

export function releaseOverStdio(world: World): Promise<TestClient> {
  return connectStdio(launchRelease(world, "stdio"), "sdk1");
}

/** One call of either release's admin API. A route is written "POST /mcp-keys". */
export async function callAdmin(server: { url: string }, route: string, body?: Args): Promise<Loose> {
  const [method, path] = route.split(" ");
  const response = await fetch(`${server.url}/api/v1/admin${path}`, {
    method,
    headers: { "content-type": "application/json", authorization: `Bearer ${ADMIN_TOKEN}` },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  assert.ok(response.ok, `${route} gave ${text}`);
  return JSON.parse(text);
}
