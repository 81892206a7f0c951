/** Whatever goes wrong, what Ark billed is what was delivered plus what is reported unknown. */
import assert from "node:assert/strict";
import { HOUR, MINUTE } from "../../common/clock.ts";
import { removeAsset } from "../../core/library/records.ts";
import { arkPool } from "../../core/seedream/ark.ts";
import { ACCOUNT_NUMBER, ARK_ERRORS, ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import type { Args, TestClient } from "../../dev/harness/client.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { assertAccounted, dataUrl, follow, FOX, ledgerRows, picture, remote, sentBodies } from "./support.ts";

const SERIES = { num_images: 3, series: true };

/** Starts a job and follows it to its end, skipping every pause. A job that fails at once is read as the newest. */
async function draw(world: World, client: TestClient, prompt: string, args: Args = {}) {
  const { jobId } = await client.call("generate_images", { ...FOX, prompt, ...args, wait_seconds: 0 })
    .catch(() => client.call("check_generation", { wait_seconds: 0 }));
  return await follow(world, client, jobId);
}

Deno.test("each of Ark's error codes is unbilled, and is sent again only where that may help", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  // What follows a 401 depends on the key, and is tested with the accounts.
  for (const { code, retry } of ARK_ERRORS.filter(({ status }) => status !== 401)) {
    world.ark.failNext(code, { times: 2 });
    const job = await draw(world, client, code);
    await assertAccounted(world, job, { made: retry === "no" ? 0 : 1 });
    const sent = sentBodies(world).filter(({ prompt }) => prompt === code);
    assert.equal(sent.length, retry === "no" ? 1 : 3, code);
    assert.equal(job.state, retry === "no" ? "failed" : "done", code);
    assert.ok(!JSON.stringify(job).includes(ACCOUNT_NUMBER), code);
    world.ark.clearFaults();
    world.clock.skip(2 * MINUTE);
  }
});

Deno.test("the refusals that need different cures each have their own sentence", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const refused = async (args: Args, code: string, message: RegExp) => {
    const failure = await client.fail("generate_images", { ...FOX, ...args });
    assert.equal(failure.code, code);
    assert.match(failure.message, message);
  };
  await refused({ model: "doubao-seedream-4-0-250828" }, "model_not_found", /has been retired.*4\.0-rebuild/);
  await refused({ model: "flsh" }, "model_not_found", /does not know the model flsh/);
  world.ark.failNext("InputTextSensitiveContentDetected.PolicyViolation");
  await refused({}, "content_refused", /refused the prompt as possibly copyrighted/);
  world.ark.addKey(world.arkKey, { notActivated: ["doubao-seedream-5-0-flash-260915"] });
  await refused({}, "model_not_activated", /activate it in the Ark console/);
  world.ark.addKey(world.arkKey, { region: "byteplus" });
  await refused({}, "no_provider_key", /another region.*ARK_BASE_URL/);
  world.ark.addKey(world.arkKey, { error: "AccountOverdueError" });
  await client.call("get_models");
  await refused({}, "provider_quota_exhausted", /unpaid balance/);
  assert.equal((await client.call("get_quota")).last_quota_error.code, "provider_quota_exhausted");
  world.ark.addKey(world.arkKey);
  world.clock.skip(2 * MINUTE);
  assert.equal((await client.call("generate_images", FOX)).count, 1);
});

Deno.test("a key that cannot pay gives way to one that can", async () => {
  await using world = await startWorld({
    env: ({ ark, arkKey }) => ({
      ARK_API_KEY: [ark.addKey("unpaid", { error: "AccountOverdueError" }), "mistyped", arkKey].join(),
    }),
  });
  await assertAccounted(world, await draw(world, await remote(world), "a fox", { num_images: 3 }), {
    made: 3,
  });
});

Deno.test("endless throttling fails in the end, and an unreachable Ark is waited for, with nothing billed", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const until = async (prompt: string, reached: (job: Args) => boolean) => {
    const { jobId } = await client.call("generate_images", { ...FOX, prompt, wait_seconds: 0 });
    return await eventually(async () => {
      world.clock.skip(HOUR / 10);
      const job = await client.call("check_generation", { jobId, wait_seconds: 0 });
      return reached(job) && job;
    });
  };
  world.ark.failNext("ServerOverloaded", { times: Infinity, retryAfter: 1 });
  assert.equal((await until("throttled", ({ state }) => state === "failed")).errorCode, "rate_limited");
  await world.ark.close();
  const { state, jobId } = await until(
    "unreachable",
    ({ progress = "" }) => /could not be reached/.test(progress),
  );
  assert.equal(state, "queued");
  await client.call("cancel_generation", { jobId });
  assert.equal((await client.finish(jobId)).errorCode, "cancelled");
  assert.deepEqual([...new Set((await ledgerRows(world)).map(({ outcome }) => outcome))], ["refused"]);
});

