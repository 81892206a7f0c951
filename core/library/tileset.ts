/** The `details` of an asset of kind `tileset`, and a small map that shows how its tiles fit together. */
import { z } from "zod";
import { size } from "./asset.ts";

export const TILESET_TYPES = ["topdown", "sidescroller", "isometric", "tiles", "paths", "building"] as const;
export const CORNERS = ["NW", "NE", "SW", "SE"] as const;
/** The bits of a tile's `edges`. */
export const EDGES = { N: 1, E: 2, S: 4, W: 8 } as const;
/** Places in `terrains`, as used by `corners` and `pattern`. */
export const LOWER = 0;
export const UPPER = 1;
const TRANSITION = 2;
/** In a pattern: any terrain. */
const ANY = 255;

export const tile = z.object({
  /** The path of the asset's file that holds it: `tiles/<number>` for one of its own, or `image` for a sheet. */
  file: z.string(),
  /** Where it is in that file. Absent if it is the whole file. */
  cell: size.extend({ x: z.number(), y: z.number() }).optional(),
  /** What it shows, where the set says so, such as a part of a building. */
  name: z.string().optional(),
  /** The terrain at each corner. On an isometric grid, NW is the top of the diamond. */
  corners: z.record(z.enum(CORNERS), z.number()).optional(),
  /** The sum of the `EDGES` through which a path, the upper terrain, leaves the tile. */
  edges: z.number().optional(),
  /** Four rows of four terrains, with the corners in the middle. It tells apart tiles whose corners are equal. */
  pattern: z.array(z.array(z.number())).optional(),
});

export const tilesetDetails = z.object({
  type: z.enum(TILESET_TYPES),
  grid: z.enum(["square", "isometric", "hex", "oblique"]).default("square"),
  /** Of a tile's image. */
  tileSize: size,
  /** Their names: lower, upper, and transition if a corner has it. In a sidescroller, lower is the solid one. */
  terrains: z.array(z.string()).default([]),
  tiles: z.array(tile),
});

export type Tile = z.infer<typeof tile>;
export type Tileset = z.infer<typeof tilesetDetails>;

/** A picture of `width` by `height` pixels: draw each tile with its top left at `x`, `y`, in this order. */
export interface TileMap {
  width: number;
  height: number;
  places: { /** Its place in `tiles`. */ tile: number; x: number; y: number }[];
}

/** The terrain at the corners of 7 by 5 tiles. It needs each of the 16 tiles of a corner set. */
const ISLAND = [
  "........",
  ".####...",
  ".####.#.",
  ".#.###..",
  ".###..#.",
  "........",
];
/** The tiles that a path runs through. It has every bend and end, and crossings. */
const ROADS = [
  "...#...",
  ".#####.",
  ".#.#.#.",
  "#######",
  ".#.#.#.",
  ".#####.",
  "...#...",
];

function indexOfBest(tiles: Tile[], score: (tile: Tile) => number): number {
  const scores = tiles.map(score);
  return scores.indexOf(Math.max(...scores));
}

function cornerRows({ type, tiles }: Tileset): number[][] {
  const hasCliffs = tiles.some(({ corners }) => corners && Object.values(corners).includes(TRANSITION));
  const terrainAt = (x: number, y: number): number => {
    const isLand = ISLAND[y]?.[x] === "#";
    if (type === "sidescroller") return isLand ? LOWER : UPPER;
    if (isLand) return UPPER;
    // A cliff's face takes up the row below its top.
    return hasCliffs && ISLAND[y - 1]?.[x] === "#" ? TRANSITION : LOWER;
  };
  return ISLAND.slice(1).map((row, y) =>
    Array.from(row.slice(1), (_, x) =>
      indexOfBest(tiles, ({ corners, pattern = [] }) => {
        const matches = CORNERS.filter((name, n) => corners?.[name] === terrainAt(x + n % 2, y + (n >> 1)));
        const misfits = pattern.flatMap((terrains, down) =>
          terrains.filter((terrain, across) =>
            terrain !== ANY && terrain !== terrainAt(x + across - 1, y + down - 1)
          )
        );
        // PixelLab's patterns often contradict its corners, so they only break ties.
        return matches.length * 100 - misfits.length;
      }))
  );
}

function pathRows({ tiles }: Tileset): number[][] {
  const isRoad = (x: number, y: number): boolean => ROADS[y]?.[x] === "#";
  const exits = (x: number, y: number): number =>
    (isRoad(x, y - 1) ? EDGES.N : 0) + (isRoad(x + 1, y) ? EDGES.E : 0) +
    (isRoad(x, y + 1) ? EDGES.S : 0) + (isRoad(x - 1, y) ? EDGES.W : 0);
  return ROADS.map((row, y) =>
    Array.from(row, (_, x) => tiles.findIndex(({ edges }) => edges === (isRoad(x, y) ? exits(x, y) : 0)))
  );
}

/** How the tiles join, if they do so on a grid that engines can paint. */
export function joinsBy({ grid, tiles }: Tileset): "corners" | "edges" | undefined {
  if (grid !== "square" && grid !== "isometric") return undefined;
  if (tiles.some(({ corners }) => corners)) return "corners";
  return tiles.some(({ edges }) => edges !== undefined) ? "edges" : undefined;
}

function sideBySide({ tiles, tileSize: { width, height } }: Tileset): TileMap["places"] {
  const gap = 2;
  const columns = Math.ceil(Math.sqrt(tiles.length));
  return tiles.map((_, tile) => ({
    tile,
    x: tile % columns * (width + gap),
    y: Math.floor(tile / columns) * (height + gap),
  }));
}

function onGrid({ grid, tileSize: { width, height } }: Tileset, rows: number[][]): TileMap["places"] {
  return rows.flatMap((row, y) =>
    row.map((tile, x) =>
      grid === "isometric"
        ? { tile, x: (x - y + rows.length - 1) * (width >> 1), y: (x + y) * (width >> 2) }
        : { tile, x: x * width, y: y * height }
    )
  ).filter(({ tile }) => tile >= 0);
}

/** An island for a set with corners, roads for one with edges, and otherwise every tile side by side. */
export function sampleMap(tileset: Tileset): TileMap {
  const join = joinsBy(tileset);
  const places = join
    ? onGrid(tileset, join === "corners" ? cornerRows(tileset) : pathRows(tileset))
    : sideBySide(tileset);
  return {
    width: Math.max(0, ...places.map(({ x }) => x)) + tileset.tileSize.width,
    height: Math.max(0, ...places.map(({ y }) => y)) + tileset.tileSize.height,
    places,
  };
}
