/** The ordinary server, pointed at the three simulators, with credentials ready to paste. */
import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { type Handler, listen, type Listener } from "../common/runtime/serve.ts";
import { randomToken } from "../common/secrets.ts";
import { readSettings } from "../common/settings.ts";
import { loadTools } from "../server/catalogue/load.ts";
import { startHttp } from "../server/start.ts";
import { createAccessKey } from "../core/accounts/access_keys.ts";
import { startArk } from "./simulators/ark/mod.ts";
import type { SimulatorOptions } from "./simulators/kit.ts";
import { startPixelLab } from "./simulators/pixellab/mod.ts";
import { startStudio } from "./simulators/studio/mod.ts";
import { buildExample, serveExample } from "./harness/example.ts";
import { print } from "./harness/print.ts";
import { launchAtelier } from "./harness/process.ts";
import { killWorkers } from "./harness/workers.ts";

const YEAR_MS = 365 * 24 * 3600 * 1000;

/** A simulator knows its URL as soon as it is made, and Node takes a moment to listen. So the ports come first. */
async function onPorts(count: number): Promise<SimulatorOptions> {
  const handlers: Handler[] = [];
  const listeners = await Promise.all(
    Array.from(
      { length: count },
      (_, index) =>
        listen(
          { hostname: "127.0.0.1", port: 0 },
          (request, connection) => handlers[index]?.(request, connection) ?? Response.error(),
        ),
    ),
  );
  const serve = (handler: Handler): Listener => {
    const listener = listeners[handlers.push(handler) - 1];
    assert.ok(listener, "The simulator needs another port");
    return listener;
  };
  return { serve, recordRequests: false };
}

const studio = startStudio({ ...await onPorts(1), latencyMs: 4000 });
const pixellab = startPixelLab({ ...await onPorts(2), durations: { create: 8000, animate: 5000 } });
const ark = startArk({ ...await onPorts(1), latencyMs: 3000 });
const folder = await mkdtemp(join(tmpdir(), "atelier-demo-"));

// Only PORT comes from outside, so that no real key or database can be mixed into the demo.
const upstreams = {
  ATELIER_DATA_DIR: folder,
  ATELIER_OUTPUT_DIR: join(folder, "output"),
  DREAMBOOTH_API_URL: studio.url,
  MCP_UPSTREAM_URL: pixellab.mcpUrl,
  PIXELLAB_API_KEYS: [pixellab.addAccount().key, pixellab.addAccount({ generations: 5000, slots: 10 }).key]
    .join(),
  ARK_BASE_URL: ark.baseUrl,
  ARK_API_KEY: ark.addKey(),
};
const adminToken = `demo-${randomToken(12)}`;
const settings = readSettings({ ...upstreams, PORT: process.env.PORT, ATELIER_ADMIN_TOKEN: adminToken });
const server = await startHttp(settings, await loadTools()).catch((error) => {
  print(error.message);
  process.exit(1);
});
const { token: accessKey } = await createAccessKey(server.app.db, { name: "Demo" });
const studioToken = studio.issueToken("write", { ttlMs: YEAR_MS });

const game = await serveExample(`${folder}/forest`);

const url = `${server.url}/mcp`;
const headers = { Authorization: `Bearer ${studioToken}`, "X-Api-Key": accessKey };
const headerFlags = (flag: string) =>
  Object.entries(headers).map(([name, value]) => `${flag} "${name}: ${value}"`).join(" ");
// A desktop app has a bare PATH and starts in any folder.
const stdio = { ...launchAtelier(["--stdio"], {}), env: upstreams };
const call = {
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "generate_images", arguments: { prompt: "a lake at dawn" } },
};

print(`
Atelier demo. SIMULATED: Studio, PixelLab and Ark are stand-ins on this machine.
Nothing is billed, the pictures are placeholders, and everything is discarded on exit.

  MCP           ${url}
  Access key    ${accessKey}
  Studio token  ${studioToken}
  Console       ${server.url}/admin
  Admin token   ${adminToken}

Claude Code:
  claude mcp add --transport http atelier-demo ${url} ${headerFlags("--header")}

Cursor and other clients that read mcp.json:
  ${JSON.stringify({ mcpServers: { "atelier-demo": { url, headers } } })}

Claude Desktop, over stdio, while this demo runs:
  ${JSON.stringify({ mcpServers: { "atelier-demo": stdio } })}

With no client:
  curl ${url} ${headerFlags("-H")} -H "Content-Type: application/json" -d '${JSON.stringify(call)}'

Then ask: "How did my Bandung booth do this week?", "Make a knight that walks in 8 directions, for Godot",
or "Draw three lakes at dawn". Ctrl-C ends the demo.
`);

print("Building the example game's art from examples/forest/art.yaml…");
const ending = new AbortController();
const building = buildExample(`${folder}/forest`, upstreams, ending.signal).then(
  () => print(`Play it at http://127.0.0.1:${game.port}/`),
  (error) => ending.signal.aborted || print(error.message),
);

await new Promise<void>((resolve) => {
  process.on("SIGINT", () => resolve());
  if (process.platform !== "win32") process.on("SIGTERM", () => resolve());
});
ending.abort();
await building;
await killWorkers(folder);
await Promise.all([server.stop(), game.shutdown(), studio.close(), pixellab.close(), ark.close()]);
// A worker that was just starting may still be writing there.
await rm(folder, { recursive: true, force: true, maxRetries: 5 });
process.exit(0);
