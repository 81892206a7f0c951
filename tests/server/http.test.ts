/** The messages of the HTTP transport: their forms, limits and refusals. */
import assert from "node:assert/strict";
import { startWorld } from "../../dev/harness/world.ts";
import { assertRefused } from "./_refusals.ts";
import { HANDSHAKE, JSON_TYPE, send } from "./_http.ts";

const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};

Deno.test("a POST is answered as JSON whatever Accept names, unless it names only a stream or neither", async () => {
  await using world = await startWorld();
  for (const accept of [undefined, "*/*", "application/json", "Application/JSON;q=0.9, text/event-stream"]) {
    const reply = await send(world, { ...JSON_TYPE, ...accept && { accept } });
    assert.deepEqual([reply.headers["content-type"], JSON.parse(reply.body)], ["application/json", {
      jsonrpc: "2.0",
      id: "ping-1",
      result: {},
    }]);
  }
  assert.match(
    (await send(world, { ...JSON_TYPE, accept: "text/event-stream" })).body,
    /^event: message\ndata: .*ping-1/,
  );
  await assertRefused(world.post("ping", {}, { headers: { accept: "text/html" } }), 406);
  const streaming = await world.start({ MCP_SSE_RESPONSES: "1" });
  const response = await world.post("initialize", HANDSHAKE, { server: streaming });
  assert.ok(response.headers.get("mcp-session-id"));
  assert.match(await response.text(), /^event: message\n/);
});

Deno.test("every refusal is a JSON-RPC error with the request's id", async () => {
  await using world = await startWorld();
  const post = (body: string, headers = {}) =>
    fetch(`${world.server.url}/mcp`, { method: "POST", body, headers: { ...JSON_TYPE, ...headers } });
  assert.equal((await assertRefused(post("{nope"), 400, null)).code, -32700);
  await assertRefused(post('{"id":7,"method":3}'), 400, 7);
  await assertRefused(world.post("ping", {}, { headers: { "mcp-protocol-version": "1999-01-01" } }), 400);
  await assertRefused(world.post("ping", {}, { key: "plmcp_wrong" }), 401);
  await assertRefused(world.post("ping", {}, { headers: { origin: "https://elsewhere.example" } }), 403);
  for (const path of ["/mcp/other", "/"]) {
    assert.match((await assertRefused(world.post("ping", {}, { path }), 404)).message, /Connect to \/mcp/);
  }
  await assertRefused(world.post("ping", {}, { server: await world.start({ MCP_ENABLED: "off" }) }), 404);
  assert.equal(
    (await assertRefused(fetch(`${world.server.url}/mcp`), 405, null)).headers.get("allow"),
    "POST, DELETE",
  );
  await assertRefused(fetch(`${world.server.url}/mcp`, { method: "DELETE" }), 405, null);
  await assertRefused(world.post("ping", {}, { headers: { "content-type": "text/plain" } }), 415);
});

