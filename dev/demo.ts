/** The ordinary server, pointed at the three simulators, with credentials ready to paste. */
import { randomToken } from "../common/secrets.ts";
import { readSettings } from "../common/settings.ts";
import { loadTools } from "../server/catalogue/load.ts";
import { startHttp } from "../server/start.ts";
import { createAccessKey } from "../core/accounts/access_keys.ts";
import { startArk } from "./simulators/ark/mod.ts";
import { startPixelLab } from "./simulators/pixellab/mod.ts";
import { startStudio } from "./simulators/studio/mod.ts";
import { buildExample, serveExample } from "./harness/example.ts";
import { print } from "./harness/print.ts";
import { launch } from "./harness/process.ts";
import { killWorkers } from "./harness/workers.ts";

const YEAR_MS = 365 * 24 * 3600 * 1000;

const studio = startStudio({ latencyMs: 4000, recordRequests: false });
const pixellab = startPixelLab({ durations: { create: 8000, animate: 5000 }, recordRequests: false });
const ark = startArk({ latencyMs: 3000, recordRequests: false });
const folder = await Deno.makeTempDir({ prefix: "atelier-demo-" });

// Only PORT comes from outside, so that no real key or database can be mixed into the demo.
const upstreams = {
  ATELIER_DATA_DIR: folder,
  ATELIER_OUTPUT_DIR: `${folder}/output`,
  DREAMBOOTH_API_URL: studio.url,
  MCP_UPSTREAM_URL: pixellab.mcpUrl,
  PIXELLAB_API_KEYS: [pixellab.addAccount().key, pixellab.addAccount({ generations: 5000, slots: 10 }).key]
    .join(),
  ARK_BASE_URL: ark.baseUrl,
  ARK_API_KEY: ark.addKey(),
};
const adminToken = `demo-${randomToken(12)}`;
const settings = readSettings({ ...upstreams, PORT: Deno.env.get("PORT"), ATELIER_ADMIN_TOKEN: adminToken });
const server = await startHttp(settings, await loadTools()).catch((error) => {
  print(error.message);
  Deno.exit(1);
});
const { token: accessKey } = await createAccessKey(server.app.db, { name: "Demo" });
const studioToken = studio.issueToken("write", { ttlMs: YEAR_MS });

const game = serveExample(`${folder}/forest`);

const url = `${server.url}/mcp`;
const headers = { Authorization: `Bearer ${studioToken}`, "X-Api-Key": accessKey };
const headerFlags = (flag: string) =>
  Object.entries(headers).map(([name, value]) => `${flag} "${name}: ${value}"`).join(" ");
// A desktop app has a bare PATH and starts in any folder.
const stdio = { ...launch("main.ts", ["--stdio"], {}), env: upstreams };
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
  () => print(`Play it at http://127.0.0.1:${game.addr.port}/`),
  (error) => ending.signal.aborted || print(error.message),
);

await new Promise<void>((resolve) => {
  Deno.addSignalListener("SIGINT", resolve);
  if (Deno.build.os !== "windows") Deno.addSignalListener("SIGTERM", resolve);
});
ending.abort();
await building;
await killWorkers(folder);
await Promise.all([server.stop(), game.shutdown(), studio.close(), pixellab.close(), ark.close()]);
await Deno.remove(folder, { recursive: true });
Deno.exit(0);
