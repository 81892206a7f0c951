import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Secrets } from "../../common/secrets.ts";
import { sealedExport } from "../../core/migration/export_links.ts";
import { startWorld } from "../../dev/harness/world.ts";

const SECRET = "the-secret-of-an-older-server";
/** Made by version 0.1.0 under that secret. */
const ISSUED = {
  "session": "asl9bisHX_43KptaF6RRWOWli.zbU-HB97x2V62L3JJevbdcW28UDbtxm1WAUKghgVrrg",
  "keyedSession": "knRj2_k3Epal-dInuJNb8N04z.gPil36qNrJUlzOQd1c1T0-zE7wyS6ub4uMum5rxHN58",
  "link":
    "http://localhost/files/images/a%20b.png?expires=4000000000&signature=5qrLApjxSM2nMs7a779iRSb1cOpIOCoCFP_lfO9waaI",
  "client": {
    "id":
      "WyI4b3J0YzdPNHUzdTA3ZG56Iix0cnVlLCJBcHAiLFsiaHR0cDovL2xvY2FsaG9zdC9jYiJdXQ.6nZRIat2mbRgVRaHgb0GUtXn-9xgbrFWih2Cq_bYshw",
    "secret": "plmcp_ocs_5-crERwXJhYL80dSNmdMHXVQJpGgW1fQMkKDFrwnxt4",
  },
  "sealed": "S_MO7L4IkLfUYbq4VOTY6MANKUiuwN20K7HzNBPBe_krXq5Ub1FA",
};

Deno.test("sessions, links and OAuth clients from the last release stay valid", async () => {
  await using world = await startWorld({ env: { ATELIER_SECRET: SECRET } });
  const statusOf = async (reply: Promise<Response>) => (await (await reply).text(), (await reply).status);
  const ping = (id: string) => statusOf(world.post("ping", {}, { headers: { "mcp-session-id": id } }));
  assert.deepEqual([await ping(ISSUED.session), await ping(ISSUED.keyedSession)], [200, 404]);

  const link = ISSUED.link.replace("http://localhost", world.server.url);
  assert.equal(await statusOf(fetch(link)), 404, "The link holds, and only its file is missing");
  assert.equal(await statusOf(fetch(link.replace("expires=4", "expires=5"))), 403);

  const refresh = async (client_secret: string) => {
    const form = {
      grant_type: "refresh_token",
      refresh_token: "x",
      client_id: ISSUED.client.id,
      client_secret,
    };
    const reply = await fetch(`${world.server.url}/oauth/token`, {
      method: "POST",
      body: new URLSearchParams(form),
    });
    return (await reply.json()).error;
  };
  assert.deepEqual([await refresh(ISSUED.client.secret), await refresh("wrong")], [
    "invalid_grant",
    "invalid_client",
  ]);

  const secrets = new Secrets(SECRET);
  assert.ok(secrets.tokens("session").read(ISSUED.keyedSession, "key-1"));
  assert.deepEqual(await sealedExport({ secrets }, ISSUED.sealed), { id: "c1", padding: 0 });
});

Deno.test("a token is read back only unchanged, for its purpose and by its holder", () => {
  const secrets = new Secrets(SECRET);
  const tokens = secrets.tokens("one");
  fc.assert(
    fc.property(fc.string(), fc.string(), fc.nat(), (body, holder, position) => {
      const token = tokens.issue(body, holder);
      const at = position % token.length;
      const changed = token.slice(0, at) + (token[at] === "A" ? "B" : "A") + token.slice(at + 1);
      assert.equal(tokens.read(token, holder), body);
      assert.equal(tokens.read(changed, holder), undefined);
      assert.equal(tokens.read(token, `${holder}x`), undefined);
      assert.equal(secrets.tokens("another").read(token, holder), undefined);
    }),
    { seed: 1 },
  );
});
