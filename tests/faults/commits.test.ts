/** Our own writes fail: each commit of each operation in turn, and the disk just as a paid reply arrives. */
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { SECOND } from "../../common/clock.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import type { Args, Loose } from "../../dev/harness/client.ts";
import { failingFileStore } from "../../dev/harness/disk.ts";
import { EngineProbe } from "../../dev/harness/engine_probe.ts";
import { eventually, startWorld, type World } from "../../dev/harness/world.ts";
import { leftOver } from "../../dev/soak/books.ts";
import { stored } from "../../dev/soak/records.ts";
import { sum } from "../../dev/soak/rules.ts";
import type { Commit } from "../../store/engine.ts";
import { dataUrl, fetchBytes, FOX, picture } from "../seedream/support.ts";

const image = dataUrl(await picture());

async function startBench() {
  const probe = new EngineProbe();
  const world = await startWorld({ wrapEngine: probe.wrap, env: { ATELIER_POLL_SECONDS: "0.01" } });
  world.studio.account.limits = { framesPerDay: 1000, draftsPerHour: 1000 };
  const key = await world.accessKey({ dailyLimits: { ark: 1000, pixellab: 1000 } });
  const client = await world.connect({ key, bearer: world.studio.issueToken() });
  /** As a client would: it asks again after a passing error, and then waits for the job. */
  async function finish(tool: string, args: Args): Promise<Loose> {
    const first = await client.raw(tool, args);
    assert.ok(!first.isError || first._meta.retryable, first.content[0].text);
    const { jobId } = first.isError ? await client.call(tool, args) : first.structuredContent;
    const job = await client.finish(jobId);
    await jobRunner(world.server.app).idle();
    assert.equal(job.state, "done", JSON.stringify(job));
    return job;
  }
  return { world, probe, client, finish, [Symbol.asyncDispose]: () => world[Symbol.asyncDispose]() };
}

interface Case {
  tool: string;
  /** Makes what the call builds on, while no commit fails. `words` differ each time. */
  args(words: string, finish: (tool: string, args: Args) => Promise<Loose>): Args | Promise<Args>;
  /** How many things one call makes, by its result and by the upstream's own records. */
  count: number;
  delivered(job: Loose): number;
  made(world: World): number;
}

const kept = ({ images }: Loose) => images.filter(({ kept }: Loose) => kept).length;
const IMAGES = {
  tool: "generate_images",
  count: 2,
  delivered: kept,
  made: ({ ark }: World) => ark.ledger.length,
};

const CASES: Record<string, Case> = {
  "two images": { ...IMAGES, args: (prompt) => ({ ...FOX, prompt, num_images: 2, images: [image] }) },
  "a series": { ...IMAGES, args: (prompt) => ({ ...FOX, prompt, num_images: 2, series: true }) },
  "a description": {
    tool: "describe_image",
    args: (question) => ({ image, question }),
    count: 1,
    delivered: ({ answer }) => Number(/^A 64x48/.test(answer)),
    made: ({ ark }) => ark.chats.length,
  },
  "a character": {
    tool: "create_character",
    args: (description) => ({ description, mode: "standard", n_directions: 4 }),
    count: 1,
    delivered: ({ status }) => Number(status === "completed"),
    made: ({ pixellab }) => pixellab.assets.size,
  },
  "an animation": {
    tool: "animate_character",
    async args(action_description, finish) {
      const { id } = await finish("create_character", { description: "a knight", mode: "standard" });
      return { character_id: id, action_description, frame_count: 4, directions: ["south", "north"] };
    },
    count: 2,
    delivered: ({ directions }) => directions.length,
    made: ({ pixellab }) => pixellab.ledger.flatMap(({ directions = [] }) => directions).length,
  },
  "a selection": {
    tool: "select_object_frames",
    async args(description, finish) {
      const { id } = await finish("create_1_direction_object", { description, size: 128 });
      return { object_id: id, indices: [0, 2] };
    },
    count: 2,
    delivered: ({ created_ids }) => created_ids.length,
    made: ({ pixellab }) => [...pixellab.assets.values()].filter(({ candidates }) => !candidates).length,
  },
  "a Studio frame": {
    tool: "start_frame",
    args: (prompt) => ({ prompt, layout: "strip-3" }),
    count: 1,
    delivered: ({ imageUrl }) => Number(Boolean(imageUrl)),
    made: ({ studio }) => studio.ledger("frame-generation").length,
  },
};

