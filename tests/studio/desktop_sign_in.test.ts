import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { digest } from "../../common/secrets.ts";
import type { TestClient } from "../../dev/harness/client.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { newDraft, openLink, runJob, storedText } from "./support.ts";

const TOKEN = "POST /api/oauth/token";
const filter = { name: "Warm", adjustments: { temperature: 15 } };

async function allowChanges(client: TestClient) {
  return await openLink((await client.call("connect_account", { access: "write" })).authUrl);
}

Deno.test("over real stdio, a refused write says how to sign in, and then a whole booth is made", async () => {
  await using world = await startWorld({
    studio: { faults: { onlyResource: "https://mcp.dreamboothstudio.com/mcp" } },
  });
  const client = await world.stdio();
  assert.match((await client.fail("list_projects")).message, /connect_account/);
  assert.match((await client.fail("start_booth", { prompt: "A wedding" })).message, /access:"write"/);
  await openLink((await client.call("connect_account")).authUrl);
  assert.match((await client.fail("create_filter", filter)).message, /cannot create things.*access:"write"/);
  assert.match(
    (await client.fail("start_booth", { prompt: "A wedding" })).message,
    /read-only.*access:"write"/,
  );
  assert.match((await allowChanges(client)).text, /Atelier is connected/);
  const { draftId } = await newDraft(client);
  assert.equal((await runJob(client, "create_booth", { draftId })).state, "done");
  assert.equal(world.studio.ledger("booth").length, 1);
});

Deno.test("a sign-in by link stays in its process, while write access is shared, sealed and never served over HTTP", async () => {
  await using world = await startWorld();
  const [first, second] = [await world.local(), await world.local()];
  await openLink((await first.call("connect_account")).authUrl);
  assert.equal((await first.call("connection_status")).access, "read");
  assert.equal((await second.call("connection_status")).connected, false);
  await allowChanges(first);
  assert.equal((await second.call("connect_account", { access: "write" })).status, "already_connected");
  assert.equal((await (await world.connect()).call("connection_status")).connected, false);
  world.clock.skip(2 * HOUR);
  await second.call("create_filter", filter);
  const refreshToken = new URLSearchParams(world.studio.network.seen(TOKEN)[1]?.body).get("refresh_token");
  assert.ok(refreshToken && !(await storedText(world)).includes(refreshToken));
});

Deno.test("two desktop clients refresh a rotating token once between them", async () => {
  await using world = await startWorld({ studio: { faults: { rotateRefreshTokens: true } } });
  const [first, second] = [await world.local(), await world.local()];
  await allowChanges(first);
  for (const refreshes of [1, 2]) {
    world.clock.skip(2 * HOUR);
    await Promise.all([first, second, first, second].map((client) => client.call("get_credits")));
    assert.equal(world.studio.network.seen(TOKEN).length, 1 + refreshes);
  }
});

Deno.test("a job refreshes its token mid-way, and stays the caller's newest", async () => {
  await using world = await startWorld();
  const client = await world.local();
  await allowChanges(client);
  const { draftId } = await newDraft(client);
  world.studio.before("POST /api/projects/onboarding", () => world.studio.expireTokens());
  const { jobId, state } = await runJob(client, "create_booth", { draftId });
  assert.deepEqual([state, world.studio.ledger("booth").length], ["done", 1]);
  assert.equal((await client.call("check_generation")).jobId, jobId);
});

Deno.test("an outage during a refresh keeps the sign-in, and a revoked one is forgotten", async () => {
  await using world = await startWorld();
  const client = await world.local();
  await allowChanges(client);
  world.studio.expireTokens();
  world.studio.network.inject(TOKEN, { kind: "reply", status: 503 });
  assert.equal((await client.fail("get_credits")).meta.retryable, true);
  assert.equal((await client.call("get_credits")).credits, 120);
  world.studio.expireTokens();
  world.studio.revokeRefreshTokens();
  assert.match((await client.fail("get_credits")).message, /no longer accepts.*connect_account/);
  assert.equal((await client.call("connection_status")).phase, "expired");
});