Deno.test("no fault loses an image or pays twice", async (t) => {
  await using world = await startWorld();
  const { ark } = world;
  const client = await remote(world);
  const three = { num_images: 3 };
  const inject = (fault: Parameters<typeof ark.network.inject>[1]) => () =>
    ark.network.inject(ARK_ROUTES.generate, fault);
  const cases: [string, () => void, Args, { made: number; unknown?: number }, requests: number][] = [
    ["lost reply", inject({ kind: "lose-reply" }), {}, { made: 0, unknown: 1 }, 1],
    ["one lost reply among several", inject({ kind: "lose-reply" }), three, { made: 2, unknown: 1 }, 3],
    ["bad gateway", inject({ kind: "gateway", status: 502 }), three, { made: 2, unknown: 1 }, 3],
    ["gateway time-out", inject({ kind: "gateway", status: 504 }), SERIES, { made: 0, unknown: 3 }, 1],
    ["proxy's refusal", inject({ kind: "reply", status: 413, body: "<html>" }), {}, { made: 0 }, 1],
    ["error under success", () => ark.errorIn200(), three, { made: 2 }, 3],
    ["error event", () => ark.errorIn200(), SERIES, { made: 0 }, 1],
    ["throttle event", () => ark.errorIn200("ServerOverloaded"), SERIES, { made: 3 }, 2],
    ["moderated image", () => ark.failImages([0]), three, { made: 2 }, 3],
    ["moderated scene", () => ark.failImages([1]), SERIES, { made: 2 }, 1],
    ["moderated set", () => ark.failImages([0, 1, 2]), SERIES, { made: 0 }, 1],
    ["internal error in a set", () => ark.failImages([1], "InternalServiceError"), SERIES, { made: 1 }, 1],
    ["broken stream", () => ark.cutStream(1), SERIES, { made: 1, unknown: 2 }, 1],
    ["stream that just ends", () => ark.cutStream(2, { cleanly: true }), SERIES, { made: 2, unknown: 1 }, 1],
    ["stream broken after its last image", () => ark.cutStream(3), SERIES, { made: 3 }, 1],
    ["refused download", () => ark.failDownloads(2), {}, { made: 1 }, 1],
    ["cut download", () => ark.failDownloads(2, "cut"), {}, { made: 1 }, 1],
    ["page in place of an image", () => ark.failDownloads(2, "html"), {}, { made: 1 }, 1],
  ];
  for (const [name, arrange, args, expected, requests] of cases) {
    await t.step(name, async () => {
      const before = sentBodies(world).length;
      arrange();
      const job = await draw(world, client, name, args);
      await assertAccounted(world, job, expected);
      assert.equal(sentBodies(world).length - before, requests);
      assert.equal(job.state, expected.made ? "done" : expected.unknown ? "unknown" : "failed");
      assert.ok(job.images.every(({ kept }: { kept?: boolean }) => kept));
    });
  }
});

Deno.test("an error event after a series has begun ends it, and does not send it again", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  await client.call("generate_images", FOX);
  const events = [
    { type: "image_generation.partial_succeeded", url: world.ark.ledger[0]?.url, size: "1024x1024" },
    { error: { code: "ServerOverloaded", message: "Busy" } },
  ];
  const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  const headers = { "content-type": "text/event-stream" };
  world.ark.network.inject(ARK_ROUTES.generate, { kind: "reply", status: 200, body, headers });
  const job = await draw(world, client, "a set", SERIES);
  assert.deepEqual([job.state, job.count, job.failures.length, sentBodies(world).length], ["done", 1, 2, 2]);
});

Deno.test("an unreadable entry in a reply is unknown, and the image beside it is delivered", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  await client.call("generate_images", FOX);
  const body = JSON.stringify({ data: [{ url: world.ark.ledger[0]?.url }, { url: null }] });
  world.ark.network.inject(ARK_ROUTES.generate, { kind: "reply", status: 200, body });
  const job = await draw(world, client, "a set", { ...SERIES, num_images: 2 });
  assert.deepEqual([job.state, job.count, job.unknowns.length], ["done", 1, 1]);
});

