/** A tileset for the Tiled map editor (`.tsx`), with the Wang set that its terrain brush paints with. */
import { Buffer } from "node:buffer";
import { xmlAttribute } from "../../common/xml.ts";
import { EDGES, joinsBy, LOWER, type Tile, UPPER } from "../library/tileset.ts";
import { gridSize, terrainColour, type TileSheet } from "./tile_sheet.ts";

function element(
  name: string,
  attributes: Record<string, string | number>,
  children: string[] = [],
): string[] {
  const start = [
    name,
    ...Object.entries(attributes).map(([key, value]) => `${key}="${xmlAttribute(String(value))}"`),
  ]
    .join(" ");
  if (children.length === 0) return [`<${start}/>`];
  return [`<${start}>`, ...children.map((line) => ` ${line}`), `</${name}>`];
}

/** Eight colours clockwise from the top edge. They count from 1, and 0 is none. */
function wangId({ corners, edges }: Tile, join: "corners" | "edges"): number[] | undefined {
  if (join === "corners") {
    return corners && [corners.NE, corners.SE, corners.SW, corners.NW].flatMap((terrain) => [0, terrain + 1]);
  }
  if (edges === undefined) return undefined;
  return Object.values(EDGES).flatMap((bit) => [(edges & bit ? UPPER : LOWER) + 1, 0]);
}

function wangSets({ tileset }: TileSheet, name: string): string[] {
  const join = joinsBy(tileset);
  if (!join) return [];
  const colours = tileset.terrains.flatMap((terrain, index) => {
    const color = `#${Buffer.from(terrainColour(index)).toString("hex")}`;
    return element("wangcolor", { name: terrain, color, tile: -1, probability: 1 });
  });
  const tiles = tileset.tiles.flatMap((tile, tileid) => {
    const wangid = wangId(tile, join)?.join();
    return wangid ? element("wangtile", { tileid, wangid }) : [];
  });
  const type = join === "corners" ? "corner" : "edge";
  return element("wangsets", {}, element("wangset", { name, type, tile: -1 }, [...colours, ...tiles]));
}

export function tiledTileset(sheet: TileSheet, name: string): string {
  const { tileset, image, bitmap, columns, margin, spacing } = sheet;
  const { width: tilewidth, height: tileheight } = tileset.tileSize;
  const attributes = {
    version: "1.8",
    name,
    tilewidth,
    tileheight,
    spacing,
    margin,
    tilecount: tileset.tiles.length,
    columns,
  };
  const lines = element("tileset", attributes, [
    ...tileset.grid === "isometric"
      ? element("grid", { orientation: "isometric", ...gridSize(tileset) })
      : [],
    ...element("image", { source: image, width: bitmap.width, height: bitmap.height }),
    ...wangSets(sheet, name),
  ]);
  return [`<?xml version="1.0" encoding="UTF-8"?>`, ...lines, ""].join("\n");
}
