import assert from "node:assert/strict";
import * as fc from "fast-check";
import * as oauth from "oauth4webapi";
import { isRegisteredRedirect } from "../../server/oauth/clients.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { answerOf, assertRefused, CALLBACK, Connector, register, send } from "./_connector.ts";

const LOOPBACK = { [oauth.allowInsecureRequests]: true };

Deno.test("the challenge of each endpoint with paid tools leads to our issuer, under the public name", async () => {
  await using world = await startWorld({ env: { PUBLIC_HOST: "art.example" } });
  const get = (path: string) =>
    send(new URL(path, world.server.url), { headers: { origin: "https://chat.example" } });
  for (const path of ["/mcp", "/sse", "/mcp/pixellab", "/mcp/seedream"]) {
    const response = await world.post("ping", {}, { path, key: "plmcp_oat_unknown" });
    await response.body?.cancel();
    const [, document = ""] =
      response.headers.get("www-authenticate")?.match(/resource_metadata="https:\/\/art.example(.+?)"/) ?? [];
    assert.partialDeepStrictEqual((await get(document)).json, {
      resource: `https://art.example${path}`,
      authorization_servers: ["https://art.example/oauth"],
    });
  }
  for (
    const path of [
      "/.well-known/oauth-authorization-server/oauth",
      "/oauth/.well-known/oauth-authorization-server",
    ]
  ) {
    const { json, headers } = await get(path);
    assert.equal(json.issuer, "https://art.example/oauth");
    assert.deepEqual(json.code_challenge_methods_supported, ["S256"]);
    assert.equal(headers.get("access-control-allow-origin"), "*");
  }
  for (
    const name of ["oauth-authorization-server", "oauth-protected-resource/mcp/studio"]
  ) {
    assert.ok(!(await get(`/.well-known/${name}`)).text.includes("art.example/oauth"), name);
  }
});

Deno.test("there is no sign-in for an endpoint that is not served", async () => {
  await using world = await startWorld({ env: { ATELIER_TOOLSETS: "seedream" } });
  const chat = await Connector.register(world, {}, "/mcp/pixellab");
  assert.equal((await send(chat.url("/.well-known/oauth-protected-resource/mcp/pixellab"))).status, 404);
  assert.equal((await send(chat.authorizeUrl())).status, 400);
  for (const env of [{ ATELIER_TOOLSETS: "studio" }, { MCP_ENABLED: "0" }] as Record<string, string>[]) {
    await world.restart(env);
    assert.equal((await register(world, { redirect_uris: [CALLBACK] })).status, 404);
  }
});

Deno.test("nothing is stored for anyone who has no key", async () => {
  await using world = await startWorld();
  const { operations } = world.server.app.db;
  const before = operations.writes;
  for (let visitors = 0; visitors < 40; visitors++) {
    const chat = await Connector.register(world);
    answerOf(await chat.consent({ decision: "deny" }));
    assertRefused(await chat.exchange("guess"), "invalid_grant");
  }
  // The start's own housekeeping may still be writing, but not once for each visitor.
  assert.ok(operations.writes - before < 40);
});

Deno.test("registration takes the redirects that real clients use, and no unsafe one", async () => {
  await using world = await startWorld();
  const real = [
    CALLBACK,
    "http://localhost:6274/cb",
    "http://[::1]/cb",
    "cursor://app/cb",
    "com.example.app:/cb",
  ];
  assert.deepEqual((await register(world, { redirect_uris: real })).json.redirect_uris, real);
  for (
    const uri of [
      "http://chat.example/cb",
      "http://localhost.chat.example/cb",
      "https://chat.example@other.example/cb",
      `${CALLBACK}#part`,
      `${CALLBACK}\r\nx: y`,
      `${CALLBACK}/${"a".repeat(2000)}`,
      "JavaScript:void(0)",
      "data:text/html,hello",
      "/relative",
      7,
    ]
  ) assertRefused(await register(world, { redirect_uris: [CALLBACK, uri] }), "invalid_redirect_uri");
  assertRefused(await register(world, { redirect_uris: [] }), "invalid_redirect_uri");
  assertRefused(await register(world, "text"), "invalid_client_metadata");
  assertRefused(await register(world, { client_name: "a".repeat(33_000) }), "invalid_request", 413);

  const named = await register(world, {
    redirect_uris: real,
    client_name: ` My\u202E\n app ${"x".repeat(99)}`,
  });
  assert.equal(named.json.client_name, `My app ${"x".repeat(73)}`);
});

Deno.test("whatever passes for a registered redirect differs from it by a loopback port at most", async () => {
  const registered = fc.constantFrom(
    CALLBACK,
    "http://127.0.0.1:3000/cb",
    "http://localhost",
    "http://[::1]:1/cb?a=1",
  );
  const piece = fc.constantFrom(
    "",
    "1",
    ":",
    ":80",
    "@",
    "/",
    "\\",
    ".",
    "?",
    "#",
    "x.example",
    ":1@x.example",
  );
  await fc.assert(
    fc.property(registered, fc.nat(40), fc.nat(5), piece, (known, at, cut, inserted) => {
      const asked = known.slice(0, at) + inserted + known.slice(at + cut);
      if (!isRegisteredRedirect([known], asked)) return asked !== known;
      const [expected, actual] = [new URL(known), new URL(asked)];
      if (expected.protocol === "http:") actual.port = expected.port;
      return actual.href === expected.href;
    }),
    { seed: 8, numRuns: 3000 },
  );
});

Deno.test("a strict OAuth client signs in, refreshes and revokes, with or without a secret", async () => {
  await using world = await startWorld();
  const access_key = await world.accessKey();
  const issuer = new URL("/oauth", world.server.url);
  const server = await oauth.processDiscoveryResponse(
    issuer,
    await oauth.discoveryRequest(issuer, { algorithm: "oauth2", ...LOOPBACK }),
  );
  const methods = {
    none: oauth.None,
    client_secret_post: oauth.ClientSecretPost,
    client_secret_basic: oauth.ClientSecretBasic,
  };
  for (const [method, authenticate] of Object.entries(methods)) {
    const chat = await Connector.register(world, { token_endpoint_auth_method: method });
    const client = chat.registration;
    const auth = authenticate(client.client_secret);
    const answer = oauth.validateAuthResponse(
      server,
      client,
      answerOf(await chat.consent({ access_key })),
      "a state & more",
    );
    const first = await oauth.processAuthorizationCodeResponse(
      server,
      client,
      await oauth.authorizationCodeGrantRequest(
        server,
        client,
        auth,
        answer,
        CALLBACK,
        chat.verifier,
        LOOPBACK,
      ),
    );
    const refreshToken = first.refresh_token ?? "";
    if (method !== "none") {
      assertRefused(await chat.refresh(refreshToken), "invalid_client");
      assertRefused(await chat.refresh(refreshToken, { client_secret: "wrong" }), "invalid_client");
    }
    const { access_token } = await oauth.processRefreshTokenResponse(
      server,
      client,
      await oauth.refreshTokenGrantRequest(server, client, auth, refreshToken, LOOPBACK),
    );
    assert.equal(await chat.statusWith(access_token), 200);
    const revoked = await oauth.revocationRequest(server, client, auth, access_token, LOOPBACK);
    await oauth.processRevocationResponse(revoked);
    await revoked.body?.cancel();
    assert.equal(await chat.statusWith(access_token), 401);
  }
});
