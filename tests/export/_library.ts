/** Assets put straight into the library, with pixels that the tests know. */
import type { NewAsset } from "../../core/library/asset.ts";
import { stageFiles } from "../../core/library/copies.ts";
import { addAsset } from "../../core/library/records.ts";
import type { World } from "../../dev/harness/world.ts";
import { encodePng } from "../../dev/simulators/pixellab/art/png.ts";
import type { Pixels } from "../../dev/simulators/pixellab/mod.ts";
import { paint, stripOf } from "./_images.ts";

export const TILE = 8;
/** The order in which PixelLab gives the 16 tiles of a corner set. */
const MASKS = [13, 10, 4, 12, 6, 8, 0, 1, 11, 3, 2, 5, 15, 14, 9, 7];
/** The corners of a map that needs all 16. */
export const GROUND = ["00000000", "01111000", "01111010", "01011100", "01110010", "00000000"]
  .map((row) => Array.from(row, Number));

export async function put(
  world: World,
  fields: Partial<NewAsset>,
  given: Record<string, Pixels | Uint8Array>,
) {
  const { app } = world.server;
  const id = crypto.randomUUID();
  const files = await stageFiles(
    app,
    id,
    Object.entries(given).map(([path, file]) => ({
      path,
      bytes: [file instanceof Uint8Array ? file : encodePng(file)],
      format: path === "font" ? "ttf" : undefined,
    })),
  );
  world.clock.skip(1);
  const createdAt = app.clock.now();
  const fresh: NewAsset = {
    id,
    workspace: "local",
    kind: "pixel_image",
    status: "completed",
    files,
    createdAt,
    ...fields,
  };
  await app.db.transact((tx) => addAsset(tx, fresh, createdAt));
  return id;
}

export function icon(shade: number, width = 8, height = width): Pixels {
  return paint(width, height, (i) => [shade, i % 256, 7]);
}

/** A picture of `columns` by `rows` tiles, coloured by the terrain at each pixel and by its place in its tile. */
export function terrainPicture(
  columns: number,
  rows: number,
  terrainAt: (x: number, y: number) => number,
): Pixels {
  return paint(columns * TILE, rows * TILE, (i) => {
    const [x, y] = [i % (columns * TILE), Math.floor(i / (columns * TILE))];
    return [terrainAt(x, y) * 200, x % TILE * 30, y % TILE * 30];
  });
}

/** What a map with these corners looks like if every edge matches: each pixel has its nearest corner's terrain. */
export function groundPicture(ground: number[][]): Pixels {
  const nearest = (at: number) => Math.round((at + 0.5) / TILE);
  return terrainPicture(
    (ground[0]?.length ?? 0) - 1,
    ground.length - 1,
    (x, y) => ground[nearest(y)]?.[nearest(x)] ?? 0,
  );
}

export function putMeadow(world: World, terrains = ["dirt", "grass"]): Promise<string> {
  const tiles = MASKS.map((mask) => ({
    file: `tiles/${mask}`,
    corners: { NW: mask >> 3, NE: mask >> 2 & 1, SW: mask >> 1 & 1, SE: mask & 1 },
  }));
  const files = tiles.map((
    { file, corners: { NW, NE, SW, SE } },
  ) => [file, groundPicture([[NW, NE], [SW, SE]])]);
  const details = { type: "topdown", tileSize: { width: TILE, height: TILE }, terrains, tiles };
  return put(world, { kind: "tileset", name: "Meadow", details }, Object.fromEntries(files));
}

/** Whether the pixel at `x`, `y` of a tile is on a road that leaves it by `edges`. */
export function isRoad(edges: number, x: number, y: number): number {
  const [across, down] = [x === 3 || x === 4, y === 3 || y === 4];
  return Number(Boolean(across && edges & (y < 4 ? 1 : 4)) || Boolean(down && edges & (x < 4 ? 8 : 2)));
}

/** Its tiles are cells of one image. */
export function putRoads(world: World): Promise<string> {
  const size = { width: TILE, height: TILE };
  const tiles = MASKS.map((edges, n) => ({ file: "image", cell: { x: n * TILE, y: 0, ...size }, edges }));
  const image = stripOf(MASKS.map((edges) => terrainPicture(1, 1, (x, y) => isRoad(edges, x, y))));
  return put(world, { kind: "tileset", name: "Roads", details: { type: "paths", tileSize: size, tiles } }, {
    image,
  });
}
