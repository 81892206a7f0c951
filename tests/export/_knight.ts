import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { readdirSync } from "node:fs";
import { unzipSync } from "fflate";
import type { TestClient } from "../../dev/harness/client.ts";
import type { World } from "../../dev/harness/world.ts";
import type { Pixels } from "../../dev/simulators/pixellab/mod.ts";
import { getAsset } from "../../core/library/records.ts";

/** What the simulator drew for one of our assets, which it knows by another id. */
export async function drawnBy(
  world: World,
  id: string,
  which: Parameters<World["pixellab"]["pixels"]>[1],
): Promise<Pixels> {
  const asset = await getAsset(world.server.app.db, id);
  return world.pixellab.pixels(asset?.upstream?.id ?? id, which);
}

/** A character that walks in all of its directions. */
export async function walkingKnight(client: TestClient, args = {}): Promise<string> {
  const { id } = await client.call("create_character", { description: "a knight", name: "Knight", ...args });
  await client.call("animate_character", { character_id: id, template_animation_id: "walk" });
  return id;
}

/** Every file below a folder, by its path within it. */
export function filesIn(folder: string): Map<string, Uint8Array> {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return new Map(
    paths.map((path) => [relative(folder, path).replaceAll("\\", "/"), Deno.readFileSync(path)]),
  );
}

/** The files of a link's ZIP, which must all be in `folder`. */
export async function filesAt(url: string, folder: string): Promise<Map<string, Uint8Array>> {
  const response = await fetch(url);
  assert.equal(response.headers.get("content-type"), "application/zip");
  return new Map(
    Object.entries(unzipSync(await response.bytes())).map(([path, bytes]) => {
      assert.ok(path.startsWith(`${folder}/`), path);
      return [path.slice(folder.length + 1), bytes];
    }),
  );
}