Deno.test("size and nesting are limited, with a higher limit for an access key", async () => {
  await using world = await startWorld();
  const padded = { _meta: { padding: "x".repeat(5 * 1024 * 1024) } };
  await assertRefused(world.post("ping", padded), 413);
  assert.deepEqual(
    (await (await world.post("ping", padded, { key: await world.accessKey() })).json()).result,
    {},
  );
  const chunks = ReadableStream.from([
    new TextEncoder().encode(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping", params: padded })),
  ]);
  const chunked = await fetch(`${world.server.url}/mcp`, {
    method: "POST",
    headers: JSON_TYPE,
    body: chunks,
  });
  assert.equal(chunked.status, 413);
  await chunked.body?.cancel();

  const nested = (levels: number) =>
    `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":${"[".repeat(levels)}${"]".repeat(levels)}}}`;
  assert.equal((await send(world, JSON_TYPE, nested(30))).status, 200);
  for (const levels of [31, 1_000_000]) {
    assert.equal((await send(world, JSON_TYPE, nested(levels))).status, 400);
  }
});

Deno.test("2026-07-28 requests are discovered, cached and checked against their headers", async () => {
  await using world = await startWorld();
  const modern = (method: string, params = {}, headers = {}) =>
    world.post(method, { _meta: ENVELOPE, ...params }, {
      headers: { "mcp-protocol-version": "2026-07-28", "mcp-method": method, ...headers },
    });
  const probe = { _meta: { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } };
  const discovered = (await (await modern("server/discover", probe)).json()).result;
  assert.deepEqual([discovered.supportedVersions, discovered.capabilities.tools], [["2026-07-28"], {
    listChanged: false,
  }]);
  for (const round of [1, 2]) {
    const { id, result } = await (await modern("tools/list", {}, { "mcp-session-id": "ignored" })).json();
    assert.deepEqual([id, result.resultType, result.cacheScope, result.ttlMs > 0], [
      "request-1",
      "complete",
      "public",
      true,
    ], `round ${round}`);
  }
  assert.equal((await (await world.post("tools/list")).json()).result.resultType, undefined);

  const status = { name: "connection_status" };
  assert.equal((await assertRefused(modern("tools/call", status), 400)).code, -32020);
  assert.equal(
    (await assertRefused(modern("tools/call", status, { "mcp-name": "other" }), 400)).code,
    -32020,
  );
  const encoded = await modern("tools/call", status, { "mcp-name": `=?base64?${btoa(status.name)}?=` });
  assert.equal((await encoded.json()).result.structuredContent.connected, false);
  await assertRefused(
    modern("tools/call", { name: "get_credits" }, { "mcp-name": `=?base64?${btoa("get_credits")}?=` }),
    401,
  );
  assert.equal((await assertRefused(modern("ping"), 404)).code, -32601);
});

Deno.test("notifications get 202, batches an array, and untidy messages an answer", async () => {
  await using world = await startWorld();
  const notice = { jsonrpc: "2.0", method: "notifications/initialized" };
  assert.deepEqual(
    await send(world, JSON_TYPE, JSON.stringify(notice)).then(({ status, body }) => [status, body]),
    [202, ""],
  );
  const batch = [notice, { jsonrpc: "2.0", id: 1, method: "tools/list" }, {
    jsonrpc: "2.0",
    id: 2,
    method: "ping",
    params: null,
  }];
  const replies = JSON.parse(
    (await send(
      world,
      { "content-type": "Application/JSON; charset=utf-8" },
      `\uFEFF${JSON.stringify(batch)}\r\n`,
    )).body,
  );
  assert.deepEqual(
    replies.map(({ id, result }: { id: number; result: object }) => [id, Object.keys(result)]),
    [[1, ["tools"]], [2, []]],
  );
  const asText = await world.post("tools/call", {
    name: "search_docs",
    arguments: '{"query":"printer","limit":"1","locale":null}',
  });
  assert.equal((await asText.json()).result.structuredContent.resultCount, 1);
  const nulls = { name: "connection_status", arguments: "null", _meta: { progressToken: null } };
  assert.equal(
    (await (await world.post("tools/call", nulls)).json()).result.structuredContent.connected,
    false,
  );
});

Deno.test("a POST becomes a stream only when its call waits and progress was asked for", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const _meta = { progressToken: "p" };
  const quick = await world.post("tools/call", { name: "connection_status", _meta });
  assert.ok((await quick.json()).result);
  const hold = world.ark.network.hold("POST /api/v3/images");
  const slow = await world.post("tools/call", {
    name: "generate_images",
    arguments: { prompt: "a lake" },
    _meta,
  }, { key });
  assert.match(slow.headers.get("content-type") ?? "", /text\/event-stream/);
  hold.release();
  assert.match(await slow.text(), /"progressToken":"p"[^]*"id":"request-1"/);
});
