import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { adminApi as routesOf } from "../../server/admin/api.ts";
import { API_PATH, WRONG_TOKENS_A_MINUTE } from "../../server/admin/sign_in.ts";
import { Connector } from "../oauth/_connector.ts";
import { ADMIN_TOKEN, startWorld } from "../../dev/harness/world.ts";
import { adminApi, signIn } from "./_api.ts";

Deno.test("every admin route refuses everyone but the admin, and changes nothing", async () => {
  await using world = await startWorld();
  const admin = adminApi(world.server);
  const key = await admin.call("POST /mcp-keys", { name: "caller" });
  const { access_token: oauthToken } = await (await Connector.register(world)).signIn(key.token);
  const { cookie, "x-csrf-token": csrfToken } = await signIn(world.server);
  const otherSession = await signIn(world.server);
  const strangers: Record<string, Record<string, string>> = {
    "no credential": {},
    "an access key": { authorization: `Bearer ${key.token}` },
    "an access key in X-Api-Key": { "x-api-key": key.token },
    "an OAuth token": { authorization: `Bearer ${oauthToken}` },
    "a Studio token": { authorization: `Bearer ${world.studio.issueToken()}` },
    "the cookie alone": { cookie },
    "the CSRF token alone": { "x-csrf-token": csrfToken },
    "halves of two sessions": { ...otherSession, cookie },
  };
  const [providerKey] = (await admin.call("GET /keys")).items;
  const routes = routesOf(world.server.app).routes.filter(({ method }) => method !== "ALL")
    .map(({ method, path }) => `${method} ${path.slice(API_PATH.length)}`)
    .filter((route) => route !== "POST /session")
    .map((route) => route.replace(":id", route.includes("/keys/") ? providerKey.id : key.id));
  assert.ok(routes.length >= 19);
  const before = await admin.call("GET /audit");

  for (const route of routes) {
    for (const [who, headers] of Object.entries(strangers)) {
      const body = route.startsWith("POST") ? { name: "mine" } : undefined;
      const { status, code } = await adminApi(world.server, headers).fail(route, body);
      assert.deepEqual([status, code], [401, "unauthorized"], `${route} with ${who}`);
    }
    world.clock.skip(MINUTE);
  }
  assert.equal((await adminApi(world.server, {}).fail("POST /session", { token: key.token })).status, 401);
  assert.deepEqual(await admin.call("GET /audit"), before);
});

Deno.test("a console session works on every instance until it ends", async () => {
  await using world = await startWorld();
  const reply = await adminApi(world.server, {}).send("POST /session", { token: ` ${ADMIN_TOKEN}\n` });
  const cookie = reply.headers.get("set-cookie") ?? "";
  for (const part of ["HttpOnly", "SameSite=Strict", `Path=${API_PATH}`]) {
    assert.ok(cookie.includes(part), part);
  }
  assert.ok(!cookie.includes(ADMIN_TOKEN) && !cookie.includes("Secure"));
  const overTls = await adminApi(world.server, { origin: "https://mcp.example.com" })
    .send("POST /session", { token: ADMIN_TOKEN });
  assert.match(overTls.headers.get("set-cookie") ?? "", /Secure/);

  const [first, second] = [await signIn(world.server), await signIn(world.server)];
  const elsewhere = adminApi(await world.start(), first);
  await elsewhere.call("POST /mcp-keys", { name: "from the console" });
  assert.equal((await elsewhere.call("GET /audit")).items[0].via, "console");
  await adminApi(world.server, first).call("DELETE /session");
  assert.equal((await elsewhere.fail("GET /status")).status, 401);

  const newToken = await world.start({ ATELIER_ADMIN_TOKEN: "a-replaced-admin-token" });
  assert.equal((await adminApi(newToken, second).fail("GET /status")).status, 401);
  await adminApi(world.server, second).call("GET /status");
  world.clock.skip(12 * HOUR);
  assert.equal((await adminApi(world.server, second).fail("GET /status")).status, 401);
});

Deno.test("wrong tokens are throttled across instances, even in a burst, while a session goes on", async () => {
  await using world = await startWorld();
  const session = await signIn(world.server);
  const mistaken = adminApi(world.server, { authorization: "Bearer last-year's-token" });
  const replies = await Promise.all(Array.from({ length: 30 }, () => mistaken.fail("GET /status")));
  assert.equal(replies.filter(({ status }) => status === 401).length, WRONG_TOKENS_A_MINUTE);
  assert.equal(replies.filter(({ status }) => status === 429).length, 30 - WRONG_TOKENS_A_MINUTE);

  const admin = adminApi(await world.start());
  const blocked = await admin.send("GET /status");
  assert.equal(blocked.status, 429);
  assert.ok(Number(blocked.headers.get("retry-after")) > 0);
  await adminApi(world.server, session).call("GET /status");
  world.clock.skip(MINUTE);
  await admin.call("GET /status");
});

Deno.test("a form cannot sign in, and no other origin may read a reply", async () => {
  await using world = await startWorld();
  const form = adminApi(world.server, { "content-type": "text/plain", origin: "https://other.example" });
  const { status, headers } = await form.send("POST /session", { token: ADMIN_TOKEN });
  assert.deepEqual([status, headers.get("set-cookie"), headers.get("access-control-allow-origin")], [
    400,
    null,
    null,
  ]);
});

Deno.test("the console's page runs only its own files and cannot be framed", async () => {
  await using world = await startWorld();
  for (const path of ["/admin", "/admin/", "/admin/keys"]) {
    const page = await fetch(world.server.url + path);
    const policy = page.headers.get("content-security-policy") ?? "";
    for (const rule of ["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]) {
      assert.ok(policy.includes(rule), rule);
    }
    assert.doesNotMatch(policy, /unsafe|\*/);
    assert.match(await page.text(), /<div id="root">/);
  }
  const script = await fetch(`${world.server.url}/admin/console.js`);
  assert.match(script.headers.get("content-type") ?? "", /^text\/javascript/);
  assert.ok((await script.text()).length > 10_000);
  const again = await fetch(script.url, { headers: { "if-none-match": script.headers.get("etag") ?? "" } });
  assert.equal(again.status, 304);
});

Deno.test("a deployment that can keep nothing says so and takes no keys", async () => {
  await using world = await startWorld();
  const onDeploy = { DENO_DEPLOY: "true", HOST: "127.0.0.1" };
  const admin = adminApi(await world.start(onDeploy));
  assert.match((await admin.call("GET /status")).warnings[0], /set ATELIER_SECRET/);
  assert.equal((await admin.fail("POST /mcp-keys", { name: "soon lost" })).code, "not_configured");
  const nobody = adminApi(await world.start({ ...onDeploy, ATELIER_ADMIN_TOKEN: "" }));
  assert.match((await nobody.fail("GET /status")).message, /Set ATELIER_ADMIN_TOKEN/);
  const unassigned = await world.spawn({
    ...onDeploy,
    ATELIER_SECRET: "a-secret-of-enough-length",
    DENO_KV_REQUIRES_DISTRIBUTED_DATABASE: "error",
  });
  assert.match((await adminApi(unassigned).call("GET /status")).warnings[0], /assign it a Deno KV database/);
});
