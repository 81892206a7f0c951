import assert from "node:assert/strict";
import { MINUTE } from "../../common/clock.ts";
import type { Database } from "../../store/database.ts";
import { getJob, listJobs } from "../../core/jobs/records.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { eventually } from "../../dev/harness/world.ts";
import { deploy, GRACE_MS, IDLE_MS } from "./_platform.ts";

const FOX = { prompt: "a fox", size: "1K", wait_seconds: 0 };
const FRAME = { prompt: "ferns in green and cream", layout: "strip-3" };

function reaches(db: Database, jobId: string, state: string) {
  return eventually(async () => (await getJob(db, jobId))?.state === state, `the job to be ${state}`);
}

Deno.test("an instance stays up while it holds a job that nobody waits for, and no longer", async () => {
  await using platform = await deploy();
  const { world, key, db } = platform;
  const [holder, other] = [await platform.start(), await platform.start()];
  let misrouted = 0;
  platform.route = (_up, { url }) => url.endsWith("/keep-alive") && misrouted++ < 5 ? other : holder;
  const drawing = world.ark.network.hold(ARK_ROUTES.generate);
  const client = await world.connect({ server: platform, key });
  const { jobId } = await client.call("generate_images", FOX);
  await client.close();
  await eventually(() => misrouted > 5, "the instance to reach itself");

  await platform.outlast(holder, 4 * IDLE_MS);
  assert.deepEqual(platform.up, [holder]);
  assert.equal(misrouted, 6, "one stream lasts for the whole job");
  drawing.release();
  await reaches(db, jobId, "done");
  await platform.drain();
  assert.equal(holder.end, "exited");

  platform.route = ([first]) => first;
  const later = await world.connect({ server: platform, key });
  assert.equal((await later.finish(jobId)).images.length, 1);
  assert.equal(world.ark.ledger.length, 1);
});

Deno.test("an instance stays up for a slow reply, and for a job whose caller hung up", async () => {
  await using platform = await deploy();
  const { world, key, db } = platform;
  const instance = await platform.start();
  const reading = world.studio.network.hold("GET /api/credits");
  const client = await world.connect({ server: platform, key, bearer: world.studio.issueToken("read") });
  const credits = client.call("get_credits");
  await reading.reached;
  await platform.outlast(instance, 2 * IDLE_MS);
  reading.release();
  await credits;

  const drawing = world.ark.network.hold(ARK_ROUTES.generate);
  const abandoned = client.raw("generate_images", { ...FOX, wait_seconds: 45 });
  await drawing.reached;
  await Promise.all([assert.rejects(abandoned), client.close()]);
  await platform.outlast(instance, 2 * IDLE_MS);
  drawing.release();
  const [job] = (await listJobs(db, { limit: 1 })).items;
  await reaches(db, job?.id ?? "", "done");
  assert.deepEqual(platform.instances, platform.up);
});

Deno.test("cron starts an instance and sends queued work with nobody polling", async () => {
  await using platform = await deploy({}, { durations: { create: 300_000, animate: 0 } });
  const { world, key, db } = platform;
  const client = await world.connect({ server: platform, key });
  const { id: character_id } = await client.call("create_character", { description: "a knight" });
  const order = await client.call("animate_character", { character_id, template_animation_id: "walk" });
  assert.equal(order.status, "queued");
  await platform.drain();

  world.pixellab.finishJobs();
  await platform.pass(MINUTE);
  assert.equal((await getJob(db, order.jobId))?.state, "queued");
  assert.equal(await platform.fireCron(), true);
  assert.equal((await getJob(db, order.jobId))?.state, "done");
  assert.equal(world.pixellab.calls.filter(({ tool }) => tool === "animate_character").length, 1);
});

Deno.test("cron settles a killed instance's jobs, and Studio's only once they are overdue", async () => {
  await using platform = await deploy();
  const { world, key, db } = platform;
  const doomed = await platform.start();
  const client = await world.connect({ server: platform, key, bearer: world.studio.issueToken("write") });
  const holds = [
    world.ark.network.hold(ARK_ROUTES.generate),
    world.studio.network.hold("POST /api/ai/threads"),
  ];
  const image = await client.call("generate_images", FOX);
  const frame = await client.call("start_frame", FRAME);
  await Promise.all(holds.map(({ reached }) => reached));
  await platform.kill(doomed);
  const studioRequests = world.studio.network.requests.length;
  const states = () => Promise.all([image, frame].map(async ({ jobId }) => (await getJob(db, jobId))?.state));

  await platform.pass(MINUTE);
  assert.equal(await platform.fireCron(), true);
  assert.deepEqual(await states(), ["unknown", "running"]);
  await platform.drain();
  await platform.pass(5 * MINUTE);
  assert.equal(await platform.fireCron(), true);
  assert.deepEqual(await states(), ["unknown", "unknown"]);
  assert.equal(world.ark.ledger.length, 1);
  assert.equal(world.studio.network.requests.length, studioRequests);
});

Deno.test("an evicted instance gives up its lease before it is killed", async () => {
  await using platform = await deploy();
  const { world, key, db } = platform;
  const evicted = await platform.start();
  const drawing = world.ark.network.hold(ARK_ROUTES.generate);
  const client = await world.connect({ server: platform, key });
  const { jobId } = await client.call("generate_images", FOX);
  await drawing.reached;

  platform.interrupt(evicted);
  const isListening = () => fetch(evicted.process.url, { method: "HEAD" }).then(() => true, () => false);
  await eventually(async () => !await isListening(), "the instance to stop listening");
  await platform.pass(GRACE_MS - 500);
  await eventually(async () => !(await getJob(db, jobId))?.lease, "the lease to be given up");
  await platform.pass(500);
  assert.equal(evicted.end, "killed");
  assert.equal((await client.finish(jobId)).state, "unknown");
  assert.equal(world.ark.ledger.length, 1);
});

Deno.test("a reply that arrives during the grace is saved, and the instance leaves by itself", async () => {
  await using platform = await deploy();
  const { world, key } = platform;
  const evicted = await platform.start();
  const drawing = world.ark.network.hold(ARK_ROUTES.generate);
  const client = await world.connect({ server: platform, key });
  const { jobId } = await client.call("generate_images", FOX);
  await drawing.reached;
  const gone = platform.interrupt(evicted);
  drawing.release();
  await gone;
  assert.equal(evicted.end, "exited");
  const job = await client.finish(jobId);
  assert.deepEqual([job.state, job.images.length, world.ark.ledger.length], ["done", 1, 1]);
});
