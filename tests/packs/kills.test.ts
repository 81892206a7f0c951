/** Real processes, killed. */
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { LEASE_MS } from "../../core/jobs/leases.ts";
import { listJobs } from "../../core/jobs/records.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { type Engine, overriding } from "../../store/engine.ts";
import { billedParts, tracedPack } from "../../dev/harness/packs.ts";
import { launch } from "../../dev/harness/process.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { Chance } from "../../dev/soak/chance.ts";
import { billed, knight, manifestOf, projectOf, SLOW, WALKS } from "./support.ts";

const BRIEF = { pixellab: { durations: { create: 300, animate: 200 } } };

function command(world: World, ...args: string[]): Deno.ChildProcess {
  const { command, ...options } = launch("main.ts", ["build", "art.json", ...args], {
    ...world.env,
    INIT_CWD: world.folder,
  });
  return new Deno.Command(command, {
    ...options,
    clearEnv: true,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

async function run(world: World, ...args: string[]) {
  const { code, stdout, stderr } = await command(world, ...args).output();
  return { code, text: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
}

Deno.test("a pack whose server is killed at random is billed once for each part", async () => {
  await using world = await startWorld(BRIEF);
  const key = await world.accessKey();
  await world.server.stop();
  const chance = new Chance("packs", "kills");
  const { args, parts, nodes } = tracedPack("kills", 8);
  let jobId: string | undefined;
  for (let kills = 0; kills < 5; kills++) {
    const server = await world.spawn();
    const client = await world.connect({ server, key });
    const before = world.pixellab.calls.length;
    jobId ??= (await client.call("build_pack", { ...args, wait_seconds: 0 })).jobId;
    await client.call("check_generation", { jobId, wait_seconds: 0 });
    for (let turns = 0; turns < 200 && world.pixellab.calls.length === before; turns++) await setTimeout(5);
    await setTimeout(chance.between(0, 80));
    await server.kill();
    // Well past the time for which a repeated call is recognised.
    world.clock.skip(12 * LEASE_MS);
  }
  assert.ok(billedParts(world, "kills").length < parts.length, "the kills came before the end");
  const client = await world.connect({ server: await world.start(), key });
  const job = await client.finish(jobId ?? "");
  const again = await client.finish((await client.call("build_pack", args)).jobId);
  const paid = billedParts(world, "kills");
  assert.deepEqual(paid, [...new Set(paid)]);
  assert.equal(job.state, "done");
  // Only a request that a kill cut off may be missing, and the build says so.
  for (const problem of again.problems ?? []) assert.match(problem, /may have been billed|^…and \d+ more/);
  if (!again.problems) assert.deepEqual([paid.sort(), again.counts], [parts.sort(), { current: nodes }]);
  // How many that is depends on where the kills fell. Drawing just those again completes the pack.
  const redone: string[] = [];
  let last = again;
  for (let rounds = 0; last.problems && rounds < 3; rounds++) {
    const redo = last.problems.flatMap((problem: string) => /^(\S+): job /.exec(problem)?.[1] ?? []);
    redone.push(...redo);
    last = await client.finish((await client.call("build_pack", { ...args, redo })).jobId);
  }
  assert.deepEqual([last.problems, (last.counts.current ?? 0) + (last.counts.made ?? 0)], [undefined, nodes]);
  const all = billedParts(world, "kills");
  assert.deepEqual([...new Set(all)].sort(), parts.toSorted());
  assert.ok(all.length - parts.length <= 4 * redone.length, `${all.length} parts after redoing ${redone}`);
});

Deno.test("the command quotes, checks and builds, and a kill loses nothing", async () => {
  await using world = await startWorld(BRIEF);
  const { args: { manifest }, parts } = tracedPack("command", 2);
  fs.writeFileSync(join(world.folder, "art.json"), manifest);
  const check = await run(world, "--check");
  assert.equal(check.code, 1);
  assert.match(check.text, /New: cover, knight0, .*Cost: 10 generations and 1 image$/ms);
  assert.equal((await run(world, "--max-generations", "lots")).code, 2);
  assert.deepEqual(billedParts(world, "command"), []);

  const budget = ["--max-generations", "10", "--max-images", "1"];
  const killed = command(world, ...budget);
  await eventually(() => world.pixellab.ledger.length > 0);
  killed.kill("SIGKILL");
  await killed.output();
  const built = await run(world, ...budget);
  assert.equal(built.code, 0, built.text);
  assert.match(built.text, /\[#{30}\]/);
  assert.deepEqual(billedParts(world, "command").sort(), parts.sort());
  assert.equal((await run(world, "--check")).code, 0);
  fs.rmSync(join(world.folder, "assets/knight1/knight1.png"));
  const stale = await run(world, "--check");
  assert.deepEqual([stale.code, stale.text.split("\n")[0]], [1, "Stale files: knight1"]);
});

Deno.test("Ctrl-C cancels what the command has not sent, and keeps what is being drawn", async () => {
  await using world = await startWorld(SLOW);
  fs.writeFileSync(join(world.folder, "art.json"), manifestOf({ hero: knight("a knight", WALKS) }));
  const building = command(world, "--max-generations", "5");
  await eventually(() => world.pixellab.ledger.length > 0);
  building.kill("SIGINT");
  await eventually(async () => {
    const { items } = await listJobs(world.server.app.db, { limit: 5, open: true });
    return items.some(({ kind, cancelled }) => kind === "pack" && cancelled);
  });
  world.pixellab.finishJobs();
  const { code, stdout } = await building.output();
  assert.deepEqual([code, billed(world)], [1, 1]);
  assert.match(new TextDecoder().decode(stdout), /1 made, 1 skipped/);
  assert.ok(fs.existsSync(join(world.folder, "assets/hero/hero.png")));
});

Deno.test("a process that stalled past its lease does not put its old progress over the finished build", async () => {
  const reached = Promise.withResolvers<void>();
  const stalling = (engine: Engine): Engine =>
    overriding(engine, {
      async commit(commit) {
        if (
          isStalling &&
          commit.writes.some(({ bytes }) => new TextDecoder().decode(bytes).includes("0 of 1 made"))
        ) {
          reached.resolve();
          throw new Error("database or disk is full");
        }
        return await engine.commit(commit);
      },
    });
  let isStalling = true;
  let servers = 0;
  await using world = await startWorld({
    wrapEngine: (engine) => servers++ === 0 ? stalling(engine) : engine,
  });
  const key = await world.accessKey();
  const manifest = manifestOf({ hero: knight("a knight") });
  const first = await world.connect({ key });
  const { jobId } = await first.call("build_pack", { manifest, max_generations: 9, wait_seconds: 0 });
  await reached.promise;
  await eventually(async () => (await first.call("list_characters")).characters[0]?.status === "completed");
  const stalled = jobRunner(world.server.app);
  await stalled.handOver(0);
  // The write that frees the lease may share a commit with the refused one.
  world.clock.skip(2 * LEASE_MS);
  const second = await world.connect({ server: await world.start(), key });
  assert.deepEqual((await second.finish(jobId)).counts, { made: 1 });
  isStalling = false;
  await stalled.idle();
  assert.deepEqual((await second.finish(jobId)).counts, { made: 1 });
});

Deno.test("a process that stalled past its lease does not undo its successor's pick", async () => {
  const [reached, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const stalling = (engine: Engine): Engine =>
    overriding(engine, {
      async commit(commit) {
        if (commit.writes.some(({ bytes }) => new TextDecoder().decode(bytes).includes('"hasEnded"'))) {
          // Held with a progress report, it would block the hand-over. Refused, it is tried again.
          if (commit.writes.some(({ key }) => key[0] === "job")) throw new Error("database or disk is full");
          reached.resolve();
          await released.promise;
        }
        return await engine.commit(commit);
      },
    });
  let servers = 0;
  await using world = await startWorld({
    wrapEngine: (engine) => servers++ === 0 ? stalling(engine) : engine,
  });
  const key = await world.accessKey();
  const manifest = manifestOf({ chest: { kind: "object", size: 128, description: "a chest" } });
  const first = await world.connect({ key });
  const { jobId } = await first.call("build_pack", { manifest, max_generations: 99, wait_seconds: 0 });
  await reached.promise;
  const stalled = jobRunner(world.server.app);
  await stalled.handOver(0);
  const second = await world.connect({ server: await world.start(), key });
  assert.deepEqual((await second.finish(jobId)).counts, { made: 1 });
  released.resolve();
  await stalled.idle();
  const again = await second.call("build_pack", { manifest, max_generations: 0 });
  assert.deepEqual((await second.finish(again.jobId)).counts, { current: 1 });
});

Deno.test("a process that stalled while exporting leaves a later build's files and lock file", async () => {
  const [reached, woken] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  let state = "idle";
  /** From the first read of an asset by a build that has begun, it writes nothing and its reads come late. */
  const freezing = (engine: Engine): Engine =>
    overriding(engine, {
      async read(keys) {
        const entries = await engine.read(keys);
        if (state === "building" && keys.some(([kind]) => kind === "asset")) {
          state = "frozen";
          reached.resolve();
        }
        if (state === "frozen") await woken.promise;
        return entries;
      },
      async commit(commit) {
        if (state === "frozen") await woken.promise;
        const hasBegun = commit.writes.some(({ key }) => key[0] === "pack_unsaved");
        if (state === "armed" && hasBegun) state = "building";
        return await engine.commit(commit);
      },
    });
  let servers = 0;
  await using world = await startWorld({
    wrapEngine: (engine) => servers++ === 1 ? freezing(engine) : engine,
  });
  const folder = join(world.folder, "game");
  const first = projectOf(await world.local(), folder);
  first.write({ hero: knight("a knight") });
  await first.build();
  fs.rmSync(join(folder, "assets"), { recursive: true });
  state = "armed";
  const stalled = first.build();
  await reached.promise;

  world.clock.skip(2 * LEASE_MS);
  const second = projectOf(await world.local(), folder);
  const [job] = (await listJobs(world.server.app.db, { open: true, limit: 1 })).items;
  await (await world.local()).finish(job.id);
  second.write({ hero: knight("a taller knight", { size: 32 }) });
  await second.build();
  const files = () => ["assets/hero/hero.png", "assets/hero/hero.json", "art.lock.json"].map(second.bytes);
  const built = files();
  const ends = () => world.logs.filter(({ event, job: id }) => event === "job_ended" && id === job.id).length;
  const before = ends();
  woken.resolve();
  await stalled;
  await eventually(() => ends() > before, "the end of the stalled run");
  assert.deepEqual(files(), built);
});
