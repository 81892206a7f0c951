import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { InMemoryTransport } from "@modelcontextprotocol/client";
import { z } from "zod";
import manifest from "../../deno.json" with { type: "json" };
import { HOUR } from "../../common/clock.ts";
import { readSettings } from "../../common/settings.ts";
import type { App } from "../../core/app.ts";
import { listJobs } from "../../core/jobs/records.ts";
import { type Delegate, jobRunner } from "../../core/jobs/runner.ts";
import { connectCurrent, connectStdio, type Launch } from "../../dev/harness/client.ts";
import { baseEnv, launch, ROOT } from "../../dev/harness/process.ts";
import { findProgram } from "../../dev/harness/programs.ts";
import { isRunning, runningWorkers, workerLog } from "../../dev/harness/workers.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { openApp } from "../../server/app.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { localServer } from "../../server/mcp/stdio.ts";
import { Channel } from "../../server/worker/channel.ts";
import { WorkerLink } from "../../server/worker/link.ts";
import { appendToWorkerLog } from "../../server/worker/log_file.ts";
import { openLink } from "../studio/support.ts";

const THREE = { prompt: "a lake", size: "1K", num_images: 3 };
const node = findProgram("node");

const dataOf = (world: World) => join(world.folder, "data");
const theWorker = (world: World) => eventually(() => runningWorkers(dataOf(world))[0], "a worker");

function savedImages(world: World): string[] {
  const folder = join(world.folder, "output");
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".jpeg")) : [];
}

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

Deno.test("a server that may not start a worker says so, and stores and pays nothing", async () => {
  await using world = await startWorld();
  const { args, ...options } = launch("main.ts", ["--stdio"], world.env);
  const rest = ["--allow-env", "--allow-read", "--allow-write", "--allow-sys", "--allow-ffi"];
  const cases = [["--allow-run", ["--allow-net"]], ["--allow-net", [
    "--allow-run",
    "--allow-net=127.0.0.1",
  ]]] as const;
  for (const [lacking, flags] of cases) {
    const client = await connectStdio({ ...options, args: args.toSpliced(1, 1, ...rest, ...flags) }, "sdk1");
    const { code, message } = await client.fail("generate_images", THREE).finally(() => client.close());
    assert.equal(code, "worker_unavailable");
    assert.match(message, new RegExp(`Nothing was sent.*-P=atelier, or give it ${lacking} in full`));
  }
  assert.deepEqual([world.ark.ledger, (await listJobs(world.server.app.db, { limit: 1 })).items], [[], []]);
});

/** A stdio server in this process. */
async function serverDelegatingTo(world: World, delegateOf: (app: App) => Delegate) {
  const settings = readSettings(world.env);
  const app = await openApp(settings, "stdio", { log() {} });
  jobRunner(app).delegateTo(delegateOf(app));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await localServer(app, new Catalogue(await loadTools(), settings).whole).connect(far);
  return { app, client: await connectCurrent(near, "legacy"), [Symbol.asyncDispose]: () => app.close() };
}

Deno.test("a worker that cannot start fails the call before it is stored, and its log says why", async () => {
  await using world = await startWorld();
  const entry = join(world.folder, "worker.js");
  writeFileSync(entry, 'throw new Error("It is broken");');
  await using server = await serverDelegatingTo(world, (app) => new WorkerLink(app, [entry]));
  const { code, message } = await server.client.fail("generate_images", THREE);
  assert.equal(code, "worker_unavailable");
  assert.match(readFileSync(message.match(/see (.*)\.$/)?.[1] ?? "", "utf8"), /It is broken/);
  assert.deepEqual((await listJobs(world.server.app.db, { limit: 1 })).items, []);
});

Deno.test("a job that its server stored but never named is run once that server has gone", async () => {
  await using world = await startWorld();
  await using server = await serverDelegatingTo(
    world,
    () => ({ ready: async () => {}, resume: async () => {} }),
  );
  await server.client.raw("generate_images", { ...THREE, wait_seconds: 0 });
  const { command, args, env } = launch("main.ts", ["worker"], world.env);
  const worker = spawn(command, args, { env, stdio: ["pipe", "ignore", "ignore"] });
  worker.stdin.end(`${JSON.stringify({ type: "hello", holder: jobRunner(server.app).leases.holder })}\n`);
  assert.deepEqual([(await once(worker, "exit"))[0], savedImages(world).length], [0, 3]);
});

Deno.test("each side of the pipes hears of the other's writes without polling", async () => {
  await using world = await startWorld();
  const [one, two] = [world.server.app.db, (await world.start()).app.db];
  const [toOne, toTwo] = [new PassThrough(), new PassThrough()];
  const listening = [
    new Channel(toOne, (line) => toTwo.write(line)).listen(one, () => {}),
    new Channel(toTwo, (line) => toOne.write(line)).listen(two, () => {}),
  ];
  for (const [writer, reader, key] of [[one, two, ["first"]], [two, one, ["second"]]] as const) {
    const signal = AbortSignal.timeout(10_000);
    const seen = [];
    for await (const value of reader.watch(key, z.string(), { pollMs: () => HOUR, signal })) {
      if (!signal.aborted) seen.push(value);
      if (value) break;
      await writer.set(key, "news");
    }
    assert.deepEqual(seen, [undefined, "news"]);
  }
  toOne.end();
  toTwo.end();
  await Promise.all(listening);
});

Deno.test("the worker's log stays small", () => {
  const folder = Deno.makeTempDirSync();
  const settings = readSettings({ ATELIER_DATA_DIR: folder });
  for (let line = 0; line < 2000; line++) appendToWorkerLog(settings, "event", { text: "x".repeat(1000) });
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  Deno.removeSync(folder, { recursive: true });
  assert.ok(sizes.length === 2 && Math.max(...sizes) < 260 * 1024, String(sizes));
});
