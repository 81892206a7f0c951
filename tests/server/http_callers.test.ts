/** Who may call over HTTP: hosts, origins, sessions and credentials. */
import assert from "node:assert/strict";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { assertRefused } from "./_refusals.ts";
import { HANDSHAKE, JSON_TYPE, PING, send } from "./_http.ts";

async function session(world: World, connection = {}) {
  const response = await world.post("initialize", HANDSHAKE, connection);
  assert.equal((await response.json()).result.protocolVersion, "2025-06-18");
  return { "mcp-session-id": response.headers.get("mcp-session-id") ?? "" };
}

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