Deno.test("a job of a sign-in that has ended asks for another, and is then carried on", async () => {
  await using world = await startWorld();
  const client = await world.local();
  await allowChanges(client);
  const { draftId } = await newDraft(client);
  world.studio.before("POST /api/projects/onboarding", () => {
    world.studio.expireTokens();
    world.studio.revokeRefreshTokens();
  });
  const { jobId } = await client.call("create_booth", { draftId });
  await eventually(async () => (await client.call("connection_status")).phase === "expired");
  assert.match(
    (await client.fail("check_generation", { jobId })).message,
    /connect_account with access:"write"/,
  );
  await allowChanges(client);
  assert.deepEqual([(await client.finish(jobId)).state, world.studio.ledger("booth").length], ["done", 1]);
});

Deno.test("the sign-in needs no discovery keys, token type or particular words of refusal", async () => {
  await using world = await startWorld();
  const { studio } = world;
  studio.network.inject("GET /.well-known", { kind: "reply", status: 200, body: "{}" }, Infinity);
  const client = await world.local();
  await allowChanges(client);
  studio.expireTokens();
  const body = JSON.stringify({ access_token: studio.issueToken() });
  studio.network.inject(TOKEN, { kind: "reply", status: 200, body });
  assert.equal((await client.call("get_credits")).credits, 120);
  studio.expireTokens();
  studio.network.inject(TOKEN, { kind: "reply", status: 401, body: '{"error":"Refresh token expired"}' });
  assert.equal((await client.call("connect_account", { access: "write" })).status, "awaiting_approval");
});

Deno.test("the link is given once, takes only its own callback, and expires", async () => {
  await using world = await startWorld();
  const client = await world.local();
  const { authUrl } = await client.call("connect_account", { access: "write" });
  assert.equal((await client.call("connect_account", { access: "write" })).authUrl, authUrl);
  const callback = new URL(authUrl).searchParams.get("redirect_uri");
  assert.equal((await openLink(`${callback}?code=x&state=wrong`)).status, 400);
  assert.equal((await client.call("connection_status")).phase, "waiting");
  world.clock.skip(5 * MINUTE);
  await eventually(async () => (await client.call("connection_status")).phase === "expired");
  assert.equal((await allowChanges(client)).status, 200);
});

Deno.test("declining, or granting reading alone, is reported and can be put right", async () => {
  await using world = await startWorld({ studio: { faults: { denyConsent: true } } });
  const client = await world.local();
  const { authUrl } = await client.call("connect_account", { access: "write" });
  const [, again = ""] = /declined[^]*href="(.*?)">Try again/.exec((await openLink(authUrl)).text) ?? [];
  assert.equal((await client.call("connection_status")).reason, "declined");
  world.studio.clearFaults();
  world.studio.faults.grantReadOnly = true;
  const page = await openLink(new URL(again, new URL(authUrl).searchParams.get("redirect_uri") ?? "").href);
  assert.match(page.text, /granted reading only/);
  assert.partialDeepStrictEqual(await client.call("connection_status"), {
    access: "read",
    reason: "read_only",
  });
  assert.match((await client.fail("create_filter", filter)).message, /read-only.*access:"write"/);
  world.studio.clearFaults();
  await allowChanges(client);
  assert.equal((await client.call("create_filter", filter)).name, "Warm");
});

Deno.test("disconnecting revokes the sign-in at Studio, and forgets it even if Studio is down", async () => {
  await using world = await startWorld({ studio: { faults: { revokeAccessTokens: true } } });
  const [client, other] = [await world.local(), await world.local()];
  await allowChanges(client);
  await client.call("get_credits");
  const authorization = world.studio.network.seen("GET /api/credits")[0]?.headers.authorization ?? "";
  assert.equal((await client.call("disconnect_account")).revoked, true);
  const afterwards = await fetch(`${world.studio.url}/api/credits`, { headers: { authorization } });
  await afterwards.text();
  assert.equal(afterwards.status, 401);
  await allowChanges(client);
  world.studio.network.inject("POST /api/oauth/revoke", { kind: "reply", status: 503 });
  assert.equal((await client.call("disconnect_account")).revoked, false);
  assert.equal((await other.call("connection_status")).phase, "idle");
  assert.equal((await other.call("disconnect_account")).status, "not_connected");
});

