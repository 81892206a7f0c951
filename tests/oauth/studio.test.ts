/** Studio behind our sign-in: the consent page's trip there, and the links that add a skipped part. */
import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { createAccessKey, revokeAccessKey, rotateAccessKey } from "../../core/accounts/access_keys.ts";
import { endGrant, listGrants } from "../../core/accounts/grant_records.ts";
import { eventually, startWorld, type WorldOptions } from "../../dev/harness/world.ts";
import { newDraft, runJob, storedText } from "../studio/support.ts";
import { Connector, send } from "./_connector.ts";
import { alertOf, linkIn, Visitor } from "./_visitor.ts";

const DRAW = "POST /api/onboarding/draft-frames";
const CREATE = "POST /api/projects/onboarding";
const filter = { name: "Warm", adjustments: { temperature: 15 } };

async function setUp(options?: WorldOptions) {
  const world = await startWorld({
    studio: { faults: { onlyResource: "https://mcp.dreamboothstudio.com/mcp", rotateRefreshTokens: true } },
    ...options,
  });
  const { db } = world.server.app;
  const { key: { id: keyId }, token: key } = await createAccessKey(db, { name: "Team" });
  const chat = await Connector.register(world, {}, "/mcp");
  const person = new Visitor();
  const signIn = (entered: Record<string, string>) => person.signIn(world, chat, entered);
  const { studio } = world;
  return {
    world,
    studio,
    db,
    key,
    keyId,
    chat,
    person,
    signIn,
    [Symbol.asyncDispose]: () => world[Symbol.asyncDispose](),
  };
}

Deno.test("Studio's tokens stay sealed with us, and ours never reach Studio", async () => {
  await using t = await setUp();
  const { client, tokens } = await t.signIn({ access_key: t.key, studio: "write" });
  t.studio.expireTokens();
  assert.equal((await client.call("get_credits")).credits, 120);
  const sent = t.studio.network.requests;
  assert.ok(!JSON.stringify(sent).includes("plmcp_"));
  const refreshToken = new URLSearchParams(sent.findLast(({ path }) => path.endsWith("/token"))?.body).get(
    "refresh_token",
  );
  const kept = await storedText(t.world) + JSON.stringify([t.world.logs, tokens]);
  for (const secret of [refreshToken, sent.at(-1)?.headers.authorization?.slice(-30)]) {
    assert.ok(secret && !kept.includes(secret));
  }
});

Deno.test("Studio is asked only after consent, for what was chosen, and its answer counts once, in that browser", async () => {
  await using t = await setUp();
  assert.match(
    alertOf(await t.person.submit(t.chat.authorizeUrl(), { studio: "none" })),
    /key, choose Studio/,
  );
  await t.person.submit(t.chat.authorizeUrl(), { studio: "read", form_token: "forged" });
  assert.deepEqual(t.studio.network.requests, []);

  const toCallback = async () =>
    (await t.person.submit(t.chat.authorizeUrl(), { studio: "read" }, "callback")).url;
  const stranger = new Visitor();
  await stranger.open(t.chat.authorizeUrl());
  for (const elsewhere of [stranger, new Visitor()]) {
    assert.match(alertOf(await elsewhere.open(await toCallback())), /another browser/);
  }
  const late = await toCallback();
  t.world.clock.skip(10 * MINUTE);
  assert.equal((await t.person.open(late)).status, 400);
  assert.deepEqual(t.studio.network.seen("POST /api/oauth/token"), []);

  const callback = await toCallback();
  assert.match((await t.person.open(callback)).url, /^https:\/\/chat.example.*code=/);
  assert.equal((await t.person.open(callback)).status, 400);
  assert.equal(t.studio.network.seen("GET /api/oauth/authorize").at(-1)?.query.scope, "booths:read");
});

