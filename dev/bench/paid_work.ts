/** Whole paid jobs, with the simulators taking real time over them. */
import assert from "node:assert/strict";
import type { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import sharp from "sharp";
import { connectStdio, type TestClient } from "../harness/client.ts";
import { runningWorkers } from "../harness/workers.ts";
import { spawnServer } from "../harness/process.ts";
import { figure, heading, median, memoryMb, row, timed } from "./measure.ts";
import { atelier, benchWorld } from "./servers.ts";

const BATCH = 16;
const CHARACTER_MS = 2000;
const IMAGE_MS = 5000;

async function makeCharacter(client: TestClient, description: string): Promise<void> {
  let made = await client.call("create_character", { description });
  while (!made.id) made = await client.call("check_generation", { jobId: made.jobId, wait_seconds: 45 });
  assert.ok(
    (await client.call("get_character", { character_id: made.id, wait_seconds: 45, include_preview: false }))
      .done,
  );
}

async function batchMs(keys: number): Promise<number> {
  await using world = await benchWorld({ pixellab: { durations: { create: CHARACTER_MS, animate: 0 } } });
  await world.server.stop();
  const PIXELLAB_API_KEYS = Array.from({ length: keys }, () => world.pixellab.addAccount({ slots: 1 }).key)
    .join();
  const launch = atelier(world, { PIXELLAB_API_KEYS }, ["--stdio"]);
  const client = await connectStdio(launch, "modern");
  const ms = await timed(() =>
    Promise.all(Array.from({ length: BATCH }, (_, n) => makeCharacter(client, `knight ${n}`)))
  );
  assert.equal(world.pixellab.ledger.length, BATCH);
  await client.close();
  return ms;
}

async function imagesMs(): Promise<number[]> {
  await using world = await benchWorld({ ark: { latencyMs: IMAGE_MS } });
  const server = await spawnServer(atelier(world));
  const client = await world.connect({ server, key: await world.accessKey() });
  const draw = (count: number) =>
    timed(async () =>
      assert.equal(
        (await client.call("generate_images", { prompt: "a lake", num_images: count, repeat: true })).count,
        count,
      )
    );
  await draw(3);
  const times = [[await draw(1), await draw(1), await draw(1)], [
    await draw(3),
    await draw(3),
    await draw(3),
  ]];
  await server.kill();
  return times.map(median);
}

/** Noise does not compress, so the file is as large as its pixels. */
function noisePng(megabytes: number): Promise<Buffer> {
  const side = Math.floor(Math.sqrt(megabytes * 1e6 / 3));
  return sharp(randomBytes(side * side * 3), { raw: { width: side, height: side, channels: 3 } }).png({
    compressionLevel: 0,
  }).toBuffer();
}

async function referencesRow(count: number, megabytes: number): Promise<void> {
  await using world = await benchWorld();
  const png = await noisePng(megabytes);
  const images = Array.from({ length: count }, (_, n) => `${world.folder}/reference-${n}.png`);
  for (const path of images) await Deno.writeFile(path, png);
  const client = await connectStdio(atelier(world, {}, ["--stdio"]), "modern");
  const result = await client.raw("generate_images", { prompt: "blend these", images, num_images: 3 });
  const outcome = result.isError
    ? `refused: ${result._meta.code}`
    : `${result.structuredContent.count} images`;
  const peaks = [client.pid, ...runningWorkers(`${world.folder}/data`)].map((pid) =>
    figure(memoryMb(pid, "VmHWM"))
  );
  row([
    `${count} references of ${megabytes} MB, 3 images`,
    `${outcome}, ${peaks.join(" + ")} MB at the peak (server + worker)`,
  ]);
  await client.close();
}

export async function benchPaidWork(): Promise<void> {
  heading("Paid work", ["Job", "Result"]);
  const [one, eight] = [await batchMs(1), await batchMs(8)];
  row([
    `${BATCH} characters of ${CHARACTER_MS / 1000} s each, on 1 and on 8 keys of one slot`,
    `${figure(one / 1000)} s and ${figure(eight / 1000)} s: ${figure(one / eight)}x sooner`,
  ]);
  const [single = NaN, triple = NaN] = await imagesMs();
  row([
    `1 and 3 images of ${IMAGE_MS / 1000} s each, kept and previewed`,
    `${figure(single / 1000)} s and ${figure(triple / 1000)} s: ${figure(triple / single)}x the time`,
  ]);
  await referencesRow(10, 20);
  await referencesRow(2, 20);
}
