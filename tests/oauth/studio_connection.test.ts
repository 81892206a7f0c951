/** A Studio connection that we keep: sealed, refreshed, used with no poll, and revoked when it ends. */
import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { revokeAccessKey, rotateAccessKey } from "../../core/accounts/access_keys.ts";
import { endGrant, listGrants } from "../../core/accounts/grant_records.ts";
import { eventually } from "../../dev/harness/world.ts";
import { newDraft, runJob, storedText } from "../studio/support.ts";
import { setUp } from "./_studio.ts";

const DRAW = "POST /api/onboarding/draft-frames";
const CREATE = "POST /api/projects/onboarding";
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