Deno.test("a job whose image was deleted says so, and the same call then draws anew", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const { jobId, images: [{ id }] } = await client.call("generate_images", FOX);
  await removeAsset(world.server.app, id);
  const { images, note } = await client.call("check_generation", { jobId });
  assert.deepEqual([images, note], [[], "1 of those made have since been deleted."]);
  assert.equal((await client.call("generate_images", FOX)).count, 1);
  assert.equal(world.ark.ledger.length, 2);
});

Deno.test("a billed request that never answers is unknown, and a resent call does not pay again", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  const { reached } = world.ark.hang();
  const { jobId } = await client.call("generate_images", { ...FOX, wait_seconds: 0 });
  await reached;
  world.clock.advance(16 * MINUTE);
  assert.equal((await client.finish(jobId)).state, "unknown");
  const again = await client.call("generate_images", FOX);
  assert.deepEqual([again.jobId, again.repeated], [jobId, true]);
  await assertAccounted(world, again, { made: 0, unknown: 1 });
});

Deno.test("a client that disconnects loses nothing", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const leaving = await world.connect({ key });
  const pause = world.ark.hang();
  const call = assert.rejects(leaving.call("generate_images", FOX));
  await pause.reached;
  await leaving.close();
  await call;
  pause.release();
  await assertAccounted(world, await (await world.connect({ key })).call("check_generation"), { made: 1 });
});

Deno.test("after kill -9, images that had arrived are delivered and the rest are unknown", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const server = await world.spawn();
  const doomed = await world.connect({ key, server });
  const hang = world.ark.hang({ prompt: "apart" });
  const stream = world.ark.holdStream(1, { prompt: "together" });
  // One image dies between its arrival and its copy.
  const download = world.ark.network.hold(ARK_ROUTES.download);
  const start = (args: Args) => doomed.call("generate_images", { ...FOX, ...args, wait_seconds: 0 });
  const [apart, together] = [
    await start({ prompt: "apart", num_images: 3 }),
    await start({ prompt: "together", ...SERIES }),
  ];
  await Promise.all([hang.reached, stream.reached, download.reached]);
  const countOf = async ({ jobId }: Args) =>
    (await doomed.call("check_generation", { jobId, wait_seconds: 0 })).count;
  await eventually(async () => await countOf(apart) === 2 && await countOf(together) === 1);
  await server.kill();
  stream.release();
  await eventually(() => world.ark.ledger.length === 6);
  world.clock.skip(16_000);
  const survivor = await world.connect({ key });
  await assertAccounted(world, await survivor.finish(apart.jobId), { made: 2, unknown: 1 });
  await assertAccounted(world, await survivor.finish(together.jobId), { made: 1, unknown: 2 });
  const { images } = await survivor.call("list_images");
  assert.deepEqual(images.map(({ kept }: Args) => kept), [true, true, true]);
  assert.equal(sentBodies(world).length, 4);
});

Deno.test("a reply that comes after another server gave it up is still delivered", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const slow = await world.start();
  const pause = world.ark.holdStream(1);
  const args = { ...FOX, ...SERIES, wait_seconds: 0 };
  const { jobId } = await (await world.connect({ key, server: slow })).call("generate_images", args);
  const client = await world.connect({ key });
  await eventually(async () => (await client.call("check_generation", { wait_seconds: 0 })).count === 1);
  const stopping = slow.stop();
  await world.clock.race(
    eventually(async () => (await client.call("check_generation", { wait_seconds: 0 })).unknowns),
  );
  pause.release();
  await stopping;
  await assertAccounted(world, await client.finish(jobId), { made: 3 });
  assert.equal((await ledgerRows(world)).filter(({ outcome }) => outcome === "unknown").length, 0);
});

Deno.test("a restart sends what was still unsent, with its input images", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const client = await world.connect({ key });
  world.ark.failNext("ServerOverloaded", { retryAfter: 50 });
  const plain = await client.call("generate_images", { ...FOX, wait_seconds: 0 });
  await eventually(async () => (await arkPool(world.server.app).list())[0]?.cooldown);
  const images = [dataUrl(await picture())];
  const edit = await client.call("generate_images", { ...FOX, prompt: "an edit", images, wait_seconds: 0 });
  await world.restart();
  world.clock.skip(MINUTE);
  const later = await world.connect({ key });
  await assertAccounted(world, await later.finish(plain.jobId), { made: 1 });
  await assertAccounted(world, await later.finish(edit.jobId), { made: 1 });
  assert.equal(sentBodies(world).find(({ prompt }) => prompt === "an edit").image, images[0]);
});
