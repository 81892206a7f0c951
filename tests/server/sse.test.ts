import assert from "node:assert/strict";
import {
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from "@modelcontextprotocol/client";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { MINUTE } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { MAX_STREAMS, MAX_STREAMS_EACH } from "../../server/mcp/limits.ts";
import { createAccessKey, revokeAccessKey } from "../../core/accounts/access_keys.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { assertRefused } from "./_refusals.ts";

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
  assert.equal(await post("tools/call", { name: "get_credits" }, { bearer: "expired" }), 401);
  assert.equal(await post("ping", {}, { key: await world.accessKey() }), 404);

  await stream.close();
  await eventually(async () => await post("ping", {}) === 404, "the session to end with its stream");
});

Deno.test("a stream's session is its own key's, and ends only with the stream", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const stream = await openStream(`${world.server.url}/sse`, { "x-api-key": key });
  const path = (await stream.next())?.data ?? "";
  await assertRefused(world.post("ping", {}, { path, key: await world.accessKey() }), 404);
  await assertRefused(world.post("ping", {}, { path }), 404);
  const headers = { "x-api-key": key, "mcp-session-id": path.replace(/.*=/, "") };
  await assertRefused(fetch(`${world.server.url}/mcp`, { method: "DELETE", headers }), 400, null);
  assert.equal((await world.post("ping", {}, { path, key })).status, 202);

  await stream.close();
  await eventually(async () => {
    const response = await world.post("ping", {}, { path, key });
    await response.body?.cancel();
    return response.status === 404;
  }, "the session to end with its stream");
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

Deno.test("a challenge on /sse leads to a document that names /sse, as clients insist", async () => {
  await using world = await startWorld();
  const url = `${world.server.url}/sse`;
  const stream = await openStream(url);
  const response = await world.post("tools/call", { name: "get_credits" }, {
    path: (await stream.next())?.data,
  });
  await assertRefused(response, 401);
  const metadata = await discoverOAuthProtectedResourceMetadata(url, extractWWWAuthenticateParams(response));
  assert.deepEqual([metadata.resource, metadata.authorization_servers], [url, [`${world.server.url}/oauth`]]);
  await stream.close();
});

Deno.test("requests for a stream are limited, since their replies may wait in the database", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "120" } });
  const stream = await openStream(`${world.server.url}/sse`);
  const connection = { server: await world.start(), path: (await stream.next())?.data };
  for (let sent = 0; sent < 120; sent++) assert.equal((await world.post("ping", {}, connection)).status, 202);
  await assertRefused(world.post("ping", {}, connection), 429);
  await stream.close();
});

Deno.test("one caller cannot take every stream", async () => {
  await using world = await startWorld();
  const url = `${world.server.url}/sse`;
  const streams = await Promise.all(Array.from({ length: MAX_STREAMS_EACH }, () => openStream(url)));
  await assertRefused(fetch(url), 429, null);
  streams.push(await openStream(url, { authorization: `Bearer ${await world.accessKey()}` }));
  await Promise.all(streams.map((stream) => stream.close()));
});

Deno.test("a stream that its client has stopped reading is dropped", async () => {
  await using world = await startWorld();
  const stream = await openStream(`${world.server.url}/sse`);
  const path = (await stream.next())?.data;
  await eventually(async () => {
    const response = await world.post("resources/read", { uri: "ui://widget/gallery.html" }, { path });
    await response.body?.cancel();
    world.clock.advance(MINUTE);
    return response.status === 404;
  }, "the session to end");
  await stream.close();
});

Deno.test("a stream goes on checking its key after the database was busy", async () => {
  await using world = await startWorld();
  const { db } = world.server.app;
  const { key, token } = await createAccessKey(db, { name: "Guest" });
  const stream = await openStream(`${world.server.url}/sse`, { authorization: `Bearer ${token}` });
  await stream.next();
  const get = db.get.bind(db);
  const wasBusy = Promise.withResolvers<void>();
  db.get = (name, schema) => {
    if (name[0] !== "access_key") return get(name, schema);
    db.get = get;
    wasBusy.resolve();
    return Promise.reject(new Failure("database_busy", "Busy.", { retryable: true }));
  };
  await world.clock.race(wasBusy.promise);
  await revokeAccessKey(db, key.id);
  assert.equal(await world.clock.race(stream.next()), undefined);
});

Deno.test("callers with no key, from however many addresses, leave key holders their streams", async () => {
  await using world = await startWorld({ env: { MCP_STANDALONE_SSE: "on", ATELIER_TRUST_PROXY: "on" } });
  const url = `${world.server.url}/mcp`;
  const streams = [];
  for (let count = 0; count < MAX_STREAMS; count++) {
    streams.push(await openStream(url, { "x-forwarded-for": `192.0.2.${count % 50}` }));
  }
  await assertRefused(fetch(url, { headers: { "x-forwarded-for": "192.0.2.99" } }), 429, null);
  streams.push(await openStream(url, { authorization: `Bearer ${await world.accessKey()}` }));
  await Promise.all(streams.map((stream) => stream.close()));
});
