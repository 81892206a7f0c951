// Baseline: an McpServer for each request, on SDK 2 and Deno.
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { registerTools } from "./catalogue.mjs";

const build = ({ requestInfo }) =>
  registerTools(
    new McpServer({ name: "baseline", version: "1.0.0" }),
    requestInfo?.headers.get("authorization"),
  );

if (Deno.args.includes("--stdio")) {
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(build);
} else {
  const handler = createMcpHandler(build);
  const onListen = ({ port }) =>
    Deno.stderr.writeSync(new TextEncoder().encode(`listening on http://127.0.0.1:${port}\n`));
  Deno.serve({ hostname: "127.0.0.1", port: 0, onListen }, (request) => handler.fetch(request));
}
