// The ceiling: one `fetch` for each request, with no MCP library and no check of any kind.
import process from "node:process";

async function answer(message, authorization) {
  const { id } = JSON.parse(message);
  const response = await fetch(`${process.env.DREAMBOOTH_API_URL}/api/credits`, {
    headers: { authorization },
  });
  const structuredContent = await response.json();
  const content = [{ type: "text", text: JSON.stringify(structuredContent) }];
  return JSON.stringify({ jsonrpc: "2.0", id, result: { content, structuredContent } });
}

if (process.argv.includes("--stdio")) {
  // The benchmark sends one line at a time.
  process.stdin.on("data", async (line) => {
    process.stdout.write(`${await answer(line, `Bearer ${process.env.STUDIO_TOKEN}`)}\n`);
  });
} else {
  const onListen = ({ port }) => process.stderr.write(`listening on http://127.0.0.1:${port}\n`);
  Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen },
    async (request) => new Response(await answer(await request.text(), request.headers.get("authorization"))),
  );
}
