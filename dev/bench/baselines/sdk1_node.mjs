// Baseline: an McpServer for each request, on SDK 1, Express and Node.
import process from "node:process";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { registerTools } from "./catalogue.mjs";

const build = (authorization) =>
  registerTools(new McpServer({ name: "baseline", version: "1.0.0" }), authorization);

if (process.argv.includes("--stdio")) {
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  await build().connect(new StdioServerTransport());
} else {
  const [{ createMcpExpressApp }, { StreamableHTTPServerTransport }, { SSEServerTransport }] = await Promise
    .all([
      import("@modelcontextprotocol/sdk/server/express.js"),
      import("@modelcontextprotocol/sdk/server/streamableHttp.js"),
      import("@modelcontextprotocol/sdk/server/sse.js"),
    ]);
  const app = createMcpExpressApp();
  app.post("/mcp", async (request, response) => {
    const server = build(request.headers.authorization);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    response.on("close", () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });

  const streams = new Map();
  app.get("/sse", async (request, response) => {
    const transport = new SSEServerTransport("/messages", response);
    streams.set(transport.sessionId, transport);
    await build(request.headers.authorization).connect(transport);
  });
  app.post(
    "/messages",
    (request, response) =>
      streams.get(request.query.sessionId).handlePostMessage(request, response, request.body),
  );

  const listener = app.listen(
    0,
    "127.0.0.1",
    () => process.stderr.write(`listening on http://127.0.0.1:${listener.address().port}\n`),
  );
}
