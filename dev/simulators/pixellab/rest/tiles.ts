/** The routes that make Tiles Pro sets and single isometric tiles. */
import { Buffer } from "node:buffer";
import { z } from "zod";
import { inPalette } from "../art/edits.ts";
import type { Pixels } from "../art/pixels.ts";
import { encodePng } from "../art/png.ts";
import { isometric, shaped } from "../art/shapes.ts";
import { groundTile, pathTile, terrainOf, terrainsIn, wangTile } from "../art/terrain.ts";
import { numberedItems } from "../art/words.ts";
import { createArtwork, hostFile, lazy } from "../artworks.ts";
import { demand } from "../faults.ts";
import { imageSize, inlineImage, isSameSize } from "../images.ts";
import { proAssetPrice, step } from "../prices.ts";
import type { Visit, World } from "../world.ts";
import * as f from "./fields.ts";
import { jobReceipt } from "./replies.ts";
import { route } from "./route.ts";

const material = z.string().max(500).nullish();

const TilesPro = f.body({
  description: z.string(),
  tile_type: z.enum(["hex", "hex_pointy", "isometric", "oblique", "octagon", "square_topdown"]).default(
    "isometric",
  ),
  tile_size: f.int(16, 128).default(32),
  tile_height: f.int(16, 256).nullish(),
  tile_view: z.enum(["top-down", "high top-down", "low top-down", "side"]).default("low top-down"),
  tile_view_angle: f.number(0, 90).nullish(),
  tile_depth_ratio: f.number(0, 1).nullish(),
  tile_flat_top_px: f.int(2, 8).nullish(),
  outline_mode: z.enum(["outline", "segmentation"]).optional(),
  tile_feature: z.enum(["roads", "tileset", "building"]).nullish(),
  building_wall_tiles: f.int(1, 3).nullish(),
  building_layout: z.enum(["grid", "materials"]).nullish(),
  building_wall_description: material,
  building_floor_description: material,
  building_floor2_description: material,
  building_wall_angle: f.number(5, 90).nullish(),
  oblique_lean: f.number(0, 1).nullish(),
  roof_profile: z.enum(["gable", "round"]).nullish(),
  boundary_amplitude: f.number(0, 0.3).default(0),
  boundary_seed: z.int().min(0).optional(),
  elevation: f.int(0, 12).default(0),
  step_slope: f.number(0, 2).default(0),
  seed: f.seed,
  style_images: z.array(f.body({ base64: z.string(), width: z.int().min(1), height: z.int().min(1) }))
    .nullish(),
  style_options: f.styleOptions.nullish(),
  target_palette: f.palette,
});
type TilesPro = z.output<typeof TilesPro>;

const IsometricTile = f.body({
  description: z.string(),
  image_size: f.size(16, 64),
  text_guidance_scale: f.guidance.optional(),
  outline: f.outline.exclude(["single color black outline"]).nullish(),
  shading: f.shading.nullish(),
  detail: f.detail.nullish(),
  init_image: f.image.nullish(),
  init_image_strength: f.int(1, 999).optional(),
  isometric_tile_size: z.literal([16, 32]).nullish(),
  isometric_tile_shape: z.enum(["thick tile", "thin tile", "block"]).default("block"),
  color_image: f.image.nullish(),
  seed: z.int().nullish(),
});

const DEPTHS = { "top-down": 0, "high top-down": 0.15, "low top-down": 0.3, "side": 0.5 };
const BLOCK_DEPTHS = { "thin tile": 0.1, "thick tile": 0.25, "block": 0.5 };

/** Which sizes each kind of connectable set has in each shape. */
const SIZES: Record<string, Record<string, [min: number, max: number]>> = {
  roads: { square_topdown: [32, 32], isometric: [48, 96] },
  building: { square_topdown: [16, 96], isometric: [32, 96], oblique: [16, 96] },
  tileset: {
    square_topdown: [16, 96],
    isometric: [16, 96],
    oblique: [16, 96],
    hex: [16, 96],
    hex_pointy: [16, 96],
  },
};

interface TileSet {
  kind: string;
  rules?: { rule_type: string; arity: number; connectivity: string; terrains: string[] };
  /** A tile without a mask is only for stamping. */
  tiles: { mask?: number; texture(): Pixels }[];
}

const range = (count: number): number[] => [...Array(count).keys()];
const armsOf = (mask: number, arity: number): number[] =>
  range(arity).filter((bit) => mask >> bit & 1).map((bit) => bit / arity);
const isHex = ({ tile_type }: TilesPro): boolean => tile_type.startsWith("hex");

function checkStyleTiles({ switches }: World, { style_images }: TilesPro): void {
  for (const tile of style_images ?? []) {
    const isRaw = Buffer.from(tile.base64, "base64").length === tile.width * tile.height * 4;
    if (switches.styleTiles === "rgba") demand(isRaw, "could not decode image: expected RGBA data");
    else {demand(
        isSameSize(imageSize(tile.base64), tile),
        "a style tile does not have the size that it states",
      );}
  }
}

