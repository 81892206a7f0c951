import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { openLink, rawCall, runJob, storedText } from "./support.ts";

/** Calls a tool in a session as any process would see it, and gives the HTTP status with the result. */
async function inSession(world: World, sessionId: string | undefined, name: string, server = world.server) {
  const headers = { "mcp-session-id": sessionId ?? "" };
  const response = await world.post("tools/call", { name, arguments: {} }, { server, headers });
  return { status: response.status, ...(await response.json()).result?.structuredContent };
}

async function connectedSession(world: World) {
  const client = await world.connect();
  await openLink((await client.call("connect_account")).authUrl);
  assert.equal((await client.call("connection_status")).connected, true);
  return client;
}

Deno.test("discovery names Studio as the issuer, with both scopes, for an endpoint that serves nothing else", async () => {
  await using world = await startWorld({
    env: { PUBLIC_HOST: "mcp.example.com", OPENAI_APPS_CHALLENGE: "proof" },
  });
  const get = (path: string) =>
    fetch(new URL(`/.well-known/${path}`, world.server.url), { redirect: "manual" });
  for (const suffix of ["/mcp/studio", "", "/mcp"]) {
    if (suffix === "") await world.restart({ ATELIER_TOOLSETS: "studio" });
    const document = await (await get(`oauth-protected-resource${suffix}`)).json();
    assert.equal(document.resource, `https://mcp.example.com${suffix || "/mcp"}`);
    assert.deepEqual(document.authorization_servers, [world.studio.url]);
    assert.deepEqual(document.scopes_supported, ["booths:read", "booths:write"]);
    const redirect = await get(`oauth-authorization-server${suffix}`);
    await redirect.text();
    assert.equal(redirect.status, 307);
    assert.equal(
      redirect.headers.get("location"),
      `${world.studio.url}/.well-known/oauth-authorization-server`,
    );
  }
  const proof = await get("openai-apps-challenge");
  assert.match(proof.headers.get("content-type") ?? "", /^text\/plain/);
  assert.equal(await proof.text(), "proof");

  await world.restart({ OPENAI_APPS_CHALLENGE: "", ATELIER_TOOLSETS: "pixellab" });
  for (const path of ["openai-apps-challenge", "oauth-protected-resource/mcp/studio"]) {
    const response = await get(path);
    await response.text();
    assert.equal(response.status, 404);
  }
});

Deno.test("a missing or expired bearer gets HTTP 401 with the challenge, also where a job would start", async () => {
  await using world = await startWorld();
  const expired = world.studio.issueToken();
  world.studio.expireToken(expired);
  const calls = {
    get_credits: {},
    get_fleet_status: {},
    start_frame: { prompt: "Ferns", layout: "grid-4" },
    start_booth: { prompt: "A wedding" },
    create_booth: { draftId: `dft_${"a".repeat(24)}` },
  };
  for (const bearer of [undefined, expired]) {
    for (const [tool, args] of Object.entries(calls)) {
      const { status, challenge } = await rawCall(world, tool, args, bearer);
      assert.equal(status, 401, tool);
      assert.match(challenge ?? "", /scope="booths:read booths:write", resource_metadata=".*resource\/mcp"/);
    }
  }
});

Deno.test("only a bearer that Studio accepts counts as connected", async () => {
  await using world = await startWorld();
  const bearer = world.studio.issueToken();
  const client = await world.connect({ bearer });
  assert.equal((await client.call("connection_status")).phase, "connected");
  assert.equal((await client.call("connect_account")).status, "already_connected");
  assert.equal((await client.call("disconnect_account")).status, "use_client_settings");
  world.studio.expireToken(bearer);
  const { connected, phase } = await client.call("connection_status");
  assert.deepEqual([connected, phase], [false, "expired"]);
  assert.equal((await client.call("connect_account")).status, "use_client_sign_in");
});

Deno.test("with no session, or for write access over HTTP, the client's own sign-in is the way", async () => {
  await using world = await startWorld();
  const sessionless = await world.connect({ kind: "modern" });
  assert.equal((await sessionless.call("connect_account")).status, "use_client_sign_in");
  assert.equal(
    (await (await world.connect()).call("connect_account", { access: "write" })).status,
    "use_client_sign_in",
  );
  assert.deepEqual(world.studio.network.requests, []);
});

