/** Faults on our own side: the store, the disk, the client's process and the caller's second thoughts. */
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MINUTE } from "../../common/clock.ts";
import type { Args } from "../../dev/harness/client.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { eventually, startWorld } from "../../dev/harness/world.ts";
import { ARK_ROUTES } from "../../dev/simulators/ark/mod.ts";
import { assertAccounted, dataUrl, follow, FOX, ledgerRows, picture, remote } from "./support.ts";

const image = dataUrl(await picture({ width: 512, height: 512 }));

const CALLS: [tool: string, args: Args, isWhole: (job: Args) => boolean, bill: number][] = [
  ["generate_images", { size: "1K", images: [image] }, ({ images }) => images[0].kept, 1],
  ["generate_images", { size: "1K", series: true, num_images: 2 }, ({ count }) => count === 2, 2],
  ["split_layers", { image }, ({ layers }) => layers.filter(({ kept }: Args) => kept).length === 3, 3],
  ["describe_image", { image }, ({ answer }) => /^A 512x512/.test(answer), 0],
];

for (const [tool, args, isWhole, bill] of CALLS) {
  Deno.test(`${tool} for ${bill} images loses nothing, whichever commit fails`, async () => {
    const probe = new EngineProbe();
    await using world = await startWorld({ wrapEngine: probe.wrap });
    const client = await remote(world, { dailyLimits: { ark: 1000 } });
    let calls = 0;
    for (const point of ["before", "after"] as const) {
      for (let nth = 1;; nth++) {
        probe.reset();
        probe.failCommit(nth, point);
        const words = { [tool === "describe_image" ? "question" : "prompt"]: `${point} ${nth}` };
        const job = await client.call(tool, { ...args, ...words });
        calls++;
        assert.ok(job.state === "done" && isWhole(job), `${point} ${nth}: ${JSON.stringify(job)}`);
        if (probe.failures === 0) break;
      }
    }
    probe.reset();
    assert.ok(calls > 6, "Each call has at least three commits");
    assert.equal(world.ark.ledger.length + world.ark.chats.length, calls * Math.max(1, bill));
    assert.deepEqual(
      (await ledgerRows(world)).map(({ outcome, count }) => [outcome, count]),
      Array(calls).fill(["billed", bill]),
    );
    assert.equal((await client.call("get_quota")).daily_limit.left, 1000 - calls * bill);
    if (tool === "generate_images") {
      assert.equal((await client.call("list_images", { limit: 50 })).count, calls * bill);
    }
  });
}

Deno.test("a database and a disk that fail for a moment as Ark answers lose nothing", async () => {
  const probe = new EngineProbe();
  await using world = await startWorld({ wrapEngine: probe.wrap });
  const client = await remote(world);
  const files = join(world.folder, "data", "files");
  const pause = world.ark.hang({ times: 3 });
  const { jobId } = await client.call("generate_images", { ...FOX, num_images: 3, wait_seconds: 0 });
  await eventually(() => world.ark.ledger.length === 3);
  probe.reset();
  probe.isDown = true;
  rmSync(files, { recursive: true, force: true });
  writeFileSync(files, "in the way");
  pause.release();
  await eventually(() => probe.trips.reads + probe.trips.commits >= 3);
  probe.isDown = false;
  await assertAccounted(world, await follow(world, client, jobId), { made: 3 });
  rmSync(files);
  mkdirSync(files);
  await eventually(async () => {
    world.clock.skip(MINUTE);
    return (await client.call("list_images")).images.filter(({ kept }: Args) => kept).length === 3;
  });
  assert.equal(readdirSync(files).length, 3);
});

Deno.test("an image answers within ten database trips in sequence", async () => {
  const probe = new EngineProbe();
  await using world = await startWorld({ wrapEngine: probe.wrap });
  const client = await remote(world, { dailyLimits: { ark: 10 } });
  await client.call("generate_images", { ...FOX, prompt: "warm up" });
  probe.latencyMs = 50;
  probe.reset();
  assert.equal((await client.call("generate_images", FOX)).images[0].kept, true);
  assert.ok(probe.tripsInSequence <= 10, `${probe.tripsInSequence} trips`);
  probe.latencyMs = 0;
});

Deno.test("a request with repeat that is resent with the same id is billed once", async () => {
  await using world = await startWorld();
  const key = await world.accessKey();
  const call = { name: "generate_images", arguments: { ...FOX, repeat: true } };
  const post = async () =>
    (await (await world.post("tools/call", call, { key })).json()).result.structuredContent;
  const [first, again] = [await post(), await post()];
  assert.deepEqual([again.jobId, again.count, world.ark.ledger.length], [first.jobId, 1, 1]);
});

Deno.test("cancelling drops the images that are unsent, and lets those being drawn finish", async () => {
  await using world = await startWorld();
  const client = await remote(world, { dailyLimits: { ark: 50 } });
  const pause = world.ark.hang({ times: Infinity });
  const prompts = Array.from({ length: 33 }, (_, at) => `picture ${at}`);
  const { jobId } = await client.call("generate_images", { prompts, size: "1K", wait_seconds: 0 });
  await eventually(() => world.ark.concurrency === 30);
  await client.call("cancel_generation", { jobId });
  pause.release();
  const job = await client.finish(jobId);
  assert.deepEqual([job.state, job.count, job.failures.map(({ code }: Args) => code)], [
    "done",
    30,
    Array(3).fill("cancelled"),
  ]);
  assert.deepEqual([world.ark.ledger.length, (await client.call("get_quota")).daily_limit.left], [30, 20]);
});

Deno.test("a reply of endless size is cut off, and counts as unknown", async () => {
  await using world = await startWorld();
  const client = await remote(world);
  world.ark.network.inject(ARK_ROUTES.generate, { kind: "reply", status: 200, body: " ".repeat(20_000_000) });
  const job = await client.call("generate_images", FOX);
  assert.equal(job.state, "unknown");
  assert.match(job.unknowns[0].message, /over the limit/);
});