Deno.test("a decline or a failure at Studio leads back to the form, which keeps the key for that browser", async () => {
  await using t = await setUp();
  const entered = { access_key: t.key, studio: "write" };
  for (const route of ["POST /api/oauth/register", "POST /api/oauth/token"]) {
    t.studio.network.inject(route, { kind: "reply", status: 503 });
    const { text } = await t.person.submit(t.chat.authorizeUrl(), entered);
    assert.match(text, /Studio could not complete[^]*“Team” is accepted/);
  }
  t.studio.faults.denyConsent = true;
  const form = await t.person.submit(t.chat.authorizeUrl(), entered);
  assert.match(alertOf(form), /declined/);
  assert.match(alertOf(await new Visitor().submit(form.url, { studio: "none" })), /Enter an access key/);
  const code = new URL((await t.person.submit(form.url, { studio: "none" })).url).searchParams.get("code");
  const client = await t.world.connect({ bearer: (await t.chat.exchange(code ?? "")).json.access_token });
  assert.equal((await client.call("list_characters")).characters.length, 0);
  t.world.clock.skip(10 * MINUTE);
  assert.match(alertOf(await t.person.submit(form.url, { studio: "none" })), /Enter an access key/);
});

Deno.test("the page offers only what the server allows, and its cookie is tied to the host under https", async () => {
  await using t = await setUp({ env: { ATELIER_READ_ONLY: "1", ATELIER_TOOLSETS: "studio,seedream" } });
  const { text } = await send(t.chat.authorizeUrl());
  assert.match(text, /Lets it view images \(Seedream\)/);
  assert.doesNotMatch(text, /create|spending|PixelLab/);
  const { client } = await t.signIn({ studio: "write" });
  assert.equal((await client.call("connection_status")).access, "read");

  await t.world.restart({ PUBLIC_HOST: "art.example" });
  const { headers } = await send(t.chat.authorizeUrl({ resource: "https://art.example/mcp" }));
  assert.match(headers.get("set-cookie") ?? "", /^__Host-.*Path=\/; HttpOnly; Secure; SameSite=Lax/);
});

Deno.test("an access key in a header gets a link, with or without a session, which only that key can follow", async () => {
  await using t = await setUp();
  const headers = { "x-api-key": t.key };
  const client = await t.world.connect({ headers, kind: "modern" });
  const { code, message, meta } = await client.fail("create_filter", filter);
  assert.deepEqual([code, meta["mcp/www_authenticate"]], ["unauthorized", undefined]);
  const link = linkIn(message);
  const offered = await (await t.world.connect({ headers })).call("connect_account");
  assert.deepEqual([offered.authUrl, offered.access], [link, "write"]);

  for (
    const [access_key, reason] of [["", /not an access key/], [
      await t.world.accessKey(),
      /another access key/,
    ]] as const
  ) {
    assert.match(alertOf(await t.person.submit(link, { access_key, studio: "write" })), reason);
  }
  assert.deepEqual(t.studio.network.requests, []);
  const done = await t.person.submit(link, { access_key: t.key, studio: "write" });
  assert.match(done.text, /read and create things in the account with the booths “Bandung Braga”/);
  assert.equal((await client.call("create_filter", filter)).name, "Warm");
  assert.equal((await t.person.open(link)).status, 410);

  const others = [await t.world.accessKey(), (await rotateAccessKey(t.db, t.keyId)).token];
  for (const key of others) {
    assert.equal((await (await t.world.connect({ key })).call("connection_status")).phase, "idle");
  }
});

Deno.test("a Studio-only sign-in's links work only in the browser that made it", async () => {
  await using t = await setUp();
  const { client } = await t.signIn({ studio: "read" });
  assert.deepEqual((await listGrants(t.db, { limit: 5 })).items.map(({ keyName }) => keyName), [undefined]);
  const forKey = linkIn((await client.fail("list_characters")).message);
  const refused = await client.fail("create_filter", filter);
  assert.equal(refused.code, "insufficient_scope");
  const victim = new Visitor();
  await victim.open(t.chat.authorizeUrl());
  for (const link of [forKey, linkIn(refused.message)]) {
    assert.match(
      alertOf(await victim.submit(link, { access_key: t.key, studio: "write" })),
      /not the browser/,
    );
  }
  await client.fail("list_characters");

  assert.match((await t.person.submit(forKey, { access_key: t.key })).text, /access key is added/);
  await t.person.submit(linkIn(refused.message), { studio: "write" });
  await client.call("list_characters");
  await client.call("create_filter", filter);
  await revokeAccessKey(t.db, t.keyId);
  await assert.rejects(client.call("get_credits"));
});

