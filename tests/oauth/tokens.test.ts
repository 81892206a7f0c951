import assert from "node:assert/strict";
import { join } from "node:path";
import { array, assert as holds, asyncProperty, constantFrom } from "fast-check";
import { DAY, HOUR, MINUTE } from "../../common/clock.ts";
import { createAccessKey, revokeAccessKey, rotateAccessKey } from "../../core/accounts/access_keys.ts";
import { endGrant, listGrants, MAX_GRANTS_PER_KEY } from "../../core/accounts/grant_records.ts";
import { startWorld, type WorldOptions } from "../../dev/harness/world.ts";
import { assertRefused, CALLBACK, Connector } from "./_connector.ts";

async function setUp(options?: WorldOptions) {
  const world = await startWorld(options);
  const { db } = world.server.app;
  const { key: { id: keyId }, token: key } = await createAccessKey(db, { name: "Team" });
  const chat = await Connector.register(world);
  return { world, db, key, keyId, chat, [Symbol.asyncDispose]: () => world[Symbol.asyncDispose]() };
}

Deno.test("a code works once, and its reuse ends the tokens that it gave", async () => {
  await using setting = await setUp();
  const { chat, key } = setting;
  const code = await chat.code(key);
  const { json: tokens, headers } = await chat.exchange(code);
  assert.equal(headers.get("cache-control"), "no-store");
  assert.equal(await chat.statusWith(tokens.access_token), 200);

  assertRefused(await chat.exchange(code), "invalid_grant");
  assert.equal(await chat.statusWith(tokens.access_token), 401);
  assertRefused(await chat.refresh(tokens.refresh_token), "invalid_grant");

  const raced = await chat.code(key);
  const replies = await Promise.all([1, 2, 3, 4].map(() => chat.exchange(raced)));
  assert.ok(replies.filter(({ status }) => status === 200).length <= 1);
});

Deno.test("a code is refused with a wrong verifier, redirect, resource or client, or after five minutes", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const other = await Connector.register(world);
  for (
    const [changes, error] of [
      [{ code_verifier: other.verifier }, "invalid_grant"],
      [{ code_verifier: "" }, "invalid_grant"],
      [{ redirect_uri: `${CALLBACK}/elsewhere` }, "invalid_request"],
      [{ resource: chat.url("/mcp/pixellab") }, "invalid_target"],
      [{ client_id: other.registration.client_id }, "invalid_grant"],
      [{ client_id: "unknown" }, "invalid_client"],
      [{ grant_type: "client_credentials" }, "unsupported_grant_type"],
      [{ code: key }, "invalid_grant"],
    ] as const
  ) assertRefused(await chat.exchange(await chat.code(key), changes), error);

  const [inTime, late] = [await chat.code(key), await chat.code(key)];
  assert.equal((await chat.exchange(inTime, { redirect_uri: "", resource: "" })).status, 200);
  world.clock.skip(5 * MINUTE);
  assertRefused(await chat.exchange(late), "invalid_grant");
});

Deno.test("an access token lasts an hour, and a sign-in until it has been idle for 90 days", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  let tokens = await chat.signIn(key);
  assert.ok(tokens.expires_in > 3500 && tokens.expires_in <= 3600);
  world.clock.skip(HOUR - MINUTE);
  assert.equal(await chat.statusWith(tokens.access_token), 200);
  world.clock.skip(MINUTE);
  assert.equal(await chat.statusWith(tokens.access_token), 401);
  for (const _ of [1, 2]) {
    world.clock.skip(89 * DAY);
    tokens = (await chat.refresh(tokens.refresh_token, { scope: "offline_access" })).json;
    assert.equal(await chat.statusWith(tokens.access_token), 200);
  }
  world.clock.skip(90 * DAY);
  assertRefused(await chat.refresh(tokens.refresh_token), "invalid_grant");
});

Deno.test("a replayed refresh token is refused and ends the sign-in, however new or old it is", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  for (const [age, refreshes] of [[0, 1], [HOUR, 1], [0, 2], [0, 12]] as const) {
    const first = await chat.signIn(key);
    world.clock.skip(age);
    let latest = first;
    for (let count = 0; count < refreshes; count++) latest = (await chat.refresh(latest.refresh_token)).json;
    assert.equal(await chat.statusWith(latest.access_token), 200);
    assertRefused(await chat.refresh(first.refresh_token), "invalid_grant");
    assert.equal(await chat.statusWith(latest.access_token), 401);
    assertRefused(await chat.refresh(latest.refresh_token), "invalid_grant");
  }
});

Deno.test("refreshes sent at once share one answer, and one sent after its use is a replay", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const { refresh_token } = await chat.signIn(key);
  world.clock.skip(HOUR);
  const refresh = () => chat.post("/oauth/token", { grant_type: "refresh_token", refresh_token });
  const replies = await Promise.all([refresh(), refresh(), refresh()]);
  assert.equal(new Set(replies.map(({ json }) => `${json.access_token} ${json.refresh_token}`)).size, 1);
  assert.equal(await chat.statusWith(replies[0].json.access_token), 200);
  assertRefused(await refresh(), "invalid_grant");
  assert.equal(await chat.statusWith(replies[0].json.access_token), 401);
});

