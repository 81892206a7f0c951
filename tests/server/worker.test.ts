/** Paid work goes on in the worker, whatever becomes of the stdio server. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import manifest from "../../deno.json" with { type: "json" };
import { listJobs } from "../../core/jobs/records.ts";
import type { Launch } from "../../dev/harness/client.ts";
import { baseEnv, launch, ROOT } from "../../dev/harness/process.ts";
import { findProgram } from "../../dev/harness/programs.ts";
import { isRunning, runningWorkers, workerLog } from "../../dev/harness/workers.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { openLink } from "../studio/support.ts";
import { savedImages, THREE } from "./_worker.ts";

const node = findProgram("node");

const dataOf = (world: World) => join(world.folder, "data");
const theWorker = (world: World) => eventually(() => runningWorkers(dataOf(world))[0], "a worker");

/** Ark bills three images, and keeps its replies back until the function that this resolves with is called. */
async function holdThreeImages(world: World): Promise<() => void> {
  const holds = [1, 2, 3].map(() => world.ark.network.hold(ARK_ROUTES.generate));
  await Promise.all(holds.map(({ reached }) => reached));
  return () => holds.forEach(({ release }) => release());
}

async function assertEndsByItself(world: World, pid: number): Promise<void> {
  await eventually(() => !isRunning(pid), "the worker to end");
  assert.ok(workerLog(dataOf(world)).some((line) => line.pid === pid && line.event === "worker_ended"));
}

/** A server in a process group of its own, which has been asked for three images. */
function orderThreeImages({ command, args, env }: Launch) {
  const server = spawn(command, args, { env, detached: true });
  const params = { name: "generate_images", arguments: THREE };
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
  // These end only when every process that holds the pipes has let go of them.
  return { server, output: Promise.all([text(server.stdout), text(server.stderr), once(server, "exit")]) };
}

for (const signal of ["SIGKILL", "SIGHUP", "SIGTERM"] as const) {
  Deno.test(`three images under way are saved after ${signal} to the server's whole group`, async () => {
    await using world = await startWorld();
    const held = holdThreeImages(world);
    const { server, output } = orderThreeImages(launch("main.ts", ["--stdio"], world.env));
    const release = await held;
    const worker = await theWorker(world);
    assert.ok(server.pid);
    Deno.kill(-server.pid, signal);
    await output;
    release();
    await assertEndsByItself(world, worker);
    assert.deepEqual([savedImages(world).length, world.ark.ledger.length], [3, 3]);
  });
}

Deno.test("when stdin closes on a call that waits, the server answers and exits without its images", async () => {
  await using world = await startWorld();
  const held = holdThreeImages(world);
  const { server, output } = orderThreeImages(world.launch("stdio"));
  const release = await held;
  // Sooner than this, it would be taken for a script that waits for its answer.
  await delay(1100);
  server.stdin.end();
  const [stdout, , [code]] = await output;
  assert.deepEqual([code, JSON.parse(stdout).result.structuredContent.state], [0, "running"]);
  const worker = await theWorker(world);
  release();
  await assertEndsByItself(world, worker);
  assert.equal(savedImages(world).length, 3);
});

Deno.test("a script that pipes in a call gets its finished result", async () => {
  await using world = await startWorld({ ark: { latencyMs: 1200 } });
  const { server, output } = orderThreeImages(world.launch("stdio"));
  server.stdin.end();
  const [stdout, stderr] = await output;
  assert.equal(JSON.parse(stdout).result.structuredContent.images.length, 3);
  assert.match(stderr, /"worker_started"/);
});

Deno.test("three images under way are saved after the official client on Node closes", {
  ignore: !node && !Deno.env.get("CI"),
}, async () => {
  await using world = await startWorld();
  const cwd = join(world.folder, "client");
  const sdk = "@modelcontextprotocol/sdk";
  mkdirSync(cwd);
  writeFileSync(
    join(cwd, "deno.json"),
    JSON.stringify({ nodeModulesDir: "auto", imports: { [sdk]: manifest.imports[sdk] } }),
  );
  cpSync(`${ROOT}deno.lock`, join(cwd, "deno.lock"));
  cpSync(new URL("_node_client.mjs", import.meta.url), join(cwd, "client.mjs"));
  const installed = await new Deno.Command(Deno.execPath(), { args: ["install"], cwd }).output();
  assert.ok(installed.success, new TextDecoder().decode(installed.stderr));

  const held = holdThreeImages(world);
  const server = JSON.stringify(launch("main.ts", ["--stdio"], world.env));
  const client = spawn(node ?? "node", ["client.mjs", server], { cwd, env: baseEnv() });
  const output = Promise.all([text(client.stderr), once(client, "exit")]);
  const release = await Promise.race([held, output.then(([stderr]) => assert.fail(stderr))]);
  const worker = await theWorker(world);
  client.stdin.end();
  await output;
  assert.equal(savedImages(world).length, 0);
  release();
  await assertEndsByItself(world, worker);
  assert.deepEqual([savedImages(world).length, world.ark.ledger.length], [3, 3]);
});

