/** A 60-node pack with uneven job times, against the least time that any scheduler could take. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { type Args, connectStdio, type Loose, type TestClient } from "../harness/client.ts";
import { Chance } from "../soak/chance.ts";
import { figure, heading, median, QUICK, row, timed } from "./measure.ts";
import { atelier, bareWorld } from "./servers.ts";

/** Job times and the pause between polls are both this fraction of the real ones. */
const SCALE = QUICK ? 1 / 40 : 1 / 8;
const [CREATE_MS, ANIMATE_MS, POLL_SECONDS] = [120_000 * SCALE, 45_000 * SCALE, 5 * SCALE];
/** A cast that idles, walks and attacks in every direction. */
const CAST = { characters: 12, animations: 3, directions: 8, objects: 12 };
/** Little work for its longest chain, so slots stand idle near the end, whatever the order. */
const PROPS = { characters: 12, animations: 2, directions: 4, objects: 24 };
const SLOTS = 8;
const WAVE = 8;

interface Timed {
  description: string;
  ms: number;
  /** Each takes a slot. */
  requests: number;
  parent?: Timed;
}

/** Each job takes from half to one and a half times the usual. */
function unevenPack(
  { characters, animations: moves, directions, objects }: typeof CAST,
): { assets: Args; nodes: Timed[] } {
  const chance = new Chance("packs", "times");
  const nodes: Timed[] = [];
  const add = (description: string, parent?: Timed): Timed => {
    const ms = (parent ? ANIMATE_MS : CREATE_MS) * chance.between(50, 150) / 100;
    const node = { description, ms, requests: parent ? directions : 1, parent };
    nodes.push(node);
    return node;
  };
  const assets: Args = {};
  for (let n = 0; n < characters; n++) {
    const hero = add(`knight ${n}`);
    const animations = Array.from({ length: moves }, (_, move) => [
      `move${move}`,
      { description: add(`knight ${n} move ${move}`, hero).description },
    ]);
    const look = { mode: "standard", size: 32, directions, description: hero.description };
    assets[`knight${n}`] = { kind: "character", ...look, animations: Object.fromEntries(animations) };
  }
  for (let n = 0; n < objects; n++) {
    assets[`rock${n}`] = { kind: "map_object", description: add(`rock ${n}`).description };
  }
  return { assets, nodes };
}

function lowerBoundMs(nodes: Timed[], keys: number): number {
  const work = nodes.reduce((sum, { ms, requests }) => sum + ms * requests, 0);
  return Math.max(work / (keys * SLOTS), ...nodes.map(({ ms, parent }) => ms + (parent?.ms ?? 0)));
}

/** Worked out and not run, with no time lost between waves: each lasts as long as its slowest request. */
function wavesMs(nodes: Timed[]): number {
  const inOrder = [...nodes.filter(({ parent }) => !parent), ...nodes.filter(({ parent }) => parent)];
  const requests = inOrder.flatMap(({ ms, requests }) => Array<number>(requests).fill(ms));
  const waves = Map.groupBy(requests, (_, at) => Math.floor(at / WAVE));
  return waves.values().reduce((sum, wave) => sum + Math.max(...wave), 0);
}

async function finish(client: Pick<TestClient, "call">, args: Args): Promise<Loose> {
  let job = await client.call("build_pack", args);
  while (job.state === "running") {
    job = await client.call("check_generation", { jobId: job.jobId, wait_seconds: 45 });
  }
  assert.deepEqual([job.state, job.problems], ["done", undefined]);
  return job;
}

async function buildRow(name: string, shape: typeof CAST, keys: number): Promise<string[]> {
  await using world = await bareWorld();
  const { pixellab } = world;
  const { assets, nodes } = unevenPack(shape);
  // The simulator shows each call to this just before it makes its jobs.
  pixellab.setChaos(({ args }) => {
    const node = nodes.find(({ description }) =>
      description === (args.action_description ?? args.description)
    );
    if (node) pixellab.durations = { create: node.ms, animate: node.ms };
    return undefined;
  });
  const PIXELLAB_API_KEYS = Array.from({ length: keys }, () => pixellab.addAccount({ slots: SLOTS }).key)
    .join();
  const env = { PIXELLAB_API_KEYS, ATELIER_POLL_SECONDS: String(POLL_SECONDS) };
  const client = await connectStdio(atelier(world, env, ["--stdio"]), "modern");
  let [calls, bytes] = [0, 0];
  async function call(tool: string, args?: Args): Promise<Loose> {
    const result = await client.call(tool, args);
    calls += tool === "check_generation" ? 0 : 1;
    bytes += Buffer.byteLength(JSON.stringify(result));
    return result;
  }
  const path = join(world.folder, "art.json");
  await call("build_pack");
  await Deno.writeTextFile(path, JSON.stringify({ name: "bench", assets }));
  const { estimated_cost } = await call("build_pack", { path });
  const ms = await timed(async () => {
    const job = await finish({ call }, { path, max_generations: estimated_cost.generations.max });
    assert.deepEqual(job.counts, { made: nodes.length });
  });
  await client.close();
  const seconds = (ms: number): string => `${figure(ms / 1000)} s`;
  const [bound, waves] = [lowerBoundMs(nodes, keys), wavesMs(nodes)];
  return [
    `${name} of ${nodes.length} nodes on ${keys} x ${SLOTS} slots, exported`,
    `${seconds(ms)}: ${figure(ms / bound)}x the lower bound of ${seconds(bound)}, and ` +
    `${figure(waves / ms)}x sooner than waves of ${WAVE} on one key (${seconds(waves)}). ` +
    `${calls} calls besides waits, and ${figure(bytes / 1000)} KB of results`,
  ];
}

/** One picture is drawn and the rest are free edits of it, each with a folder of its own. */
export async function largePackMs(nodes: number): Promise<{ build: number; quote: number }> {
  await using world = await bareWorld();
  const edits = Array.from(
    { length: nodes - 1 },
    (_, n) => `  copy${n}: { kind: edit, operation: mirror, image: coin }\n`,
  );
  const text = `name: large\nassets:\n  coin: { kind: image, description: a coin, size: 32 }\n${
    edits.join("")
  }`;
  const path = join(world.folder, "art.yaml");
  await Deno.writeTextFile(path, text);
  const connect = () => connectStdio(atelier(world, {}, ["--stdio"]), "modern");
  const builder = await connect();
  const build = await timed(() => finish(builder, { path, max_generations: 1 }));
  await builder.close();
  // With one more node to pay for, the call is a quote.
  await Deno.writeTextFile(
    path,
    text.replace(
      "copy0: { kind: edit, operation: mirror, image: coin }",
      "gem: { kind: image, description: a gem }",
    ),
  );
  const client = await connect();
  const times: number[] = [];
  for (let round = 0; round < 4; round++) {
    times.push(
      await timed(async () => assert.equal((await client.call("build_pack", { path })).current, nodes - 1)),
    );
  }
  await client.close();
  return { build, quote: median(times.slice(1)) };
}

export async function benchPacks(): Promise<void> {
  heading("Packs", ["Measure", "Result"]);
  // The build on one key mostly waits, so the others run beside it.
  const onFour = async (): Promise<void> => {
    row(await buildRow("A cast", CAST, 4));
    row(await buildRow("Mostly props", PROPS, 4));
  };
  const [onOne] = await Promise.all([buildRow("Mostly props", PROPS, 1), onFour()]);
  row(onOne);
}
