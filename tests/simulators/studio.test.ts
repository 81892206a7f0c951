import assert from "node:assert/strict";
import * as oauth from "oauth4webapi";
import { startStudio, type StudioSimulator } from "../../dev/simulators/studio/mod.ts";

const HOUR = 3_600_000;
const GENERATE = "POST /api/onboarding/generate";

async function send(studio: StudioSimulator, token: string, route: string, body?: object) {
  const [method, path] = route.split(" ");
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(studio.url + path, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  return { status: response.status, json: text.startsWith("<") ? undefined : JSON.parse(text) };
}

function setUp() {
  let now = Date.parse("2026-10-01T09:00:00Z");
  const studio = startStudio({ now: () => now });
  return {
    studio,
    call: (route: string, body?: object, token = studio.issueToken()) => send(studio, token, route, body),
    advance: (ms: number) => now += ms,
    [Symbol.asyncDispose]: () => studio.close(),
  };
}

Deno.test("Studio simulator: only a live write token writes, and only valid input", async () => {
  await using world = setUp();
  const { studio, call } = world;
  const filter = { name: "Warm", adjustments: { contrast: 110 } };
  const create = (token: string) => call("POST /api/filters", filter, token);
  assert.match((await create(studio.issueToken("read"))).json.error, /read-only/);
  assert.match((await create(studio.issueToken("device"))).json.error, /cannot create things/);
  const token = studio.issueToken();
  world.advance(HOUR);
  assert.equal((await create(token)).status, 401);
  for (const adjustments of [{ contrast: 201 }, { sparkle: 1 }, { blur: "2" }]) {
    assert.equal((await call("POST /api/filters", { ...filter, adjustments })).status, 400);
  }
  for (const query of ["startDate=2026-02-30", "limit=101", "sessionStatus=", "projectIds=bandung"]) {
    assert.equal((await call(`GET /api/sessions?${query}`)).status, 400, query);
  }
  assert.equal((await call("POST /api/filters", { ...filter, ownerEmail: "a@example.com" })).status, 403);
  assert.equal((await call("POST /api/projects", {})).status, 403);
  assert.equal((await call("DELETE /api/projects")).status, 403);
  assert.equal(studio.violations.length, 2);
  assert.deepEqual(studio.ledger(), []);
  assert.equal((await create(studio.issueToken())).status, 201);
  assert.deepEqual(studio.ledger().map(({ kind, label }) => [kind, label]), [["filter", "Warm"]]);
});

Deno.test("Studio simulator: accounts are apart, and the three 404s differ", async () => {
  await using world = setUp();
  const { studio, call } = world;
  const stranger = studio.issueToken("write", { account: studio.addAccount() });
  const { _id } = studio.booth("Bandung");
  const route = `GET /api/onboarding/draft?draftId=${
    (await call(GENERATE, { prompt: "wedding" })).json.draftId
  }`;
  assert.equal((await call(`POST /api/projects?duplicate=true&id=${_id}`, {}, stranger)).status, 404);
  assert.equal((await call(`GET /api/sessions?projectIds=${_id}`, undefined, stranger)).json.total, 0);
  assert.match((await call(route, undefined, stranger)).json.error, /^Draft not found/);
  assert.equal((await call(route)).status, 200);
  world.advance(7 * 24 * HOUR);
  assert.match((await call(route)).json.error, /^Draft not found/);
  studio.faults.digitalModeOff = true;
  assert.deepEqual(await call(route, undefined, "no-token"), { status: 404, json: { error: "Not found" } });
  studio.faults.notDeployed = ["GET /api/onboarding/draft"];
  assert.deepEqual(await call(route), { status: 404, json: undefined });
});

Deno.test("Studio simulator: quotas run out, and failures and replays spend nothing", async () => {
  await using world = setUp();
  const { studio, call } = world;
  studio.account.limits = { framesPerDay: 1, draftsPerHour: 1 };
  const { threadId } = (await call("POST /api/ai/frames/start", { layout: "strip-3" })).json;
  const draw = (generationRequestId = crypto.randomUUID()) =>
    call(`POST /api/ai/threads/${threadId}/messages`, { prompt: "roses", generationRequestId });
  const key = crypto.randomUUID();
  assert.deepEqual(await draw(key), await draw(key));
  assert.equal((await draw()).json.quotaResetAt, "2026-10-02T00:00:00.000Z");

  studio.faults.draftOutcomes = ["failed"];
  assert.equal((await call(GENERATE, { prompt: "wedding" })).status, 500);
  const { draftId } = (await call(GENERATE, { prompt: "wedding" })).json;
  assert.match((await call(GENERATE, { prompt: "wedding" })).json.error, /^Too many booths/);
  for (const change of [{ prompt: "neon" }, { regenTarget: "welcome", hint: "darker" }]) {
    const statuses = [];
    for (let turn = 0; turn < 3; turn++) statuses.push((await call(GENERATE, { draftId, ...change })).status);
    assert.deepEqual(statuses, [200, 200, 429]);
  }
  assert.deepEqual(
    studio.ledger().map(({ kind, units }) => `${kind} ${units}`),
    ["frame-generation 1", "draft 1", "rebuild 1", "rebuild 1", "redraw 2", "redraw 2"],
  );
});

Deno.test("Studio simulator: edits succeed in part, and a slug is claimed once", async () => {
  await using world = setUp();
  const { studio, call } = world;
  const { draftId } = (await call(GENERATE, { prompt: "wedding" })).json;
  const settings = { capture: { captureCount: 4, gifSpeed: 1 } };
  const edits = { draftId, cta: "Go", headline: "Hi", slug: "bandung-braga", settings };
  const { json } = await call("PATCH /api/onboarding/draft", edits);
  assert.deepEqual(json.applied, ["cta", "settings.capture.captureCount"]);
  assert.deepEqual([json.rejected.length, json.slugAvailable, json.slug], [3, false, "wedding-day"]);
  const booth = { mode: "creator", draftId, title: "Ours", frameIds: [], filterIds: [] };
  const create = async (slug: string) =>
    (await call("POST /api/projects/onboarding", { ...booth, slug })).status;
  studio.takeSlugBeforeCreate();
  assert.deepEqual([await create("ours"), await create("ours-2"), await create("ours-2")], [409, 201, 409]);
  assert.equal(studio.ledger("booth").length, 1);
  assert.deepEqual(studio.booth("Ours").settings, { capture: { captureCount: 4 } });
});

Deno.test("Studio simulator: OAuth needs PKCE and a localhost redirect, and codes work once", async () => {
  await using world = setUp();
  const { studio, call } = world;
  const http = { [oauth.allowInsecureRequests]: true };
  const issuer = new URL(studio.url);
  const discovery = await oauth.discoveryRequest(issuer, { algorithm: "oauth2", ...http });
  const server = await oauth.processDiscoveryResponse(issuer, discovery);
  const [redirect, numeric] = ["http://localhost:7001/done", "http://127.0.0.1:7002/done"];
  const metadata = { client_name: "Test", redirect_uris: [redirect, numeric] };
  const { client_id } = (await call("POST /api/oauth/register", metadata)).json;
  const verifier = oauth.generateRandomCodeVerifier();
  const code_challenge = await oauth.calculatePKCECodeChallenge(verifier);
  async function authorize(changes = {}) {
    const asked = { client_id, redirect_uri: redirect, response_type: "code", code_challenge };
    const query = new URLSearchParams({ ...asked, code_challenge_method: "S256", ...changes });
    const response = await fetch(`${server.authorization_endpoint}?${query}`, { redirect: "manual" });
    await response.body?.cancel();
    return URL.parse(response.headers.get("location") ?? "")?.searchParams;
  }
  async function redeem(back = new URLSearchParams(), proof = verifier) {
    const client = { client_id };
    const code = oauth.validateAuthResponse(server, client, back);
    const reply = oauth.authorizationCodeGrantRequest(
      server,
      client,
      oauth.None(),
      code,
      redirect,
      proof,
      http,
    );
    return await oauth.processAuthorizationCodeResponse(server, client, await reply);
  }
  assert.equal(await authorize({ redirect_uri: numeric }), undefined);
  assert.equal((await authorize({ code_challenge_method: "plain" }))?.get("error"), "invalid_request");
  await assert.rejects(redeem(await authorize(), "wrong"), { error: "invalid_grant" });
  const back = await authorize({ scope: "booths:read admin" });
  const { scope, access_token, refresh_token } = await redeem(back);
  assert.equal(scope, "booths:read");
  assert.equal((await call("GET /api/credits", undefined, access_token)).json.credits, 120);
  await assert.rejects(redeem(back), { error: "invalid_grant" });

  studio.faults.rotateRefreshTokens = true;
  const refresh = () =>
    call("POST /api/oauth/token", { grant_type: "refresh_token", refresh_token, client_id });
  assert.deepEqual([(await refresh()).status, (await refresh()).status], [200, 400]);
});

Deno.test("Studio simulator: a device link gives its token once, within five minutes", async () => {
  await using world = setUp();
  const { call } = world;
  const start = async () => (await call("POST /api/auth/desktop/google/authorize", { mode: "login" })).json;
  const status = async (state: string) =>
    (await call(`GET /api/auth/desktop/status?state=${state}`)).json.status;
  const [opened, ignored] = [await start(), await start()];
  assert.equal(await status(opened.state), "pending");
  await (await fetch(opened.oauthUrl)).text();
  assert.deepEqual([await status(opened.state), await status(opened.state)], ["completed", "not_found"]);
  world.advance(300_000);
  assert.equal(await status(ignored.state), "expired");
});
