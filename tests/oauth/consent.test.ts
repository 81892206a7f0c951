import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { answerOf, CALLBACK, Connector, type Fields, formOf, send } from "./_connector.ts";
import { alertOf } from "./_visitor.ts";

Deno.test("a faulty request is explained on our page, and never redirected", async () => {
  await using world = await startWorld();
  const chat = await Connector.register(world);
  const key = await world.accessKey();
  const faults: [Fields, RegExp][] = [
    [{ client_id: `x${chat.registration.client_id}` }, /does not know the app/],
    [{ redirect_uri: "https://other.example/oauth/callback" }, /redirect_uri/],
    [{ redirect_uri: `${CALLBACK}/` }, /redirect_uri/],
    [{ redirect_uri: `${CALLBACK}?next=1` }, /redirect_uri/],
    [{ redirect_uri: "https://chat.example:8443/oauth/callback" }, /redirect_uri/],
    [{ response_type: "token" }, /response_type/],
    [{ code_challenge: "" }, /code_challenge/],
    [{ code_challenge: "short" }, /S256/],
    [{ code_challenge_method: "plain" }, /S256/],
    [{ code_challenge_method: "" }, /S256/],
    [{ resource: chat.url("/mcp/studio") }, /signs in only at/],
    [{ resource: "https://other.example/mcp/seedream" }, /signs in only at/],
  ];
  for (const [query, reason] of faults) {
    for (
      const reply of [await send(chat.authorizeUrl(query)), await chat.consent({ access_key: key }, query)]
    ) {
      assert.deepEqual([reply.status, reply.headers.get("location")], [400, null], JSON.stringify(query));
      assert.match(reply.text, reason);
      assert.doesNotMatch(reply.text, /<form/);
      assert.equal(reply.headers.get("x-frame-options"), "DENY");
    }
  }
  assert.match((await send(`${chat.authorizeUrl()}&redirect_uri=https://other.example`)).text, /sent twice/);
});

Deno.test("the answer keeps the client's own query, and carries its state and our issuer", async () => {
  await using world = await startWorld();
  const chat = await Connector.register(world, { redirect_uris: [`${CALLBACK}?tenant=a%20b`] });
  const allowed = await chat.consent({ access_key: await world.accessKey() }, { scope: "anything at all" });
  assert.ok(allowed.headers.get("location")?.startsWith(`${CALLBACK}?tenant=a%20b&code=`));
  assert.deepEqual(Object.fromEntries(answerOf(await chat.consent({ decision: "deny" }))), {
    tenant: "a b",
    error: "access_denied",
    state: "a state & more",
    iss: chat.url("/oauth"),
  });
});

Deno.test("a desktop app may come back on any loopback port", async () => {
  await using world = await startWorld();
  const editor = await Connector.register(world, { redirect_uris: ["http://127.0.0.1:33418/done"] });
  const redirect_uri = "http://127.0.0.1:50000/done";
  const code = answerOf(await editor.consent({ access_key: await world.accessKey() }, { redirect_uri })).get(
    "code",
  );
  assert.equal((await editor.exchange(code ?? "", { redirect_uri })).status, 200);
  assert.equal((await send(editor.authorizeUrl({ redirect_uri: `${redirect_uri}/more` }))).status, 400);
});

Deno.test("the form counts only from the browser and the request that it was made for", async () => {
  await using world = await startWorld();
  const chat = await Connector.register(world);
  const access_key = await world.accessKey();
  const elsewhere = formOf(await send(chat.authorizeUrl()));
  const otherRequest = formOf(await send(chat.authorizeUrl({ state: "other" })));
  for (
    const reply of [
      await chat.consent({ access_key, form_token: "" }),
      await chat.consent({ access_key, ...elsewhere.fields }),
      await chat.consent({ access_key, ...otherRequest.fields }, {}, { cookie: otherRequest.cookie }),
      await chat.consent({ access_key }, {}, { cookie: "" }),
      await chat.consent({ access_key }, {}, { "sec-fetch-site": "same-site" }),
      await chat.consent({ decision: "deny" }, {}, { "sec-fetch-site": "cross-site" }),
    ]
  ) assert.match(alertOf(reply), /out of date, or cookies are blocked/);
  assert.equal(
    answerOf(await chat.consent({ decision: "deny" }, {}, { cookie: "" })).get("error"),
    "access_denied",
  );
  answerOf(await chat.consent({ access_key, ...elsewhere.fields }, {}, { cookie: elsewhere.cookie }));

  const { headers } = await send(chat.authorizeUrl(), { headers: { origin: "https://other.example" } });
  assert.equal(headers.get("access-control-allow-origin"), null);
  assert.equal(headers.get("cache-control"), "no-store");
  assert.match(headers.get("content-security-policy") ?? "", /frame-ancestors 'none'/);
  assert.match(headers.get("set-cookie") ?? "", /HttpOnly/);
});

Deno.test("a key is taken as people paste it, and a refusal says what is wrong with it", async () => {
  await using world = await startWorld();
  const chat = await Connector.register(world);
  const key = await world.accessKey();
  for (const access_key of [` ${key}\r\n`, `\uFEFF${key}`, `"${key}"`, `Bearer ${key}`]) {
    assert.ok(answerOf(await chat.consent({ access_key })).has("code"));
  }
  const refusals: [string, RegExp][] = [
    [world.arkKey, /not an access key/],
    [key.slice(0, -1), /wrong, expired or revoked/],
    [(await chat.signIn(key)).access_token, /wrong, expired or revoked/],
    [await world.accessKey({ toolsets: ["pixellab"] }), /does not cover Seedream/],
  ];
  for (const [access_key, reason] of refusals) {
    const { text } = await chat.consent({ access_key });
    assert.match(text, reason);
    assert.ok(!text.includes(access_key));
  }
});

Deno.test("ten wrong keys close the form for the rest of a minute, even in a burst", async () => {
  await using world = await startWorld();
  const chat = await Connector.register(world);
  const access_key = await world.accessKey();
  const guesses = Array.from({ length: 30 }, (_, n) => chat.consent({ access_key: access_key + n }));
  const checked = (await Promise.all(guesses)).filter((reply) => /key is wrong/.test(alertOf(reply)));
  assert.equal(checked.length, 10);
  assert.match(alertOf(await chat.consent({ access_key })), /Too many wrong keys. Try again in \d+ s/);
  world.clock.skip(MINUTE);
  assert.ok(answerOf(await chat.consent({ access_key })).has("code"));
});

Deno.test("the person picks the endpoint only when the client names none", async () => {
  await using world = await startWorld();
  const chat = await Connector.register(world, {}, "/mcp/pixellab");
  const access_key = await world.accessKey();
  assert.match(alertOf(await chat.consent({ access_key }, { resource: "" })), /Choose the address/);
  assert.match(alertOf(await chat.consent({ access_key, endpoint: "/mcp/seedream" })), /Choose the address/);
  for (const resource of ["", chat.url("/mcp/pixellab/")]) {
    const answer = answerOf(await chat.consent({ access_key, endpoint: "/mcp/pixellab" }, { resource }));
    const { access_token } = (await chat.exchange(answer.get("code") ?? "", { resource })).json;
    assert.equal(await chat.statusWith(access_token), 200);
    assert.equal(await chat.statusWith(access_token, "/mcp/seedream"), 401);
  }
});
