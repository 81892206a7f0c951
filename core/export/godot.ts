/** Godot 4 resources, as text. A sheet's path is relative, so the folder may go anywhere in a project. */
import type { Box } from "../../common/geometry.ts";
import { CORNERS, EDGES, joinsBy, LOWER, type Tile, UPPER } from "../library/tileset.ts";
import type { PlacedClip, Sheet } from "./sheet.ts";
import { gridSize, terrainColour, type TileSheet } from "./tile_sheet.ts";

/** Godot's text format escapes a string as JSON does. */
const quoted = JSON.stringify;

const TERRAIN_MODES = { corners: 1, edges: 2 };
/** Godot's names for NW, NE, SW and SE, and for N, E, S and W. */
const NEIGHBOURS = {
  square: {
    corners: ["top_left_corner", "top_right_corner", "bottom_left_corner", "bottom_right_corner"],
    edges: ["top_side", "right_side", "bottom_side", "left_side"],
  },
  isometric: {
    corners: ["top_corner", "right_corner", "left_corner", "bottom_corner"],
    edges: ["top_right_side", "bottom_right_side", "bottom_left_side", "top_left_side"],
  },
};
/** Diamonds, with x running down to the right and y down to the left. */
const ISOMETRIC = ["tile_shape = 1", "tile_layout = 5"];

function resource(type: string, image: string, parts: string[][], properties: string[]): string {
  const sections = [
    [`[gd_resource type="${type}" load_steps=${parts.length + 2} format=3]`],
    [`[ext_resource type="Texture2D" path=${quoted(image)} id="sheet"]`],
    ...parts,
    ["[resource]", ...properties],
  ];
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function region({ x, y, width, height }: Box): string[] {
  return [`atlas = ExtResource("sheet")`, `region = Rect2(${x}, ${y}, ${width}, ${height})`];
}

export function atlasTexture(box: Box, image: string): string {
  return resource("AtlasTexture", image, [], region(box));
}

function animation({ name, cells, first, fps, loop }: PlacedClip): string {
  const frames = cells.map((_, index) =>
    `{\n"duration": 1.0,\n"texture": SubResource("frame_${first + index}")\n}`
  );
  return [
    "{",
    `"frames": [${frames.join(", ")}],`,
    `"loop": ${loop},`,
    `"name": &${quoted(name)},`,
    `"speed": ${fps.toFixed(1)}`,
    "}",
  ].join("\n");
}

export function spriteFrames({ clips }: Sheet, image: string): string {
  const textures = clips.flatMap(({ cells }) => cells)
    .map((cell, index) => [`[sub_resource type="AtlasTexture" id="frame_${index}"]`, ...region(cell)]);
  return resource("SpriteFrames", image, textures, [`animations = [${clips.map(animation).join(", ")}]`]);
}

/** Godot also wants a terrain for the middle of a tile: the path, or the one that most corners have. */
function terrainsOf(
  { corners, edges }: Tile,
  join: "corners" | "edges",
): { middle: number; around: number[] } | undefined {
  if (join === "edges") {
    if (edges === undefined) return undefined;
    return {
      middle: edges ? UPPER : LOWER,
      around: Object.values(EDGES).map((bit) => edges & bit ? UPPER : LOWER),
    };
  }
  if (!corners) return undefined;
  const around = CORNERS.map((corner) => corners[corner]);
  const count = (terrain: number): number => around.filter((other) => other === terrain).length;
  const [middle = LOWER] = around.toSorted((a, b) => count(b) - count(a) || b - a);
  return { middle, around };
}

export function tileSet(sheet: TileSheet): string {
  const { tileset, image, columns, margin, spacing } = sheet;
  const { width, height } = tileset.tileSize;
  const join = joinsBy(tileset);
  const isIsometric = tileset.grid === "isometric";
  const tiles = tileset.tiles.flatMap((tile, index) => {
    const key = `${index % columns}:${Math.floor(index / columns)}/0`;
    const terrains = join && terrainsOf(tile, join);
    if (!join || !terrains) return `${key} = 0`;
    const neighbours = NEIGHBOURS[isIsometric ? "isometric" : "square"][join];
    return [
      `${key} = 0`,
      `${key}/terrain_set = 0`,
      `${key}/terrain = ${terrains.middle}`,
      ...terrains.around.map((terrain, n) => `${key}/terrains_peering_bit/${neighbours[n]} = ${terrain}`),
    ];
  });
  const source = [
    `[sub_resource type="TileSetAtlasSource" id="tiles"]`,
    `texture = ExtResource("sheet")`,
    `margins = Vector2i(${margin}, ${margin})`,
    `separation = Vector2i(${spacing}, ${spacing})`,
    `texture_region_size = Vector2i(${width}, ${height})`,
    ...tiles,
  ];
  const terrainSet = !join ? [] : [
    `terrain_set_0/mode = ${TERRAIN_MODES[join]}`,
    ...tileset.terrains.flatMap((name, index) => [
      `terrain_set_0/terrain_${index}/name = ${quoted(name)}`,
      `terrain_set_0/terrain_${index}/color = Color(${
        terrainColour(index).map((part) => (part / 255).toFixed(3)).join(", ")
      }, 1)`,
    ]),
  ];
  const cell = gridSize(tileset);
  return resource("TileSet", image, [source], [
    ...isIsometric ? ISOMETRIC : [],
    `tile_size = Vector2i(${cell.width}, ${cell.height})`,
    ...terrainSet,
    `sources/0 = SubResource("tiles")`,
  ]);
}
