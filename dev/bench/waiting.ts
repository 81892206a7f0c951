/** From the moment that PixelLab finishes a character to the moment that a waiting caller has it. */
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { connectStdio, type TestClient } from "../harness/client.ts";
import { postgresEnv } from "../harness/postgres.ts";
import { spawnServer } from "../harness/process.ts";
import type { World } from "../harness/world.ts";
import { finishedCharacter } from "./contenders.ts";
import { figure, heading, median, QUICK, row } from "./measure.ts";
import { atelier, bareWorld, benchWorld } from "./servers.ts";

const POLL_MS = 1000;
const SAMPLES = QUICK ? 3 : 9;
/** No multiple of any poll, so that the jobs end one at a time and at every point between two reads. */
const STAGGER_MS = 437;
const ENV = { ATELIER_POLL_SECONDS: String(POLL_MS / 1000) };

interface Delay {
  /** Since the work ended. */
  whole: number;
  /** Since the poll that found it ended: fetching and storing its files, and telling the caller. */
  afterPoll: number;
}

/** One character for each sample, with `check_generation` and `get_character` both waiting for it. */
async function delays({ pixellab }: World, maker: TestClient, waiter: TestClient): Promise<Delay[][]> {
  await waiter.call("get_character", { character_id: (await finishedCharacter(maker)).id });
  const polls: { path: string; at: number }[] = [];
  pixellab.network.chaos = ({ path }) => {
    polls.push({ path, at: Date.now() });
    return undefined;
  };
  async function sample(index: number): Promise<Delay[]> {
    await setTimeout(index * STAGGER_MS);
    const description = `knight ${index}`;
    pixellab.durations = { create: POLL_MS * (1 + (index + 0.5) / SAMPLES), animate: 0 };
    const { id, jobId } = await maker.call("create_character", { description });
    const waits = [
      waiter.call("check_generation", { jobId, wait_seconds: 45 }).then(({ state }) => state === "done"),
      waiter.call("get_character", { character_id: id, wait_seconds: 45 }).then(({ done }) => done),
    ];
    const answeredAt = await Promise.all(waits.map(async (wait) => {
      assert.ok(await wait);
      return Date.now();
    }));
    const job = pixellab.jobs.get(
      pixellab.ledger.find((bill) => bill.description === description)?.jobIds[0] ?? "",
    );
    const poll = job && polls.find(({ path, at }) => path.includes(job.id) && at >= job.endsAt);
    assert.ok(job && poll);
    return answeredAt.map((at) => ({ whole: at - job.endsAt, afterPoll: at - poll.at }));
  }
  return await Promise.all(Array.from({ length: SAMPLES }, (_, index) => sample(index)));
}

function report(place: string, samples: Delay[][]): void {
  for (const [index, tool] of ["check_generation", "get_character"].entries()) {
    const cells = (["whole", "afterPoll"] as const).map((part) => {
      const times = samples.map((sample) => sample[index]?.[part] ?? NaN);
      return `${figure(median(times))} (${figure(Math.max(...times))})`;
    });
    row([place, `\`${tool}\``, ...cells]);
  }
}

async function overHttp(place: string, instances: number, env = {}): Promise<void> {
  await using world = await benchWorld({ env });
  const key = await world.accessKey();
  await world.server.stop();
  const servers = await Promise.all(
    Array.from({ length: instances }, () => spawnServer(atelier(world, ENV))),
  );
  const [maker, waiter] = [
    await world.connect({ key, server: servers[0] }),
    await world.connect({ key, server: servers.at(-1) }),
  ];
  report(place, await delays(world, maker, waiter));
  await Promise.all(servers.map((server) => server.kill()));
}

export async function benchWaiting(): Promise<void> {
  heading(`Until a waiting caller knows, with a poll each ${POLL_MS} ms: median (worst), in ms`, [
    "The caller waits",
    "In",
    "After the work ended",
    "After the poll that saw it",
  ]);
  await overHttp("On the same instance", 1);
  await overHttp("On another instance, file", 2);
  await overHttp("On another instance, PostgreSQL", 2, postgresEnv());
  await using world = await bareWorld();
  const client = await connectStdio(atelier(world, ENV, ["--stdio"]), "modern");
  report("Over stdio, through the worker", await delays(world, client, client));
  await client.close();
}
