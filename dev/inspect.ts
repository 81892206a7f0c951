/** Starts the real entry point against the simulators, and shows what a client sees over each transport. */
import { connectStdio, type TestClient } from "./harness/client.ts";
import { print } from "./harness/print.ts";
import { launch, spawnServer } from "./harness/process.ts";
import { startWorld } from "./harness/world.ts";

async function inspect(label: string, connect: () => Promise<TestClient>): Promise<void> {
  const client = await connect();
  const server = client.sdk.getServerVersion();
  const tools = await client.tools();
  const { prompts } = await client.sdk.listPrompts();
  const { resources } = await client.sdk.listResources();
  const { results } = await client.call("search_docs", { query: "printer", limit: 1 });
  print(label);
  print(`  handshake    ${server?.name} ${server?.version}`);
  print(`  lists        ${tools.length} tools, ${prompts.length} prompts, ${resources.length} cards`);
  print(`  search_docs  ${results[0].title} <${results[0].href}>\n`);
  await client.close();
}

await using world = await startWorld();
const server = await spawnServer(launch("main.ts", [], world.env));
const stdio = launch("main.ts", ["--stdio"], world.env);
print("Upstreams are simulated.\n");
try {
  await inspect("Streamable HTTP, 2025-11-25", () => world.connect({ server, kind: "sdk1" }));
  await inspect("Streamable HTTP, 2026-07-28", () => world.connect({ server, kind: "modern" }));
  await inspect("HTTP+SSE", () => world.connect({ server, kind: "sse" }));
  await inspect("stdio, 2025-11-25", () => connectStdio(stdio, "sdk1"));
  await inspect("stdio, 2026-07-28", () => connectStdio(stdio, "modern"));
} finally {
  await server.kill();
}
