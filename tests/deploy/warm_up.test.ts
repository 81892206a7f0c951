import assert from "node:assert/strict";
import { deploy } from "./_platform.ts";

const NO_DATABASE = { DENO_KV_DEFAULT_PATH: "", TEST_KV: "" };
const ASSIGN = /should assign it a Deno KV database\.$/;

const UNFINISHED: Record<string, [Record<string, string>, RegExp]> = {
  "no secret": [{ ATELIER_SECRET: "" }, /should set ATELIER_SECRET\.$/],
  "nothing set and no openKv": [
    { ...NO_DATABASE, TEST_KV: "missing", ATELIER_SECRET: "", ATELIER_ADMIN_TOKEN: "" },
    /should set ATELIER_SECRET and assign it a Deno KV database\.$/,
  ],
  "an openKv that throws": [{ ...NO_DATABASE, DENO_KV_REQUIRES_DISTRIBUTED_DATABASE: "error" }, ASSIGN],
  "an openKv that would use the instance's own disk": [NO_DATABASE, ASSIGN],
};

for (const [name, [env, advice]] of Object.entries(UNFINISHED)) {
  Deno.test(`with ${name} it boots, serves reads and refuses paid work`, async () => {
    await using platform = await deploy({ ...env, ATELIER_RATE_LIMIT: "5" });
    const { world, key } = platform;
    assert.equal((await (await fetch(`${platform.url}/health`)).json()).ready, false);
    assert.equal(await platform.fireCron(), true);

    const operator = await world.connect({ server: platform, bearer: world.studio.issueToken("write") });
    await operator.call("get_credits");
    const keyed = await world.post("tools/list", {}, { server: platform, key });
    assert.equal(keyed.status, 503);
    assert.match((await keyed.json()).error.message, advice);
    for (
      const refusal of [
        await operator.fail("start_frame", { prompt: "ferns in green and cream", layout: "strip-3" }),
        await operator.fail("generate_images", { prompt: "a fox" }),
        await operator.fail("create_character", { description: "a knight" }),
      ]
    ) {
      assert.equal(refusal.code, "not_configured");
      assert.match(refusal.message, advice);
    }
    assert.deepEqual([world.studio.ledger(), world.ark.ledger, world.pixellab.ledger], [[], [], []]);
    await operator.call("get_credits");
    await assert.rejects(operator.call("get_credits"), /calls/, "the rate limit holds without a database");
  });
}

Deno.test("a database is used although Deploy asks the runtime to insist on one", async () => {
  await using platform = await deploy({ DENO_KV_REQUIRES_DISTRIBUTED_DATABASE: "warn" });
  assert.equal((await (await fetch(`${platform.url}/health`)).json()).ready, true);
  assert.deepEqual(platform.instances[0]?.crons, [{ name: "Carry on jobs", schedule: "* * * * *" }]);
  await platform.drain();
  assert.equal(platform.instances[0]?.end, "exited");
});
