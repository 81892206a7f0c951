/** Draws a tileset on one sheet. */
import type { Box, Size } from "../../common/geometry.ts";
import { CORNERS, joinsBy, type Tile, type Tileset, tilesetDetails } from "../library/tileset.ts";
import { type Bitmap, blank, crop, paste } from "../library/bitmaps.ts";
import { checkSize, grid, largestOf } from "./layout.ts";
import { damagedImage, decode, extrude } from "./pixels.ts";
import { readPicture, type Source } from "./sources.ts";

const TERRAIN_NAMES = ["lower", "upper", "transition"];

export interface TileSheet {
  /** With its tiles in the sheet's order, the size of the sheet's cells, and a name for each terrain in use. */
  tileset: Tileset;
  image: string;
  bitmap: Bitmap;
  boxes: Box[];
  columns: number;
  margin: number;
  spacing: number;
  sizeWarning: string | false;
}

/** The red, green and blue that an editor marks a terrain with. */
export function terrainColour(index: number): number[] {
  return [[51, 102, 204], [51, 204, 102], [204, 153, 51]][index] ?? [204, 51, 153];
}

/** The size of a map's cell. An isometric tile's image is taller than its diamond. */
export function gridSize({ grid, tileSize }: Tileset): Size {
  return grid === "isometric" ? { width: tileSize.width, height: tileSize.width >> 1 } : tileSize;
}

/** 8·NW + 4·NE + 2·SW + SE for a tile of two terrains, or the sum of its edges. */
export function maskOf({ corners, edges }: Tile): number | undefined {
  if (!corners) return edges;
  const bits = CORNERS.map((corner) => corners[corner]).join("");
  return /^[01]+$/.test(bits) ? parseInt(bits, 2) : undefined;
}

/** The first tile of each mask leads, so a set that is drawn again keeps its numbers and old maps still fit. */
function inMaskOrder(tiles: Tile[]): Tile[] {
  const leaders = Array.from({ length: 16 }, (_, mask) => tiles.find((tile) => maskOf(tile) === mask));
  return [...new Set([...leaders.filter((tile) => tile !== undefined), ...tiles])];
}

function terrainsOf(tileset: Tileset): string[] {
  if (!joinsBy(tileset)) return tileset.terrains;
  const count = 1 +
    Math.max(1, ...tileset.tiles.flatMap(({ corners = {} }) => Object.values<number>(corners)));
  return Array.from({ length: count }, (_, n) => tileset.terrains[n] || (TERRAIN_NAMES[n] ?? `terrain ${n}`));
}

async function readTiles({ asset, read }: Source, tiles: Tile[]): Promise<Bitmap[]> {
  const used = asset.files.filter(({ path }) => tiles.some(({ file }) => file === path));
  const images = new Map(
    await Promise.all(used.map(async (file) => {
      const picture = await readPicture(read, file);
      return [file.path, await decode(picture.bytes, picture, file.path)] as const;
    })),
  );
  return tiles.map(({ file, cell }) => {
    const image = images.get(file);
    if (!image) throw damagedImage(file);
    if (!cell) return image;
    if (cell.x + cell.width > image.width || cell.y + cell.height > image.height) throw damagedImage(file);
    return crop(image, cell);
  });
}

export async function drawTiles(source: Source, image: string, padding: number): Promise<TileSheet> {
  const stored = tilesetDetails.parse(source.asset.details);
  const tiles = inMaskOrder(stored.tiles);
  const pictures = await readTiles(source, tiles);
  const cell = largestOf(pictures);
  const columns = Math.ceil(Math.sqrt(tiles.length));
  const margin = Math.ceil(padding / 2);
  const spacing = 2 * margin;
  const layout = grid(tiles.length, columns, cell, spacing, margin);
  const sizeWarning = checkSize(layout, "Use less padding.");
  const bitmap = blank(layout.sheet);
  for (const [index, box] of layout.boxes.entries()) {
    const picture = pictures[index] ?? blank(cell);
    // The parts of a building differ in size. They all stand on the bottom of their cells.
    paste(bitmap, picture, {
      x: box.x + (cell.width - picture.width >> 1),
      y: box.y + cell.height - picture.height,
    });
    extrude(bitmap, box, margin);
  }
  const tileset = { ...stored, tiles, tileSize: cell, terrains: terrainsOf(stored) };
  return { tileset, image, bitmap, boxes: layout.boxes, columns, margin, spacing, sizeWarning };
}