Deno.test("a refresh whose answer was lost can be sent again, however late, until that answer is used", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const first = await chat.signIn(key);
  const lost = (await chat.refresh(first.refresh_token)).json;
  assert.equal(await chat.statusWith(first.access_token), 200);
  world.clock.skip(3 * DAY);
  const again = (await chat.refresh(first.refresh_token)).json;
  assert.deepEqual(again, lost);
  assert.equal(await chat.statusWith(again.access_token), 200);
  assertRefused(await chat.refresh(first.refresh_token), "invalid_grant");
});

Deno.test("no order of lost replies, pauses and calls signs an honest client out", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const events = array(constantFrom("refresh", "lose", "pause", "call"), { minLength: 3, maxLength: 6 });
  await holds(
    asyncProperty(events, async (sequence) => {
      let held = await chat.signIn(key);
      for (const event of [...sequence, "refresh"]) {
        if (event === "pause") world.clock.skip(DAY);
        if (event === "call") await chat.statusWith(held.access_token);
        if (event === "lose") await chat.refresh(held.refresh_token);
        if (event === "refresh") held = (await chat.refresh(held.refresh_token)).json;
      }
      assert.equal(await chat.statusWith(held.access_token), 200);
    }),
    { seed: 16, numRuns: 8 },
  );
});

Deno.test("two holders of one refresh token cannot both stay signed in", async () => {
  await using setting = await setUp();
  const { chat, key } = setting;
  const { refresh_token } = await chat.signIn(key);
  const refresh = () => chat.post("/oauth/token", { grant_type: "refresh_token", refresh_token });
  const [owner, thief] = await Promise.all([refresh(), refresh()]);
  const stolen = (await chat.refresh(thief.json.refresh_token)).json;
  assert.equal(await chat.statusWith(stolen.access_token), 200);
  assertRefused(await chat.refresh(owner.json.refresh_token), "invalid_grant");
  assert.equal(await chat.statusWith(stolen.access_token), 401);
  assertRefused(await chat.refresh(stolen.refresh_token), "invalid_grant");
});

Deno.test("a refresh by another client, for another endpoint or with an access token spends nothing", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const tokens = await chat.signIn(key);
  assertRefused(await (await Connector.register(world)).refresh(tokens.refresh_token), "invalid_grant");
  assertRefused(await chat.refresh(tokens.refresh_token, { resource: chat.url("/mcp") }), "invalid_target");
  assertRefused(await chat.refresh(tokens.access_token), "invalid_grant");
  assertRefused(await chat.refresh(tokens.access_token.replace("_oat_", "_ort_")), "invalid_grant");
  assert.equal((await chat.refresh(tokens.refresh_token)).status, 200);
});

Deno.test("a token holds at its own endpoint only, and nothing of ours reaches Studio", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const code = await chat.code(key);
  const { access_token, refresh_token } = (await chat.exchange(code)).json;
  assert.equal(await chat.statusWith(access_token), 200);
  for (const bearer of [refresh_token, code]) assert.equal(await chat.statusWith(bearer), 401);
  for (const path of ["/mcp/pixellab", "/mcp/studio", "/mcp", "/sse"]) {
    for (const bearer of [access_token, refresh_token, code]) {
      const response = await world.post("tools/call", { name: "connection_status" }, { path, bearer });
      await response.body?.cancel();
      assert.equal(response.status, 401, path);
      assert.match(response.headers.get("www-authenticate") ?? "", /realm="atelier"/);
    }
  }
  assert.deepEqual(world.studio.network.requests, []);
});

Deno.test("a sign-in dies when its key is revoked, rotated or expired", async () => {
  await using setting = await setUp();
  const { world, db, chat } = setting;
  for (const end of [revokeAccessKey, rotateAccessKey, () => world.clock.skip(2 * MINUTE)]) {
    const expiresAt = world.clock.now() + 2 * MINUTE;
    const { key, token } = await createAccessKey(db, { name: "Guest", expiresAt });
    const [tokens, pending] = [await chat.signIn(token), await chat.code(token)];
    assert.equal((await listGrants(db, { limit: 10 })).items.length, 1);
    await end(db, key.id);
    assert.equal(await chat.statusWith(tokens.access_token), 401);
    assertRefused(await chat.refresh(tokens.refresh_token), "invalid_grant");
    assertRefused(await chat.exchange(pending), "invalid_grant");
    assert.deepEqual((await listGrants(db, { limit: 10 })).items, []);
  }
});