Deno.test("a bearer from Studio that calls an art tool is told what to do, and is not challenged", async () => {
  await using t = await setUp();
  const client = await t.world.connect({ bearer: t.studio.issueToken() });
  assert.match((await client.fail("list_characters")).message, /signed in to Studio alone.*X-Api-Key/);
});

Deno.test("status gives the real reason why a link fell short, and the link can be tried again", async () => {
  await using t = await setUp();
  const { client } = await t.signIn({ access_key: t.key });
  const { authUrl } = await client.call("connect_account", { access: "write" });
  async function after(entered = {}) {
    const page = await t.person.submit(authUrl, { studio: "write", ...entered });
    t.studio.clearFaults();
    const { phase, reason } = await client.call("connection_status");
    return [phase, reason, /Try again/.test(page.text)];
  }
  assert.deepEqual(await after({ decision: "deny" }), ["expired", "declined", false]);
  t.studio.faults.denyConsent = true;
  assert.deepEqual(await after(), ["expired", "declined", true]);
  for (const route of ["POST /api/oauth/register", "POST /api/oauth/token"]) {
    t.studio.network.inject(route, { kind: "reply", status: 503 });
    assert.deepEqual(await after(), ["expired", "studio_failed", true]);
  }
  t.studio.faults.grantReadOnly = true;
  assert.deepEqual(await after(), ["connected", "read_only", true]);
  assert.deepEqual(await after(), ["connected", undefined, false]);

  t.studio.expireTokens();
  t.studio.revokeRefreshTokens();
  assert.equal((await client.call("connection_status")).reason, "ended");
  const link = linkIn((await client.fail("get_credits")).message);
  t.world.clock.skip(10 * MINUTE);
  assert.equal((await client.call("connection_status")).reason, "link_expired");
  assert.equal((await t.person.open(link)).status, 410);
});

Deno.test("a link that is at Studio survives a restart, but not a disconnect", async () => {
  await using t = await setUp();
  const toCallback = async () => {
    const { authUrl } = await (await t.world.connect({ key: t.key })).call("connect_account");
    return (await t.person.submit(authUrl, { access_key: t.key, studio: "read" }, "callback")).url;
  };
  const cancelled = await toCallback();
  await (await t.world.connect({ key: t.key })).call("disconnect_account");
  assert.match(alertOf(await t.person.open(cancelled)), /cancelled/);
  assert.equal(t.studio.network.seen("POST /api/oauth/revoke").length, 1);

  const callback = await toCallback();
  await t.world.restart({ PORT: new URL(callback).port });
  assert.equal((await t.person.open(callback)).status, 200);
  assert.equal((await (await t.world.connect({ key: t.key })).call("get_credits")).credits, 120);
});

Deno.test("a job goes on with no poll after kill -9, and a refreshed token is the same caller", async () => {
  await using t = await setUp();
  const { client, tokens } = await t.signIn({ studio: "write" });
  const { draftId } = await newDraft(client);
  const doomed = await t.world.spawn();
  const hold = t.studio.network.hold("GET /api/projects/by-slug");
  const { jobId } = await (await t.world.connect({ bearer: tokens.access_token, server: doomed })).call(
    "create_booth",
    { draftId },
  );
  await hold.reached;
  await doomed.kill();
  t.studio.expireTokens();
  await t.world.clock.race(eventually(() => t.studio.ledger("booth").length === 1));

  const renewed = await t.world.connect({
    bearer: (await t.chat.refresh(tokens.refresh_token)).json.access_token,
  });
  assert.equal((await renewed.finish(jobId)).state, "done");
  assert.equal((await renewed.call("check_generation")).jobId, jobId);
  const frame = { prompt: "Ferns", layout: "strip-3" };
  assert.equal(
    (await runJob(client, "start_frame", frame)).jobId,
    (await runJob(renewed, "start_frame", frame)).jobId,
  );
});

