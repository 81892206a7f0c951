import assert from "node:assert/strict";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { assertRefused } from "./_refusals.ts";

const JSON_TYPE = { "content-type": "application/json" };
const PING = JSON.stringify({ jsonrpc: "2.0", id: "ping-1", method: "ping" });
const HANDSHAKE = {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "test", version: "1" },
};
const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** Through node:http, because fetch sets Host and Accept itself. */
function send(
  world: { server: { url: string } },
  headers: Record<string, string>,
  body = PING,
  path = "/mcp",
  method = "POST",
) {
  return new Promise<{ status?: number; headers: Record<string, unknown>; body: string }>(
    (resolve, reject) => {
      request(world.server.url + path, { method, headers, agent: false }, async (response) => {
        resolve({ status: response.statusCode, headers: response.headers, body: await text(response) });
      }).on("error", reject).end(method === "POST" ? body : undefined);
    },
  );
}

async function session(world: World, connection = {}) {
  const response = await world.post("initialize", HANDSHAKE, connection);
  assert.equal((await response.json()).result.protocolVersion, "2025-06-18");
  return { "mcp-session-id": response.headers.get("mcp-session-id") ?? "" };
}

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

Deno.test("a session survives restarts and new tokens, and is refused when forged, ended or another key's", async () => {
  await using world = await startWorld();
  const [key, otherKey] = [await world.accessKey(), await world.accessKey()];
  const keyed = await session(world, { key });
  const studio = await session(world, { bearer: world.studio.issueToken() });
  await world.restart();
  const other = await world.start();
  const ping = async (connection: object) => (await (await world.post("ping", {}, connection)).json()).result;
  assert.deepEqual(await ping({ key, headers: keyed, server: other }), {});
  assert.deepEqual(await ping({ bearer: world.studio.issueToken(), headers: studio }), {});

  await assertRefused(world.post("ping", {}, { key: otherKey, headers: keyed }), 404);
  await assertRefused(world.post("ping", {}, { headers: keyed }), 404);
  for (const forged of ["made-up", `a${keyed["mcp-session-id"].slice(1)}`, `${studio["mcp-session-id"]}.`]) {
    await assertRefused(world.post("ping", {}, { headers: { "mcp-session-id": forged } }), 404);
  }
  assert.equal((await send(world, studio, "", "/mcp", "DELETE")).status, 200);
  await assertRefused(world.post("ping", {}, { headers: studio, server: other }), 404);
});

Deno.test("Host and Origin are checked, and only a public deployment serves any browser", async () => {
  await using world = await startWorld({ env: { ALLOWED_HOSTS: "Box.lan:8080" } });
  assert.equal((await send(world, { ...JSON_TYPE, host: "box.lan" })).status, 200);
  for (const path of ["/mcp", "/sse", "/admin", "/.well-known/oauth-protected-resource"]) {
    assert.equal(
      (await send(world, { ...JSON_TYPE, host: "rebound.example" }, PING, path)).status,
      403,
      path,
    );
  }
  const health = async (host: string) =>
    JSON.parse((await send(world, { host }, "", "/health", "GET")).body).hostAllowed;
  assert.deepEqual([await health("rebound.example"), await health("localhost:1")], [false, true]);
  assert.equal(
    (await send(world, { ...JSON_TYPE, origin: "http://localhost:6274" }))
      .headers["access-control-allow-origin"],
    "*",
  );

  const open = { server: await world.start({ PUBLIC_HOST: "https://mcp.example.com/" }) };
  const browser = { origin: "https://app.example", host: "mcp.example.com" };
  const preflight = await send(
    open,
    { ...browser, "access-control-request-headers": "authorization,mcp-name" },
    "",
    "/mcp",
    "OPTIONS",
  );
  assert.deepEqual([preflight.status, preflight.headers["access-control-allow-headers"]], [
    204,
    "authorization,mcp-name",
  ]);
  const call = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "get_credits" },
  });
  const { status, headers } = await send(open, { ...browser, ...JSON_TYPE }, call);
  assert.deepEqual([
    status,
    headers["access-control-allow-origin"],
    headers["access-control-allow-credentials"],
  ], [401, "*", undefined]);
  assert.match(`${headers["access-control-expose-headers"]}`, /mcp-session-id,www-authenticate/);
  assert.match(
    `${headers["www-authenticate"]}`,
    /resource_metadata="https:\/\/mcp\.example\.com\/\.well-known\/oauth-protected-resource\/mcp"/,
  );
});

Deno.test("a credential goes only where it belongs", async () => {
  await using world = await startWorld();
  const key = await world.accessKey({ toolsets: ["seedream"] });
  const bearer = world.studio.issueToken();
  const create = { name: "create_character", arguments: { description: "a knight" } };
  for (const connection of [{}, { key: `${key}x` }]) {
    const { headers } = await assertRefused(world.post("tools/call", create, connection), 401);
    assert.doesNotMatch(headers.get("www-authenticate") ?? "", /booths|dreambooth/i);
  }
  assert.equal(
    (await (await world.connect({ bearer })).fail(create.name, create.arguments)).code,
    "unauthorized",
  );
  assert.equal((await (await world.connect({ key })).fail("get_credits")).code, "unauthorized");
  const quoted = { headers: { authorization: `Bearer "${key}"` } };
  await assertRefused(world.post("tools/call", { name: "get_credits" }, quoted), 401);
  assert.deepEqual(world.studio.network.requests, []);

  const both = await world.connect({ key, bearer });
  assert.equal((await both.call("get_credits")).credits, 120);
  assert.equal((await both.call("generate_images", { prompt: "a lake" })).count, 1);
  assert.equal((await both.fail(create.name, create.arguments)).code, "toolset_not_allowed");
  const sent = (network: { requests: unknown[] }) => JSON.stringify(network.requests);
  assert.ok(!sent(world.studio.network).includes(key) && !sent(world.ark.network).includes(key));
  assert.ok(!sent(world.ark.network).includes(bearer) && !sent(world.studio.network).includes(world.arkKey));
});

Deno.test("ChatGPT is asked to sign in by a result, and to refresh by a 401", async () => {
  await using world = await startWorld();
  const headers = { "user-agent": "openai-mcp/1.0.0" };
  const { result } = await (await world.post("tools/call", { name: "get_credits" }, { headers })).json();
  assert.equal(result.isError, true);
  assert.match(
    result._meta["mcp/www_authenticate"][0],
    /error="invalid_token", error_description=".+", scope="booths:read booths:write"/,
  );
  await assertRefused(world.post("tools/call", { name: "get_credits" }, { headers, bearer: "expired" }), 401);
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

Deno.test("concurrent requests with one id each get their own caller's answer", async () => {
  await using world = await startWorld();
  const replies = await Promise.all(Array.from({ length: 20 }, async (_, credits) => {
    const account = world.studio.addAccount({ empty: true });
    account.credits = { ...account.credits, credits };
    const response = await world.post("tools/call", { name: "get_credits" }, {
      bearer: world.studio.issueToken("read", { account }),
    });
    return (await response.json()).result.structuredContent.credits;
  }));
  assert.deepEqual(replies, [...replies.keys()]);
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
