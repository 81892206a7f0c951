import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { clientAddress } from "../../server/address.ts";
import { ADMIN_TOKEN, startWorld, type World } from "../../dev/harness/world.ts";
import { assertRefused } from "./_refusals.ts";

const DOCS = { name: "search_docs", arguments: { query: "printer" } };
const CREDITS = { name: "get_credits" };

async function statusesOf(world: World, call: object, bearers: string[]) {
  const statuses = [];
  for (const bearer of bearers) {
    const response = await world.post("tools/call", call, { bearer });
    await response.text();
    statuses.push(response.status);
  }
  return statuses;
}

Deno.test("tool calls are limited per credential across processes, and lists are not", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "24" } });
  const servers = [world.server, await world.start()];
  const key = await world.accessKey();
  const call = (connection = {}) => world.post("tools/call", { name: "connection_status" }, connection);
  const replies = await Promise.all(
    Array.from({ length: 40 }, (_, n) => call({ key, server: servers[n % 2] })),
  );
  assert.equal(replies.filter(({ ok }) => ok).length, 24);
  await Promise.all(replies.map((reply) => reply.text()));
  const wait = Number((await assertRefused(call({ key }), 429)).headers.get("retry-after"));
  assert.ok(wait > 0 && wait <= 60);
  assert.ok((await (await call()).json()).result);
  assert.ok((await (await world.post("tools/list", {}, { key })).json()).result);
  world.clock.skip(MINUTE);
  assert.ok((await (await call({ key })).json()).result);
});

Deno.test("a forwarded address counts for the limit only when the proxy is trusted", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "1" } });
  const trusting = await world.start({ ATELIER_TRUST_PROXY: "on" });
  const statuses = async (server: { url: string }, forwarded: string[]) => {
    const seen = [];
    for (const address of forwarded) {
      const headers = { "x-forwarded-for": address };
      const response = await world.post("tools/call", { name: "connection_status" }, { server, headers });
      await response.text();
      seen.push(response.status);
    }
    return seen;
  };
  assert.deepEqual(await statuses(world.server, ["first", "second"]), [200, 429]);
  assert.deepEqual(await statuses(trusting, ["first", "second", "claimed, second"]), [200, 200, 429]);
});

Deno.test("a client is one address, whichever port or part of its IPv6 network it uses", () => {
  const clients = [
    ["192.0.2.1", "192.0.2.1:50123"],
    ["192.0.2.2"],
    ["2001:db8::1", "2001:DB8:0:0:a:b:c:d", "[2001:db8::2]:443", "2001:db8::3%eth0"],
    ["2001:db8::1:0:0:0:1", "2001:db8:0:1::"],
    ["::ffff:192.0.2.3"],
    ["::ffff:192.0.2.4"],
  ].map((spellings) => new Set(spellings.map((spelling) => clientAddress("127.0.0.1", spelling))));
  assert.ok(clients.every(({ size }) => size === 1));
  assert.equal(new Set(clients.flatMap((names) => [...names])).size, clients.length);
});

Deno.test("made-up bearers share their address's limit, and one that Studio has accepted keeps its own", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "3" } });
  const real = world.studio.issueToken();
  assert.deepEqual(await statusesOf(world, CREDITS, [real]), [200]);
  const madeUp = [..."abcdefg"];
  assert.deepEqual(await statusesOf(world, DOCS, madeUp), [200, 200, 200, 200, 200, 429, 429]);
  assert.deepEqual(await statusesOf(world, DOCS, ["a", real, real, real]), [429, 200, 200, 429]);
});

Deno.test("one expired token does not shut out the others at its address", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "2" } });
  const bearers = [...Array(5).fill("expired"), world.studio.issueToken()];
  assert.deepEqual(await statusesOf(world, CREDITS, bearers), [401, 401, 429, 429, 429, 200]);
});

Deno.test("a bearer that spells a key's id does not use up that key's limit", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "1" } });
  const key = await world.accessKey();
  const id = key.slice("plmcp_".length).slice(0, 16);
  assert.deepEqual(await statusesOf(world, DOCS, [id, key]), [200, 200]);
});

Deno.test("a batch is no way to ask for large replies without limit", async () => {
  await using world = await startWorld({ env: { ATELIER_RATE_LIMIT: "120" } });
  const body = JSON.stringify(
    Array.from({ length: 50 }, (_, id) => ({ jsonrpc: "2.0", id, method: "ping" })),
  );
  const post = () =>
    fetch(`${world.server.url}/mcp`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
  for (const _ of [1, 2]) assert.equal((await (await post()).json()).length, 50);
  await assertRefused(post(), 429, null);
  assert.deepEqual(await statusesOf(world, DOCS, [""]), [200]);
});

Deno.test("the admin token cannot be guessed at an MCP path, and never reaches Studio", async () => {
  await using world = await startWorld();
  const answersTo = (bearer: string) =>
    Promise.all([["ping", {}], ["tools/call", CREDITS], ["tools/call", { name: "connection_status" }]].map(
      async ([method, params]) => {
        const response = await world.post(String(method), params, { bearer });
        return [response.status, response.headers.get("www-authenticate"), await response.text()];
      },
    ));
  assert.deepEqual(await answersTo(ADMIN_TOKEN), await answersTo(ADMIN_TOKEN.toUpperCase()));
  const sent = JSON.stringify(world.studio.network.requests);
  assert.ok(sent.includes(ADMIN_TOKEN.toUpperCase()) && !sent.includes(ADMIN_TOKEN));
});
