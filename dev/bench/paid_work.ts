/** Whole paid jobs, with the simulators taking real time over them. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { connectStdio, type Loose, type TestClient } from "../harness/client.ts";
import { spawnServer } from "../harness/process.ts";
import { figure, heading, row, timed } from "./measure.ts";
import { atelier, bareWorld, benchWorld } from "./servers.ts";

const BATCH = 16;
const CHARACTER_MS = 1500;
const IMAGE_MS = 2000;

async function makeCharacter(client: TestClient, description: string): Promise<void> {
  let made = await client.call("create_character", { description });
  while (!made.id) made = await client.call("check_generation", { jobId: made.jobId, wait_seconds: 45 });
  assert.ok(
    (await client.call("get_character", { character_id: made.id, wait_seconds: 45, include_preview: false }))
      .done,
  );
}

async function batchMs(keys: number): Promise<number> {
  await using world = await bareWorld({ pixellab: { durations: { create: CHARACTER_MS, animate: 0 } } });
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
  const times = [await draw(1), await draw(3)];
  await server.kill();
  return times;
}

/** From the first call to a new stdio server, which has still to start its worker, to files on disk. */
async function walkingHeroRow(): Promise<void> {
  await using world = await bareWorld({
    pixellab: { durations: { create: CHARACTER_MS, animate: CHARACTER_MS } },
  });
  const client = await connectStdio(atelier(world, {}, ["--stdio"]), "modern");
  const results: Loose[] = [];
  const ms = await timed(async () => {
    results.push(await client.call("create_character", { description: "a knight" }));
    const { id } = results[0];
    results.push(await client.call("animate_character", { character_id: id, template_animation_id: "walk" }));
    results.push(await client.call("export_asset", { id }));
  });
  await client.close();
  assert.equal(results[2].animations.find(({ name }: Loose) => name === "walk").directions.length, 8);
  const bytes = Buffer.byteLength(results.map((result) => JSON.stringify(result)).join(""));
  row([
    `A character that walks in 8 directions, exported, of which PixelLab takes ${2 * CHARACTER_MS / 1000} s`,
    `${figure(ms / 1000)} s, ${results.length} calls, ${figure(bytes / 1000)} KB of results`,
  ]);
}

export async function benchPaidWork(): Promise<void> {
  heading("Paid work", ["Job", "Result"]);
  await walkingHeroRow();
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
}
