import assert from "node:assert/strict";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { eventually, startWorld } from "../support/world.ts";

async function openStream(url: string, headers: Record<string, string> = {}) {
  const response = await fetch(url, { headers: { accept: "text/event-stream", ...headers } });
  assert.ok(response.ok && response.body);
  const reader = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())
    .getReader();
  return { next: async () => (await reader.read()).value, close: () => reader.cancel() };
}

Deno.test("replies reach the stream when the POST lands on another process", async () => {
  await using world = await startWorld();
  const server = await world.spawn();
  const key = await world.accessKey();
  const stream = await openStream(`${world.server.url}/sse`, { authorization: `Bearer ${key}` });
  const endpoint = await stream.next();
  assert.equal(endpoint?.event, "endpoint");
  const post = async (method: string, params: object, connection = {}) => {
    const response = await world.post(method, params, { server, key, path: endpoint?.data, ...connection });
    await response.body?.cancel();
    return response.status;
  };
  const reply = async () => JSON.parse((await stream.next())?.data ?? "");

  // A card is several times the size of one database value.
  assert.equal(await post("resources/read", { uri: "ui://widget/gallery.html" }), 202);
  assert.match((await reply()).result.contents[0].text, /<\/html>\s*$/);
  assert.equal(await post("tools/call", { name: "generate_images", arguments: { prompt: "a lake" } }), 202);
  assert.equal((await reply()).result.structuredContent.count, 1);
  assert.equal(await post("tools/call", { name: "get_credits" }), 401);
  assert.equal(await post("ping", {}, { key: await world.accessKey() }), 404);

  await stream.close();
  await eventually(async () => await post("ping", {}) === 404, "the session to end with its stream");
});

Deno.test("WorkBuddy gets the 2024 handshake on /mcp", async () => {
  await using world = await startWorld();
  const stream = await openStream(`${world.server.url}/mcp`, { "user-agent": "WorkBuddy/5.3" });
  const path = (await stream.next())?.data;
  assert.equal((await world.post("ping", {}, { path })).status, 202);
  assert.deepEqual(JSON.parse((await stream.next())?.data ?? ""), {
    jsonrpc: "2.0",
    id: "request-1",
    result: {},
  });
  await stream.close();
});

Deno.test("the idle stream opens only when allowed, and does not hold up a shutdown", async () => {
  await using world = await startWorld({ env: { MCP_STANDALONE_SSE: "true" } });
  const stream = await openStream(`${world.server.url}/mcp`);
  await world.server.stop();
  assert.equal(await stream.next(), undefined);
});