Deno.test("a link is given once, and its approval is collected by whichever process is asked next", async () => {
  await using world = await startWorld({ studio: { faults: { deviceLinkField: "url" } } });
  const client = await world.connect();
  assert.equal((await client.call("connection_status")).phase, "idle");
  const [first, second] = await Promise.all([client.call("connect_account"), client.call("connect_account")]);
  assert.deepEqual([first.status, first.expiresInMinutes, second.authUrl], [
    "awaiting_approval",
    5,
    first.authUrl,
  ]);
  world.studio.network.inject("GET /api/auth/desktop/status", { kind: "reply", status: 502 });
  assert.equal((await client.call("connection_status")).phase, "waiting");
  await world.restart();
  await openLink(first.authUrl);
  const servers = [world.server, await world.start()];
  const reads = await Promise.all(
    servers.map((server) => inSession(world, client.sessionId, "get_credits", server)),
  );
  assert.deepEqual(reads.map(({ credits }) => credits), [120, 120]);
  const { email, access } = await inSession(world, client.sessionId, "connection_status");
  assert.deepEqual([email, access], ["operator@example.com", "read"]);
  assert.equal((await inSession(world, (await world.connect()).sessionId, "get_credits")).status, 401);

  const token = world.studio.network.seen("GET /api/credits")[0]?.headers.authorization?.slice(
    "Bearer ".length,
  );
  const kept = await storedText(world) + JSON.stringify(world.logs);
  for (const secret of [token, client.sessionId, new URL(first.authUrl).searchParams.get("state"), email]) {
    assert.ok(secret && !kept.includes(secret));
  }
});

Deno.test("an approval that nobody asks about is collected before its link expires", async () => {
  await using world = await startWorld();
  const client = await world.connect();
  await openLink((await client.call("connect_account")).authUrl);
  const asked = world.studio.network.hold("GET /api/auth/desktop/status");
  world.clock.skip(4.8 * MINUTE);
  await asked.reached;
  asked.release();
  assert.equal((await client.call("get_credits")).credits, 120);
});

Deno.test("an expired link is replaced, and its expiry does not touch the new one", async () => {
  await using world = await startWorld({ studio: { faults: { deviceErrorStatuses: true } } });
  const client = await world.connect();
  const first = await client.call("connect_account");
  world.clock.skip(5 * MINUTE);
  assert.equal((await client.call("connection_status")).phase, "expired");
  const second = await client.call("connect_account");
  assert.notEqual(second.authUrl, first.authUrl);
  world.clock.skip(MINUTE);
  const { phase, waitingSeconds } = await client.call("connection_status");
  assert.ok(phase === "waiting" && waitingSeconds >= 60);
});

Deno.test("a session's sign-in lasts while it is used, and lapses after 30 idle minutes", async () => {
  await using world = await startWorld();
  const client = await connectedSession(world);
  for (const [minutes, status] of [[29, 200], [29, 200], [31, 401]] as const) {
    world.clock.skip(minutes * MINUTE);
    assert.equal((await inSession(world, client.sessionId, "get_credits")).status, status);
  }
});

Deno.test("a session's token that Studio rejects is forgotten, and disconnecting switches account", async () => {
  await using world = await startWorld();
  const client = await connectedSession(world);
  world.studio.expireTokens();
  assert.equal((await client.call("connection_status")).connected, false);
  await openLink((await client.call("connect_account")).authUrl);
  assert.equal((await client.call("connect_account")).status, "already_connected");
  const { status, revoked } = await client.call("disconnect_account");
  assert.deepEqual([status, revoked], ["disconnected", false]);
  assert.equal((await inSession(world, client.sessionId, "get_credits")).status, 401);
  world.studio.signInAs(world.studio.addAccount({ email: "second@example.com" }));
  await openLink((await client.call("connect_account")).authUrl);
  assert.equal((await client.call("connection_status")).email, "second@example.com");
});

Deno.test("a request's bearer comes before the session's sign-in, and is not kept", async () => {
  await using world = await startWorld();
  const client = await connectedSession(world);
  const bearer = world.studio.issueToken("write", { account: world.studio.addAccount({ empty: true }) });
  const headers = { "mcp-session-id": client.sessionId ?? "" };
  const response = await world.post("tools/call", { name: "get_credits" }, { bearer, headers });
  assert.equal((await response.json()).result.structuredContent.credits, 0);
  assert.equal((await client.call("get_credits")).credits, 120);
  await runJob(await world.connect({ bearer }), "start_booth", { prompt: "A wedding" });
  assert.ok(!(await storedText(world)).includes(bearer));
});