async function assertBooksBalance(world: World): Promise<void> {
  const { db } = world.server.app;
  const billed = world.ark.ledger.length + sum(world.pixellab.ledger, ({ price }) => price);
  const [rows, spending] = [await stored(db, "ledger"), await stored(db, "spending")];
  assert.deepEqual(rows.filter(({ outcome, perhapsMore }) => outcome !== "billed" || perhapsMore), []);
  assert.equal(sum(rows, ({ count }) => count), billed);
  assert.equal(sum(spending, ({ days }) => sum(Object.values<number>(days), Number)), billed);
  assert.equal(sum(spending, ({ reserved }) => reserved), 0);
  assert.deepEqual(await leftOver(db), []);
}

for (const [name, { tool, args, count, delivered, made }] of Object.entries(CASES)) {
  Deno.test(`${name}: nothing is lost or billed twice, whichever commit fails`, async () => {
    await using bench = await startBench();
    const { world, probe, finish } = bench;
    for (const point of ["before", "after"] as const) {
      for (let nth = 1;; nth++) {
        const words = `${point} ${nth}`;
        const given = await args(words, finish);
        const before = made(world);
        probe.failCommit(nth, point);
        const job = await finish(tool, given);
        const { failures } = probe;
        probe.reset();
        assert.deepEqual([delivered(job), made(world) - before], [count, count], words);
        if (failures > 0) continue;
        assert.ok(nth > 3, "A job is stored, marked as sent and ended in commits of their own");
        break;
      }
    }
    await assertBooksBalance(world);
  });
}

Deno.test("the disk is full for 1 s as Ark answers, and three images are stored all the same", async () => {
  await using bench = await startBench();
  const { world, probe, client } = bench;
  const files = failingFileStore(world);
  for (const commitsFail of [true, false]) {
    const prompt = `a fox, ${commitsFail}`;
    const billed = () => world.ark.ledger.filter((entry) => entry.prompt === prompt);
    const pause = world.ark.hang({ times: 3 });
    const { jobId } = await client.call("generate_images", {
      ...FOX,
      prompt,
      num_images: 3,
      wait_seconds: 0,
    });
    await eventually(() => billed().length === 3);
    files.fail();
    probe.chaos = () => commitsFail ? "before" : undefined;
    pause.release();
    await delay(SECOND);
    files.mend();
    probe.chaos = undefined;
    const job = await client.finish(jobId);
    assert.equal(kept(job), 3);
    const contents = async (links: Loose[]) =>
      (await Promise.all(links.map(({ url }) => fetchBytes(url)))).map((bytes) => bytes.toString("hex"))
        .sort();
    assert.ok(`${await contents(job.images)}` === `${await contents(billed())}`);
  }
  assert.equal((await client.call("list_images")).count, 6);
  await assertBooksBalance(world);
});

const writesJob = (pattern: RegExp) => ({ writes }: Commit) =>
  writes.some(({ key, bytes }) => key[0] === "job" && pattern.test(new TextDecoder().decode(bytes)));

Deno.test("a request whose mark landed unconfirmed does not become unknown when its job is cancelled", async () => {
  await using bench = await startBench();
  const { world, probe, client } = bench;
  const isMark = writesJob(/"state":"sent"/);
  probe.failCommit(1, "after", isMark);
  // Its second attempt is still pausing when the cancellation comes.
  const { after } = world.clock;
  world.clock.after = (ms, action) => after(probe.failures > 0 && ms <= 50 ? ms + SECOND : ms, action);
  const { jobId } = await client.call("generate_images", { ...FOX, wait_seconds: 0 });
  await eventually(() => probe.failures);
  world.clock.after = after;
  await client.call("cancel_generation", { jobId });
  const { state } = await client.finish(jobId);
  assert.deepEqual([state, world.ark.ledger.length], ["done", 1]);
});

Deno.test("a cancellation outlasts a failed commit", async () => {
  await using bench = await startBench();
  const { world, probe, client } = bench;
  world.pixellab.durations = { create: 600 * SECOND, animate: 0, queue: 600 * SECOND };
  for (const point of ["before", "after"] as const) {
    const { jobId } = await client.call("create_character", { description: point, mode: "standard" });
    probe.failCommit(1, point, writesJob(/"cancelled":true/));
    assert.equal((await client.call("cancel_generation", { jobId })).errorCode, "cancelled");
  }
  assert.equal(probe.failures, 2);
});
