/** Studio behind our sign-in: the consent page's trip there, and the links that add a skipped part. */
import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { revokeAccessKey, rotateAccessKey } from "../../core/accounts/access_keys.ts";
import { listGrants } from "../../core/accounts/grant_records.ts";
import { send } from "./_connector.ts";
import { alertOf, linkIn, Visitor } from "./_visitor.ts";
import { setUp } from "./_studio.ts";

const filter = { name: "Warm", adjustments: { temperature: 15 } };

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