Deno.test("a sign-in to another account in one app is announced once in the other, and status names it", async () => {
  await using world = await startWorld();
  const [first, second] = [await world.local(), await world.local()];
  await openLink((await first.call("connect_account")).authUrl);
  assert.match((await first.call("connection_status")).message, /as operator@example.com/);
  const other = world.studio.addAccount();
  world.studio.booth("Bandung", other).title = "Other shop";
  world.studio.signInAs(other);
  assert.match((await allowChanges(second)).text, /Other shop/);
  await second.call("get_credits");
  const { code, message } = await first.fail("create_filter", filter);
  assert.deepEqual([code, world.studio.ledger("filter")], ["account_changed", []]);
  assert.match(message, /Other shop/);
  await first.call("create_filter", filter);
  assert.match((await first.call("connection_status")).message, /^Connected.*Other shop/);

  await second.call("disconnect_account");
  assert.equal((await first.call("connection_status")).phase, "idle");
  world.studio.signInAs(world.studio.account);
  await allowChanges(second);
  assert.match((await first.call("connection_status")).message, /^Another app.*Bandung Braga/);
});

Deno.test("a disconnect in one app ends the sign-ins and waiting links of the others", async () => {
  await using world = await startWorld();
  const apps = [await world.local(), await world.local(), await world.local()] as const;
  const [reading, waiting, leaving] = apps;
  await openLink((await reading.call("connect_account")).authUrl);
  await reading.call("get_credits");
  const links = [
    await waiting.call("connect_account"),
    await waiting.call("connect_account", { access: "write" }),
  ];
  await leaving.call("disconnect_account");
  await openLink(links[0].authUrl);
  assert.match((await openLink(links[1].authUrl)).text, /was cancelled/);
  for (const app of apps) assert.equal((await app.call("connection_status")).phase, "idle");
});

Deno.test("a link still works after the app that gave it was killed and started again", async () => {
  await using world = await startWorld();
  const doomed = await world.stdio();
  const { authUrl } = await doomed.call("connect_account", { access: "write" });
  Deno.kill(doomed.pid, "SIGKILL");
  await doomed.close();
  const client = await world.local();
  assert.equal((await client.call("connection_status")).phase, "waiting");
  assert.match((await openLink(authUrl)).text, /Atelier is connected/);
  await client.call("create_filter", filter);
});

Deno.test("a booth does not go live after a disconnect in another app", async () => {
  await using world = await startWorld();
  const [client, other] = [await world.local(), await world.local()];
  await allowChanges(client);
  const { draftId } = await newDraft(client);
  const hold = world.studio.network.hold("POST /api/onboarding/draft-frames");
  const { jobId } = await client.call("create_booth", { draftId });
  await hold.reached;
  await other.call("disconnect_account");
  await allowChanges(client);
  hold.release();
  assert.equal((await client.finish(jobId)).errorCode, "disconnected");
  assert.deepEqual(world.studio.ledger("booth"), []);
});

Deno.test("a desktop sign-in as the first release sealed it still works", async () => {
  await using world = await startWorld();
  const { db, secrets } = world.server.app;
  const purpose = `grant\n${world.studio.url}`;
  const stored = { id: "old", clientId: "client", accessToken: world.studio.issueToken(), canWrite: true };
  const sealed = await secrets.seal(purpose, JSON.stringify(stored));
  await db.set(["sign_in", digest(purpose)], { sealed, until: world.clock.now() + HOUR });
  assert.equal((await (await world.local()).call("create_filter", filter)).name, "Warm");
});