function checkTilesPro(request: TilesPro): void {
  const { tile_feature: feature, tile_type: type, tile_size: side } = request;
  f.checkPalette(request.target_palette);
  const isShaped = request.boundary_amplitude || request.elevation || request.step_slope;
  demand(
    !isShaped || feature === "tileset",
    "boundary_amplitude, elevation and step_slope need tile_feature 'tileset'",
  );
  demand(!(request.elevation && isHex(request)), "hex tiles have no elevation");
  demand(!request.roof_profile || feature === "building", "roof_profile is for building kits");
  demand(feature || type !== "oblique", "oblique needs tile_feature 'tileset' or 'building'");
  if (!feature) return;
  demand(!request.style_images?.length, "tile_feature cannot be combined with style_images");
  const sizes = SIZES[feature]?.[type];
  demand(sizes, `tile_feature '${feature}' does not support ${type}`);
  demand(
    side >= sizes[0] && side <= sizes[1],
    `${type} ${feature} needs a tile_size from ${sizes[0]} to ${sizes[1]}`,
  );
}

function plainTiles(description: string, side: number): TileSet {
  const numbered = numberedItems(description).slice(0, 16);
  const items = numbered.length ? numbered : range(step(side, [[64, 16]], 4)).map(() => description);
  return {
    kind: "tiles",
    tiles: items.map((item, seed) => ({ texture: () => groundTile(terrainOf(item), side, seed) })),
  };
}

function tileSetOf(request: TilesPro, side: number): TileSet {
  const { description, tile_feature: feature } = request;
  if (!feature) return plainTiles(description, side);
  const [first = terrainOf(description), second = terrainOf("grass")] = terrainsIn(description);
  const rules = { rule_type: "edge", arity: 4, connectivity: "same", terrains: ["feature", "background"] };
  if (feature === "tileset" && isHex(request)) {
    const tiles = range(32).map((mask) => ({
      mask,
      texture: () => pathTile(second, first, side, armsOf(mask, 6), 0.25),
    }));
    return { kind: "coastline", rules: { ...rules, arity: 6, connectivity: "other" }, tiles };
  }
  if (feature === "tileset") {
    const cornersOf = (mask: number) => [3, 2, 1, 0].map((bit) => mask >> bit & 1 ? first : second);
    const tiles = range(16).map((mask) => ({
      mask,
      texture: () => wangTile(cornersOf(mask), side, { width: 0 }),
    }));
    return { kind: "tileset", rules: { ...rules, rule_type: "corner" }, tiles };
  }
  const { building_wall_description: wall, building_floor_description: floor } = request;
  const [line, ground] = [wall ? terrainOf(wall) : first, floor ? terrainOf(floor) : second];
  const tiles = [
    ...[ground, line].map((terrain) => ({ texture: () => groundTile(terrain, side) })),
    ...range(16).map((mask) => ({ mask, texture: () => pathTile(line, ground, side, armsOf(mask, 4)) })),
  ];
  return feature === "roads"
    ? { kind: "paths", rules, tiles }
    : { kind: "building", rules: { ...rules, rule_type: "outline" }, tiles };
}

function createTilesPro(visit: Visit, request: TilesPro): object {
  const { world } = visit;
  checkTilesPro(request);
  checkStyleTiles(world, request);
  const { description, tile_type, tile_view, tile_size } = request;
  const size = request.style_images?.[0] ?? { width: tile_size, height: request.tile_height ?? tile_size };
  const depth = Math.round(Math.min(0.5, request.tile_depth_ratio ?? DEPTHS[tile_view]) * size.width);
  const { kind, rules, tiles } = tileSetOf(request, size.width);
  const layout = request.building_layout ?? (tile_type === "isometric" ? "grid" : "materials");
  const price = kind === "building" && layout === "materials" ? 10 : proAssetPrice(world, size);
  const row = { name: null, description, tile_type, tile_size, n_tiles: tiles.length, tile_view };
  const artwork = createArtwork(visit, "tiles-pro", { description, price }, row);

  const urls = tiles.map(({ texture }, index) => {
    const png = () =>
      encodePng(inPalette(shaped(texture(), tile_type, size, depth), request.target_palette?.colors));
    return [`tile_${index}`, hostFile(visit, artwork.job, `tile_${index}.png`, png)];
  });
  const masks = () =>
    tiles.flatMap(({ mask }, index) =>
      mask === undefined ? [] : [[`tile_${index}`, world.switches.tileMasks === "number" ? mask : { mask }]]
    );
  artwork.detail = () => ({
    // Sorted as text, so `tile_10` comes before `tile_2`.
    storage_urls: Object.fromEntries(urls.toSorted()),
    kind,
    tile_rules: rules ? { ...rules, tiles: Object.fromEntries(masks()) } : null,
  });
  return { ...jobReceipt(artwork.job), tile_id: artwork.id };
}

function createIsometricTile(visit: Visit, request: z.output<typeof IsometricTile>): object {
  const { description, image_size: size, isometric_tile_shape: tile_shape } = request;
  f.sizeOfImage(request.init_image);
  f.sizeOfImage(request.color_image, Infinity);
  const row = { name: null, description, size: size.width, tile_shape };
  const artwork = createArtwork(visit, "isometric", { description, price: 1 }, row);
  const depth = Math.round(BLOCK_DEPTHS[tile_shape] * size.width);
  artwork.detail = lazy(() => ({
    image: inlineImage(isometric(groundTile(terrainOf(description), size.width), size, depth)),
  }));
  return { ...jobReceipt(artwork.job), tile_id: artwork.id };
}

export const tileRoutes = [
  route("POST /create-tiles-pro 202", "create_tiles_pro", TilesPro, createTilesPro),
  route("POST /create-isometric-tile 202", "create_isometric_tile", IsometricTile, createIsometricTile),
];