Deno.test("a client can revoke its own sign-in with either token, and no other's", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const other = await Connector.register(world);
  for (const kind of ["access_token", "refresh_token"]) {
    const tokens = await chat.signIn(key);
    assert.equal((await other.post("/oauth/revoke", { token: tokens[kind] })).status, 200);
    assert.equal((await chat.post("/oauth/revoke", { token: "unknown" })).status, 200);
    assert.equal(await chat.statusWith(tokens.access_token), 200);
    assert.equal((await chat.post("/oauth/revoke", { token: tokens[kind] })).status, 200);
    assert.equal(await chat.statusWith(tokens.access_token), 401);
    assertRefused(await chat.refresh(tokens.refresh_token), "invalid_grant");
  }
  assert.equal(await chat.statusWith(key), 200);
});

Deno.test("an open stream outlasts its token's hour, and closes when its sign-in is ended", async () => {
  await using setting = await setUp({ env: { MCP_STANDALONE_SSE: "1" } });
  const { world, db, chat, key } = setting;
  const headers = { authorization: `Bearer ${(await chat.signIn(key)).access_token}` };
  const { body } = await fetch(chat.url(chat.path), { headers });
  assert.ok(body);
  const stream = body.pipeThrough(new TextDecoderStream()).getReader();
  world.clock.skip(2 * HOUR);
  for (const _ of [1, 2]) assert.match((await world.clock.race(stream.read())).value ?? "", /keep-alive/);

  const [grant] = (await listGrants(db, { limit: 1 })).items;
  assert.equal(await endGrant(db, grant?.id ?? ""), true);
  const endedAt = world.clock.now();
  while (!(await world.clock.race(stream.read())).done) assert.ok(world.clock.now() - endedAt < HOUR);
  assert.equal(await endGrant(db, grant?.id ?? ""), false);
});

Deno.test("a token shares its key's rate limit", async () => {
  await using setting = await setUp({ env: { ATELIER_RATE_LIMIT: "2" } });
  const { world, chat, key } = setting;
  const { access_token } = await chat.signIn(key);
  const statuses = [];
  for (const bearer of [key, access_token, access_token, key]) {
    const call = { name: "check_generation", arguments: { jobId: "none" } };
    const response = await world.post("tools/call", call, { path: chat.path, bearer });
    await response.body?.cancel();
    statuses.push(response.status);
  }
  assert.deepEqual(statuses, [200, 200, 429, 429]);
});

Deno.test("a sign-in survives a restart, and neither the database nor the log holds its secrets", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const code = await chat.code(key);
  await world.restart();
  const first = (await chat.exchange(code)).json;
  const second = (await chat.refresh(first.refresh_token)).json;
  assert.equal(await chat.statusWith(second.access_token), 200);

  const folder = join(world.folder, "data");
  const written = JSON.stringify(world.logs) + [...Deno.readDirSync(folder)].filter(({ isFile }) => isFile)
    .map(({ name }) => Deno.readTextFileSync(join(folder, name))).join("");
  assert.ok(written.includes("chat.example"));
  const secrets = [key, code, ...[first, second].flatMap((each) => [each.access_token, each.refresh_token])];
  for (const secret of secrets) assert.ok(!written.includes(secret.slice(-20)));
});

Deno.test("under another ATELIER_SECRET a client is told to register again", async () => {
  await using setting = await setUp();
  const { world, chat, key } = setting;
  const tokens = await chat.signIn(key);
  await world.restart({ ATELIER_SECRET: "another-secret-of-more-than-thirty-two-characters" });
  assert.equal(await chat.statusWith(tokens.access_token), 200);
  assertRefused(await chat.refresh(tokens.refresh_token), "invalid_client");
});

Deno.test("a key keeps its most recently used sign-ins, which are listed a page at a time", async () => {
  await using setting = await setUp();
  const { world, db, chat, key, keyId } = setting;
  const ofAnotherKey = await chat.signIn(await world.accessKey());
  const [used, idle] = [await chat.signIn(key), await chat.signIn(key)];
  world.clock.skip(MINUTE);
  const refreshed = (await chat.refresh(used.refresh_token)).json;
  for (let count = 1; count < MAX_GRANTS_PER_KEY; count++) await chat.signIn(key);
  const statuses = [ofAnotherKey, refreshed, idle].map((tokens) => chat.statusWith(tokens.access_token));
  assert.deepEqual(await Promise.all(statuses), [200, 200, 401]);

  const first = await listGrants(db, { accessKeyId: keyId, limit: 60 });
  const rest = await listGrants(db, { accessKeyId: keyId, limit: 60, cursor: first.cursor });
  assert.equal(new Set([...first.items, ...rest.items].map(({ id }) => id)).size, MAX_GRANTS_PER_KEY);
  assert.equal(rest.cursor, undefined);
  assert.partialDeepStrictEqual(first.items[0], {
    accessKeyId: keyId,
    keyName: "Team",
    clientName: "Chat",
    redirectHost: "chat.example",
    endpoint: "/mcp/seedream",
  });
});
