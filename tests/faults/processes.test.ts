/** Jobs that are read, cancelled or finished by another process than the one that took the call. */
import assert from "node:assert/strict";
import { HOUR } from "../../common/clock.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { startWorld } from "../../dev/harness/world.ts";
import { toolCall } from "../../dev/simulators/pixellab/mod.ts";
import { leftOver } from "../../dev/soak/books.ts";
import { KNIGHT, startLab } from "../pixellab/support.ts";
import { FOX } from "../seedream/support.ts";
import { runJob, signedIn } from "../studio/support.ts";

const SLOW = { durations: { create: HOUR, animate: HOUR } };
const knight = (number: number) => ({ ...KNIGHT, description: `knight ${number}` });

Deno.test("an image job is shown as it is now, by a process that saw its images before they changed", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const [here, there] = [
    await world.connect({ key }),
    await world.connect({ key, server: await world.start() }),
  ];
  const download = world.ark.network.hold("GET /tos/");
  const { jobId } = await here.call("generate_images", { ...FOX, wait_seconds: 0 });
  await download.reached;
  const look = () => there.call("check_generation", { jobId, wait_seconds: 0 });
  assert.equal((await look()).images[0].kept, undefined);
  download.release();
  const { images: [{ id }] } = await here.finish(jobId);
  assert.equal((await look()).images[0].kept, true);
  await here.call("delete_asset", { ids: [id] });
  world.clock.skip(2000);
  assert.deepEqual((await look()).images, []);
});

Deno.test("another process checks and cancels many jobs at once, and a stranger neither", async () => {
  await using t = await startLab([{ slots: 1, status: "trial" }], SLOW);
  const { world, client, key } = t;
  const jobIds: string[] = [];
  for (const number of [1, 2, 3, 4]) {
    jobIds.push((await client.call("create_character", knight(number))).jobId);
  }
  const server = await world.start();
  const other = await world.connect({ key, server });
  const stranger = await world.connect({ key: await world.accessKey({ workspace: "strangers" }), server });
  const outcomes = ({ jobs }: Loose) => jobs.map(({ state, errorCode }: Loose) => errorCode ?? state);
  for (const tool of ["cancel_generation", "check_generation"]) {
    assert.deepEqual(outcomes(await stranger.call(tool, { jobIds })), Array(4).fill("job_not_found"));
  }
  const before = await other.call("check_generation", { jobIds, wait_seconds: 0 });
  assert.deepEqual([before.state, before.progress], ["running", "1 running, 3 queued"]);
  const cancelled = await other.call("cancel_generation", { jobIds: jobIds.slice(1, 3) });
  assert.deepEqual(outcomes(cancelled), ["cancelled", "cancelled"]);

  t.lab.durations = { create: 0, animate: 0 };
  t.lab.finishJobs();
  const after = await other.call("check_generation", { jobIds });
  assert.deepEqual(outcomes(after), ["done", "cancelled", "cancelled", "done"]);
  assert.deepEqual(t.lab.ledger.map(({ description }) => description), ["knight 1", "knight 4"]);
  await Promise.all([server, world.server].map(({ app }) => jobRunner(app).idle()));
  assert.deepEqual(await leftOver(server.app.db), []);
});

Deno.test("a Studio job that another process cancels sends nothing more, and keeps what is being drawn", async () => {
  await using world = await startWorld();
  const bearer = world.studio.issueToken();
  const client = await world.connect({ bearer });
  const other = await world.connect({ bearer, server: await world.start() });
  for (const [route, ending] of [["/start", "cancelled"], ["/messages", "done"]]) {
    const hold = world.studio.network.hold(({ method, path }) =>
      method === "POST" && path.endsWith(`${route}`)
    );
    const { jobId } = await client.call("start_frame", { prompt: route, layout: "strip-3" });
    await hold.reached;
    await world.clock.race(other.call("cancel_generation", { jobId }));
    hold.release();
    const { state, errorCode } = await other.finish(jobId);
    assert.equal(errorCode ?? state, ending);
  }
  assert.deepEqual(world.studio.ledger("frame-generation").map(({ label }) => label), ["/messages"]);
});

Deno.test("a call that its client cancels before the answer is dropped from the queue", async () => {
  await using t = await startLab([{ slots: 1, status: "trial" }], SLOW);
  await t.client.call("create_character", knight(1));
  const [stop, queued] = [new AbortController(), Promise.withResolvers()];
  const options = { signal: stop.signal, onprogress: queued.resolve };
  const call = t.client.raw("create_character", { ...knight(2), wait_seconds: 45 }, options);
  await queued.promise;
  stop.abort();
  await assert.rejects(call);
  assert.equal((await t.client.call("check_generation")).errorCode, "cancelled");
  t.lab.finishJobs();
  await jobRunner(t.world.server.app).idle();
  assert.deepEqual(t.lab.ledger.map(({ description }) => description), ["knight 1"]);
});

Deno.test("directions whose reply was lost are not shown as unmade, since they may have been billed", async () => {
  await using t = await startLab([{ slots: 1, status: "trial" }]);
  const character_id = await t.character();
  t.lab.durations = SLOW.durations;
  const args = { character_id, action_description: "wave", directions: ["south", "north"] };
  const { jobId } = await t.client.call("animate_character", args);
  t.lab.network.inject(toolCall("animate_character"), { kind: "lose-reply" });
  t.lab.finishJobs();
  const job = await t.client.finish(jobId);
  assert.deepEqual(
    [job.status, job.directions, job.unsent_directions, job.unknown_directions],
    ["partial", ["south"], undefined, ["north"]],
  );
});

Deno.test("no frame is paid for that its owner could not reach after a new sign-in", async () => {
  await using t = await signedIn();
  const args = { prompt: "ferns", layout: "strip-3" };
  t.studio.network.inject("GET /api/projects", { kind: "reply", status: 502 });
  assert.equal((await t.client.fail("start_frame", args)).meta.retryable, true);
  assert.deepEqual(t.studio.ledger(), []);
  const { jobId } = await runJob(t.client, "start_frame", args);
  const renewed = await t.world.connect({ bearer: t.studio.issueToken() });
  assert.equal((await renewed.call("check_generation", { jobId })).state, "done");
});
