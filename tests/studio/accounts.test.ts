/** Telling whether two of Studio's own bearers are one account. */
import assert from "node:assert/strict";
import { startWorld } from "../../dev/harness/world.ts";
import { newDraft, runJob, signedIn } from "./support.ts";

const frame = { prompt: "Secret ferns", layout: "strip-3" };

Deno.test("a job's id opens it to another token of its account, and to no other account", async () => {
  await using t = await signedIn();
  const strangers = await Promise.all(
    [false, true].map((empty) =>
      t.world.connect({ bearer: t.studio.issueToken("write", { account: t.studio.addAccount({ empty }) }) })
    ),
  );
  const renewed = await t.world.connect({ bearer: t.studio.issueToken() });
  const hold = t.studio.network.hold("POST /api/onboarding/generate");
  const jobs = [
    await runJob(t.client, "start_frame", frame),
    await t.client.call("start_booth", { prompt: "Secret" }),
  ];
  for (const { jobId } of jobs) {
    const look = { jobId, wait_seconds: 0 };
    const nothing = await renewed.call("check_generation", { jobId: crypto.randomUUID() });
    for (const stranger of strangers) {
      assert.deepEqual(await stranger.call("check_generation", look), nothing);
    }
    assert.match((await renewed.call("check_generation", look)).what, /Secret/);
    t.studio.network.inject("GET /api/projects", { kind: "reply", status: 502 });
    assert.deepEqual(await renewed.call("check_generation", look), nothing);
  }
  hold.release();
});

Deno.test("a call resent under a renewed token draws once, even at the same moment on two servers", async () => {
  await using t = await signedIn();
  const renewed = await t.world.connect({ bearer: t.studio.issueToken(), server: await t.world.start() });
  const { draftId } = await newDraft(t.client);
  const calls = {
    start_frame: frame,
    start_booth: { prompt: "A birthday" },
    refine_booth: { draftId, what: "app-background", instruction: "blue" },
  };
  for (const [tool, args] of Object.entries(calls)) {
    const before = t.studio.ledger().length;
    const [first, second] = await Promise.all(
      [t.client, renewed].map((client) => runJob(client, tool, args)),
    );
    const reordered = Object.fromEntries(Object.entries(args).reverse());
    const third = await (await t.world.connect({ bearer: t.studio.issueToken() })).call(tool, reordered);
    assert.deepEqual([second.jobId, third.jobId, third.repeated], [first.jobId, first.jobId, true], tool);
    assert.equal(t.studio.ledger().length, before + 1);
  }
  const other = await t.world.connect({
    bearer: t.studio.issueToken("write", { account: t.studio.addAccount() }),
  });
  assert.equal((await other.call("start_frame", frame)).repeated, undefined);
});

Deno.test("with no proof, a matching call from the same address needs repeat and learns nothing", async () => {
  await using world = await startWorld({ env: { ATELIER_TRUST_PROXY: "1" } });
  const account = world.studio.addAccount({ empty: true });
  const from = (address: string) =>
    world.connect({
      bearer: world.studio.issueToken("write", { account }),
      headers: { "x-forwarded-for": address },
    });
  const { jobId } = await runJob(await from("192.0.2.1"), "start_frame", frame);
  const renewed = await from("192.0.2.1");
  assert.equal((await renewed.call("check_generation", { jobId })).errorCode, "job_not_found");
  const refused = await renewed.fail("start_frame", frame);
  assert.equal(refused.code, "repeat_needed");
  assert.ok(!JSON.stringify(refused).includes(jobId));
  assert.equal(world.studio.ledger().length, 1);
  await runJob(renewed, "start_frame", { ...frame, repeat: true });
  await runJob(await from("192.0.2.2"), "start_frame", frame);
  assert.equal(world.studio.ledger().length, 3);
});
