import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import type { Args, Loose, TestClient } from "../../dev/harness/client.ts";
import { startWorld, type World, type WorldOptions } from "../../dev/harness/world.ts";

export const BUDGET = { max_generations: 1000, max_images: 20 };
/** Long enough that no job ends unless a test ends it. */
export const SLOW = { pixellab: { durations: { create: 3_000_000, animate: 3_000_000 } } };

export const FOREST = `name: forest
style: { size: 48, view: low top-down, prompt: "soft greens, dark outline" }   # also palette, image
assets:
  cover: { kind: painting, description: "a forest ruin at dawn", aspect_ratio: "16:9" }
  hero:
    kind: character
    description: a young ranger
    directions: 8
    animations:
      walk: { template: walking }
      attack: { description: swinging a sword, mirror: true, loop: false, fps: 12 }
  slime: { kind: character, description: a green slime knight, style_of: hero }
  items: { kind: icons, size: 32, items: { sword: an iron sword, potion: a red potion } }
  meadow: { kind: tileset, lower: dirt, upper: grass, tile_size: 16 }
  shore: { kind: tileset, lower: water, upper: dirt, tile_size: 16, connects_to: meadow }
  panel: { kind: ui, description: a wooden inventory panel }
`;

/** The cheapest character to draw and export. */
export function knight(description: string, more: Args = {}): Args {
  return { kind: "character", mode: "standard", directions: 4, size: 16, description, ...more };
}

export const WALKS = { animations: { walk: { template: "walking-4-frames" } } };

export const manifestOf = (assets: Args, more: Args = {}) =>
  JSON.stringify({ name: "game", ...more, assets }, null, 1);

export const billed = ({ pixellab }: World) => pixellab.ledger.reduce((sum, { price }) => sum + price, 0);

export async function finish(client: TestClient, job: Loose): Promise<Loose> {
  assert.ok(job.jobId, JSON.stringify(job));
  return job.state === "running" ? await client.finish(job.jobId) : job;
}

/** A project folder with a manifest, as one local caller works on it. */
export function projectOf(client: TestClient, folder: string) {
  fs.mkdirSync(folder, { recursive: true });
  const path = join(folder, "art.yaml");
  const quote = (args: Args = {}) => client.call("build_pack", { path, ...args });
  return {
    folder,
    path,
    quote,
    write: (assets: Args | string, more?: Args) =>
      fs.writeFileSync(path, typeof assets === "string" ? assets : manifestOf(assets, more)),
    build: async (args: Args = {}) => await finish(client, await quote({ ...BUDGET, ...args })),
    refusal: async (args: Args = {}) =>
      (await client.fail("build_pack", { path, ...BUDGET, ...args })).message,
    bytes: (file: string) => fs.readFileSync(join(folder, file)),
    text: (file: string) => fs.readFileSync(join(folder, file), "utf8"),
    list: (inner = "assets") =>
      fs.readdirSync(join(folder, inner)).filter((name) => !name.startsWith(".")).sort(),
    /** The clips of an exported sprite that are no stills. */
    clips: (name: string): string[] =>
      JSON.parse(fs.readFileSync(join(folder, `assets/${name}/${name}.json`), "utf8")).meta.frameTags
        .map(({ name }: Loose) => name).filter((name: string) => !name.startsWith("still")),
  };
}

export async function startProject(options?: WorldOptions) {
  const world = await startWorld(options);
  const client = await world.local();
  return {
    ...projectOf(client, join(world.folder, "game")),
    world,
    client,
    billed: () => billed(world),
    [Symbol.asyncDispose]: () => world[Symbol.asyncDispose](),
  };
}