Deno.test("no write follows a disconnect, an ended grant or a revoked key", async () => {
  await using t = await setUp();
  const owner = await t.world.connect({ bearer: t.studio.issueToken(), server: await t.world.start() });
  const { draftId } = await newDraft(owner);
  for (const end of ["disconnect", "grant", "key"]) {
    const { client } = await t.signIn({ access_key: t.key, studio: "write" });
    const hold = t.studio.network.hold(DRAW);
    const { jobId } = await client.call("create_booth", { draftId });
    await hold.reached;
    if (end === "disconnect") assert.equal((await client.call("disconnect_account")).revoked, true);
    if (end === "key") await revokeAccessKey(t.db, t.keyId);
    if (end === "grant") {
      for (const { id } of (await listGrants(t.db, { limit: 5 })).items) await endGrant(t.db, id);
    }
    hold.release();
    const { state, errorCode } = await owner.finish(jobId);
    assert.deepEqual([state, errorCode, t.studio.network.seen(CREATE)], ["failed", "disconnected", []], end);
  }
});

Deno.test("a token that has run out is refreshed before Studio is sent it", async () => {
  await using t = await setUp();
  const client = await t.world.connect({ key: t.key });
  const { authUrl } = await client.call("connect_account");
  await t.person.submit(authUrl, { access_key: t.key, studio: "read" });
  t.world.clock.skip(2 * HOUR);
  await client.call("get_credits");
  const last = t.studio.network.requests.slice(-3).map(({ path }) => path);
  assert.deepEqual(last, ["/api/projects", "/api/oauth/token", "/api/credits"]);
});

Deno.test("Studio is asked to revoke a connection whose grant or key ends in any way, and no other", async () => {
  await using t = await setUp();
  const revoked = () => t.studio.network.seen("POST /api/oauth/revoke").length;
  const untilRevoked = (count: number, stepMs = MINUTE) =>
    eventually(() => (t.world.clock.skip(stepMs), revoked() >= count), `revocation ${count}`);
  const connectKey = async (key: string) => {
    const client = await t.world.connect({ key });
    await t.person.submit((await client.call("connect_account")).authUrl, {
      access_key: key,
      studio: "read",
    });
    return client;
  };
  const bystander = await connectKey(await t.world.accessKey());

  const { tokens } = await t.signIn({ studio: "read" });
  await t.chat.post("/oauth/revoke", { token: tokens.refresh_token });
  await untilRevoked(1);
  await connectKey(t.key);
  const { token: rotated } = await rotateAccessKey(t.db, t.keyId);
  await untilRevoked(2);
  await t.signIn({ access_key: rotated, studio: "read" });
  await revokeAccessKey(t.db, t.keyId);
  await untilRevoked(3);
  await connectKey(await t.world.accessKey({ expiresAt: t.world.clock.now() + HOUR }));
  await untilRevoked(4, HOUR);
  assert.equal((await bystander.call("get_credits")).credits, 120);
  assert.equal(revoked(), 4);
});

Deno.test("a session goes on when its client signs in again with a replacement key", async () => {
  await using t = await setUp();
  const { client } = await t.signIn({ access_key: t.key });
  await revokeAccessKey(t.db, t.keyId);
  const { tokens } = await t.signIn({ access_key: await t.world.accessKey() });
  const headers = { "mcp-session-id": client.sessionId ?? "" };
  const response = await t.world.post("tools/call", { name: "list_characters" }, {
    bearer: tokens.access_token,
    headers,
  });
  assert.deepEqual((await response.json()).result.structuredContent.characters, []);
});

Deno.test("the handshake is challenged only where an anonymous caller can do nothing", async () => {
  await using t = await setUp();
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "x", version: "1" } };
  for (
    const [path, status] of [["/mcp", 200], ["/mcp/studio", 200], ["/mcp/pixellab", 401], [
      "/mcp/seedream",
      401,
    ]] as const
  ) {
    const response = await t.world.post("initialize", hello, { path });
    assert.deepEqual([response.status, (await response.json()).id], [status, "request-1"], path);
    if (status === 401) assert.match(response.headers.get("www-authenticate") ?? "", /resource_metadata/);
  }
  await assert.rejects(t.world.connect({ path: "/mcp/seedream", kind: "modern" }));
});
