import { strToU8 } from "fflate";
import { joinsBy } from "../../library/tileset.ts";
import { encodePng } from "../../library/bitmaps.ts";
import { tileSet } from "../godot.ts";
import { withWarnings } from "../options.ts";
import type { Exporter } from "../sources.ts";
import { drawTiles, maskOf, type TileSheet } from "../tile_sheet.ts";
import { tiledTileset } from "../tiled.ts";

function tilesJson({ tileset, image, boxes, columns, margin, spacing }: TileSheet): string {
  const masks = tileset.tiles.map(maskOf);
  return JSON.stringify({
    image,
    type: tileset.type,
    grid: tileset.grid,
    tile_size: tileset.tileSize,
    columns,
    margin,
    spacing,
    terrains: tileset.terrains,
    by_mask: joinsBy(tileset) && Array.from({ length: 16 }, (_, mask) => masks.indexOf(mask)),
    tiles: tileset.tiles.map(({ name, corners, edges, pattern }, id) => (
      { id, x: boxes[id]?.x, y: boxes[id]?.y, name, corners, edges, pattern }
    )),
  });
}

function countTwins({ tileset }: TileSheet): number {
  const walls = tileset.tiles.flatMap(({ corners, pattern }) =>
    corners && pattern ? JSON.stringify(corners) : []
  );
  return walls.length - new Set(walls).size;
}

export const exportTileset: Exporter = async (source, name, { padding }) => {
  const paths = { sheet: `${name}.png`, atlas: `${name}.json`, tiled: `${name}.tsx`, godot: `${name}.tres` };
  const sheet = await drawTiles(source, paths.sheet, padding);
  const { bitmap: { width, height }, tileset, margin, spacing } = sheet;
  const files = new Map([
    [paths.sheet, await encodePng(sheet.bitmap)],
    [paths.atlas, strToU8(tilesJson(sheet))],
    [paths.tiled, strToU8(tiledTileset(sheet, name))],
    [paths.godot, strToU8(tileSet(sheet))],
  ]);
  const report = {
    files: paths,
    sheet_size: { width, height },
    frame_size: tileset.tileSize,
    margin,
    spacing,
  };
  const twins = countTwins(sheet);
  return withWarnings({ name, files, report }, [
    sheet.sizeWarning,
    twins > 0 &&
    `${twins} tiles have the same corners as another, so the brushes of Tiled and Godot may pick the wrong one. ` +
      `Their patterns in ${paths.atlas} tell them apart.`,
    ["hex", "oblique"].includes(tileset.grid) &&
    `The Tiled and Godot files have plain square cells: set up the ${tileset.grid} grid and its terrains there.`,
  ]);
};
