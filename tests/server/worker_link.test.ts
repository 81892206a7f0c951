/** Between a stdio server and its worker: starting it, the pipes and its log. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { InMemoryTransport } from "@modelcontextprotocol/client";
import { z } from "zod";
import { HOUR } from "../../common/clock.ts";
import { readSettings } from "../../common/settings.ts";
import type { App } from "../../core/app.ts";
import { listJobs } from "../../core/jobs/records.ts";
import { type Delegate, jobRunner } from "../../core/jobs/runner.ts";
import { connectCurrent, connectStdio } from "../../dev/harness/client.ts";
import { launch } from "../../dev/harness/process.ts";
import { startWorld, type World } from "../../dev/harness/world.ts";
import { openApp } from "../../server/app.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { loadTools } from "../../server/catalogue/load.ts";
import { localServer } from "../../server/mcp/stdio.ts";
import { Channel } from "../../server/worker/channel.ts";
import { WorkerLink } from "../../server/worker/link.ts";
import { appendToWorkerLog } from "../../server/worker/log_file.ts";
import { savedImages, THREE } from "./_worker.ts";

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