/** Three characters on one slot, of which PixelLab is drawing the first. */
async function queueCharacters() {
  const world = await startWorld({
    pixellab: { durations: { create: 3_000_000, animate: 0 } },
    env: ({ pixellab }) => ({ PIXELLAB_API_KEYS: pixellab.addAccount({ slots: 1 }).key }),
  });
  const client = await world.stdio();
  assert.deepEqual(runningWorkers(dataOf(world)), [], "No worker starts before there is a job");
  const jobIds: string[] = [];
  for (const description of ["a knight", "a witch", "a thief"]) {
    jobIds.push((await client.call("create_character", { description, mode: "standard" })).jobId);
  }
  const jobs = async () => (await listJobs(world.server.app.db, { limit: 10 })).items;
  await eventually(async () => (await jobs()).some(({ items }) => items[0]?.state === "accepted"));
  assert.equal(world.pixellab.ledger.length, 1);
  return {
    world,
    client,
    jobIds,
    worker: await theWorker(world),
    /** Has PixelLab finish each as it comes. Returns the states that the jobs end in. */
    async finish(): Promise<string[]> {
      await eventually(async () => {
        world.pixellab.finishJobs();
        return (await jobs()).every(({ endedAt }) => endedAt);
      }, "the jobs to end");
      return (await jobs()).map(({ state }) => state).sort();
    },
    [Symbol.asyncDispose]: () => world[Symbol.asyncDispose](),
  };
}

Deno.test("queued work goes on with the client closed, less what was cancelled, and then the worker ends", async () => {
  await using queue = await queueCharacters();
  const { world, client, jobIds, worker } = queue;
  await client.call("cancel_generation", { jobId: jobIds[2] });
  await client.close();
  await eventually(() => !isRunning(client.pid), "the server to exit");
  assert.deepEqual(await queue.finish(), ["done", "done", "failed"]);
  assert.equal(world.pixellab.ledger.length, 2);
  await assertEndsByItself(world, worker);
});

Deno.test("a worker that dies is replaced, and nothing is paid for twice", async () => {
  await using queue = await queueCharacters();
  Deno.kill(queue.worker, "SIGKILL");
  assert.deepEqual(await queue.finish(), ["done", "done", "done"]);
  assert.equal(queue.world.pixellab.ledger.length, 3);
  assert.notEqual(await theWorker(queue.world), queue.worker);
});

Deno.test("jobs that nobody holds get a worker at the next start", async () => {
  await using queue = await queueCharacters();
  const { world, client, worker } = queue;
  await client.close();
  Deno.kill(worker, "SIGTERM");
  await assertEndsByItself(world, worker);
  await world.stdio();
  assert.deepEqual(await queue.finish(), ["done", "done", "done"]);
  assert.equal(world.pixellab.ledger.length, 3);
});

Deno.test("the worker stays to save images whose folder could not be written at first", async () => {
  await using world = await startWorld();
  const held = holdThreeImages(world);
  const { server, output } = orderThreeImages(world.launch("stdio"));
  const release = await held;
  const worker = await theWorker(world);
  server.kill("SIGKILL");
  await output;
  const folder = join(world.folder, "output");
  if (existsSync(folder)) Deno.removeSync(folder);
  writeFileSync(folder, "A file is in the way");
  release();
  await world.clock.race(
    eventually(() => workerLog(dataOf(world)).some(({ event }) => event === "job_ended")),
    100,
  );
  Deno.removeSync(folder);
  await world.clock.race(assertEndsByItself(world, worker));
  assert.equal(savedImages(world).length, 3);
});

Deno.test("a Studio job is finished after its server is killed, and its token is not written down", async () => {
  await using world = await startWorld();
  const client = await world.stdio();
  await openLink((await client.call("connect_account", { access: "write" })).authUrl);
  const hold = world.studio.network.hold(({ method }) => method === "POST");
  const { jobId } = await client.call("start_booth", { prompt: "A wedding" });
  const token = (await hold.reached).headers.authorization?.replace("Bearer ", "");
  const worker = await theWorker(world);
  Deno.kill(client.pid, "SIGKILL");
  hold.release();
  await world.clock.race(assertEndsByItself(world, worker), 100);
  assert.equal(
    (await (await world.local()).call("check_generation", { jobId, wait_seconds: 0 })).state,
    "done",
  );
  assert.ok(token && !readFileSync(join(dataOf(world), "worker.log"), "utf8").includes(token));
});
