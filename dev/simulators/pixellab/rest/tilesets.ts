/** The routes that make Wang tilesets, top-down and for sidescrollers. */
import { z } from "zod";
import { inPalette } from "../art/edits.ts";
import { blank, paste, type Pixels } from "../art/pixels.ts";
import { terrainOf, wangTile } from "../art/terrain.ts";
import { createArtwork, lazy } from "../artworks.ts";
import { demand } from "../faults.ts";
import { inlineImage, jobImage, square } from "../images.ts";
import type { Artwork, Maybe } from "../model.ts";
import { Picture } from "../pictures.ts";
import type { Visit, World } from "../world.ts";
import * as f from "./fields.ts";
import { jobReceipt } from "./replies.ts";
import { route } from "./route.ts";

const tileSize = (sides: number[]) =>
  f.body({ width: z.literal(sides).default(16), height: z.literal(sides).default(16) }).default(square(16));

const Common = f.body({
  lower_description: z.string().min(1),
  transition_description: z.string().default(""),
  lower_base_tile_id: z.string().nullish(),
  mode: z.enum(["standard", "pro"]).default("standard"),
  enhance: f.flag(true),
  text_guidance_scale: f.guidance.optional(),
  outline: f.outline.nullish(),
  shading: f.shading.nullish(),
  detail: f.detail.nullish(),
  tile_strength: f.number(0.1, 2).optional(),
  tileset_adherence_freedom: f.number(0, 900).optional(),
  tileset_adherence: f.number(0, 500).optional(),
  lower_reference_image: f.image.nullish(),
  transition_reference_image: f.image.nullish(),
  color_image: f.image.nullish(),
  seed: f.seed,
});

const TopDown = Common.extend({
  upper_description: z.string().min(1),
  upper_base_tile_id: z.string().nullish(),
  upper_reference_image: f.image.nullish(),
  tile_size: tileSize([16, 32, 64]),
  transition_size: f.number(0, 1).default(0),
  view: z.enum(["low top-down", "high top-down"]).optional(),
  shape_style: z.enum(["square", "round"]).nullish(),
  spread_x: f.number(0, 1).optional(),
  slope_size: f.number(0, 1).optional(),
  raggedness: f.number(0, 1).default(0),
  roundness: f.number(0, 2).nullish(),
  boundary_amplitude: f.number(0, 0.3).default(0),
  boundary_seed: z.int().min(0).optional(),
  step_slope: f.number(0, 2).default(0),
  connect_diagonals: f.flag(false),
  target_palette: f.palette,
});
type TopDown = z.output<typeof TopDown>;

const Sidescroller = Common.extend({
  tile_size: tileSize([16, 32]),
  transition_size: z.literal([0, 0.25, 0.5]).default(0),
  platform_thickness: f.number(0, 1).nullish(),
});
type Sidescroller = z.output<typeof Sidescroller>;

/** A corner's terrain is its index here, which is also its value in a pattern. */
const LEVELS = ["lower", "upper", "transition"];
const ANY = 255;

interface Layout {
  id: string;
  /** North-west, north-east, south-west, south-east. */
  corners: number[];
  /** The middle of `pattern_4x4`, and what lies north of it. */
  pattern: number[];
  north: number;
}

const cornersOf = (tile: number): number[] => [3, 2, 1, 0].map((bit) => tile >> bit & 1);

/** In the service's order. As there, the patterns do not agree with the corners. */
const FLAT: Layout[] = [13, 10, 4, 12, 6, 8, 0, 1, 11, 3, 2, 5, 15, 14, 9, 7]
  .map((tile) => ({
    id: String(tile),
    corners: cornersOf(tile),
    pattern: cornersOf(tile * 7 + 3),
    north: ANY,
  }));

/**
 * With a cliff below the upper terrain: 21 sets of corners, and four twins that only the pattern tells apart.
 * Which 21 the service has is not known.
 */
const CLIFFS: Layout[] = [
  ..."0000 0001 0010 0011 0101 1010 0111 1011 1111 1122 1112 1121 1020 0102 2200 2000 0200 2101 1210 2102 1220"
    .split(" ").map((digits) => ({ digits, north: ANY })),
  ..."1112 1121 2101 1210".split(" ").map((digits) => ({ digits, north: 2 })),
].map(({ digits, north }, index) => {
  const corners = [...digits].map(Number);
  return { id: String(index), corners, pattern: corners, north };
});

interface Plan {
  layouts: Layout[];
  terrainIds: Record<string, string>;
  prompts: Record<string, string>;
  terrainTypes: string[];
  transitionSize: number;
  view: string;
  side: number;
  draw(corners: number[]): Pixels;
}

function describeTile({ id, corners, pattern, north }: Layout, picture: Picture, index: number): object {
  const [NW, NE, SW, SE] = corners.map((level) => LEVELS[level]);
  return {
    id,
    name: `wang_${id}`,
    image: inlineImage(picture.pixels),
    corners: { NW, NE, SW, SE },
    pattern_4x4: {
      row_0: [ANY, north, north, ANY],
      row_1: [ANY, ...pattern.slice(0, 2), ANY],
      row_2: [ANY, ...pattern.slice(2), ANY],
      row_3: [ANY, ANY, ANY, ANY],
    },
    // A place in the image that the tiles were cut from, which says nothing about a sheet.
    original_position: { row: 1 + index * 5 % 6, col: 1 + index % 7 },
    description: null,
    connections: null,
  };
}

function fill(world: World, artwork: Artwork, plan: Plan): object {
  const { layouts, side, terrainTypes } = plan;
  const tiles = lazy(() =>
    layouts.map((layout) => ({ layout, picture: new Picture(plan.draw(layout.corners)) }))
  );
  artwork.detail = () => ({
    tileset: {
      total_tiles: layouts.length,
      tile_size: square(side),
      terrain_types: terrainTypes,
      tiles: tiles().map(({ layout, picture }, index) => describeTile(layout, picture, index)),
    },
    metadata: {
      edge_types: terrainTypes,
      terrain_prompts: plan.prompts,
      terrain_ids: world.switches.givesTerrainIds ? plan.terrainIds : null,
      transition_size: plan.transitionSize,
      view: plan.view,
      generation_parameters: { tile_strength: 1, tileset_adherence: 100, text_guidance_scale: 8 },
      created_at: world.timestamp(artwork.job.createdAt),
    },
  });
  artwork.job.result = () => {
    const sheet = blank(4 * side, Math.ceil(layouts.length / 4) * side);
    tiles().forEach(({ picture }, index) =>
      paste(sheet, picture.pixels, index % 4 * side, (index >> 2) * side)
    );
    const image = jobImage(world, new Picture(sheet));
    return { tileset_id: artwork.id, image, quantized_image: image };
  };
  return { ...jobReceipt(artwork.job), tileset_id: artwork.id };
}

/** A base tile makes the terrain look as it did in an earlier set, whatever its description is now. */
function terrainFor({ world, account, call }: Visit, description: string, baseId: Maybe<string>) {
  const id = baseId ?? crypto.randomUUID();
  if (!baseId) world.terrains.set(id, { account, description });
  const base = world.terrains.get(id);
  if (base && base.account !== account) world.wrongKeyCalls.push(call);
  demand(base?.account === account, `Base tile ${id} not found`, 404);
  return { id, terrain: terrainOf(base.description) };
}

function checkCommon({ account }: Visit, request: TopDown | Sidescroller): void {
  const { tile_size: size, lower_reference_image, transition_reference_image, color_image } = request;
  demand(size.width === size.height, "tiles must be square");
  for (const image of [lower_reference_image, transition_reference_image, color_image]) {
    f.sizeOfImage(image, Infinity);
  }
  demand(request.mode === "standard" || account.status !== "trial", "pro tilesets need a subscription", 403);
}

function checkTopDown(request: TopDown): void {
  const { transition_size: transition, tile_size: { width } } = request;
  f.sizeOfImage(request.upper_reference_image, Infinity);
  f.checkPalette(request.target_palette, request.mode === "pro");
  if (request.mode === "pro") {
    demand(!request.shape_style, "shape_style cannot be used with mode='pro'");
    demand([0, 0.25, 0.5, 1].includes(transition), "transition_size must be 0, 0.25, 0.5 or 1 in pro mode");
    demand(!request.step_slope || transition === 0.25, "step_slope needs transition_size 0.25");
    return;
  }
  const proOnly = {
    "64 px": width === 64,
    "view": request.view === "low top-down",
    "raggedness": request.raggedness,
    "roundness above 1": (request.roundness ?? 0) > 1,
    "step_slope": request.step_slope,
    "connect_diagonals": request.connect_diagonals,
  };
  for (const [what, isAsked] of Object.entries(proOnly)) demand(!isAsked, `${what} needs mode='pro'`);
  demand(transition <= 0.5 || width === 16, "transition_size above 0.5 needs 16 px tiles");
  demand(
    transition <= 0.5 || !request.boundary_amplitude,
    "boundary_amplitude needs transition_size up to 0.5",
  );
}

function createTopDown(visit: Visit, request: TopDown): object {
  checkTopDown(request);
  checkCommon(visit, request);
  const { lower_description, upper_description, transition_description, tile_size, transition_size } =
    request;
  const isPro = request.mode === "pro";
  const lower = terrainFor(visit, lower_description, request.lower_base_tile_id);
  const upper = terrainFor(visit, upper_description, request.upper_base_tile_id);
  const transition = terrainOf(transition_description || "cliff");
  const hasCliffs = isPro ? transition_size >= 0.5 : transition_size > 0.5;
  const border = {
    terrain: transition_description && !hasCliffs ? transition : undefined,
    width: transition_size * 1.6,
  };
  const terrains = [lower.terrain, upper.terrain, transition];
  const view = request.view ?? "high top-down";
  const side = tile_size.width;
  const work = {
    description: `${lower_description} to ${upper_description}`,
    price: isPro ? (side === 64 ? 25 : 15) : 1,
  };
  const row = { name: null, lower_description, upper_description, tile_size, view };
  return fill(visit.world, createArtwork(visit, "topdown", work, row), {
    layouts: hasCliffs ? CLIFFS : FLAT,
    terrainIds: { lower: lower.id, upper: upper.id },
    prompts: { lower: lower_description, upper: upper_description },
    terrainTypes: LEVELS.slice(0, hasCliffs ? 3 : 2),
    transitionSize: transition_size,
    view,
    side,
    draw: (corners) =>
      inPalette(
        wangTile(corners.map((level) => terrains[level]), side, border),
        request.target_palette?.colors,
      ),
  });
}

function createSidescroller(visit: Visit, request: Sidescroller): object {
  const { lower_description, transition_description, tile_size, transition_size } = request;
  const isPro = request.mode === "pro";
  demand(
    isPro || !(request.lower_base_tile_id || request.lower_reference_image),
    "a base tile or lower reference needs mode='pro'",
  );
  demand(!isPro || !request.transition_reference_image, "transition_reference_image needs mode='standard'");
  demand(
    !transition_size || transition_description || request.transition_reference_image,
    "transition_size above 0 needs transition_description",
  );
  checkCommon(visit, request);
  const ground = terrainFor(visit, lower_description, request.lower_base_tile_id);
  const border = { terrain: terrainOf(transition_description), width: transition_size * 2.4, isOnTop: true };
  const side = tile_size.width;
  const work = { description: lower_description, price: isPro ? 15 : 1 };
  const row = { name: null, lower_description, transition_description, tile_size };
  return fill(visit.world, createArtwork(visit, "sidescroller", work, row), {
    layouts: FLAT,
    terrainIds: { lower: ground.id },
    prompts: { lower: lower_description, transition: transition_description },
    // The service's own slips: these are not the corners' names, and the size is always 0.
    terrainTypes: ["central", "background"],
    transitionSize: 0,
    view: "side",
    side,
    draw: (corners) =>
      wangTile(corners.map((level) => level === 0 ? ground.terrain : undefined), side, border),
  });
}

export const tilesetRoutes = [
  route("POST /create-tileset 202", "create_topdown_tileset", TopDown, createTopDown),
  route("POST /tilesets 202", "create_topdown_tileset", TopDown, createTopDown),
  route(
    "POST /create-tileset-sidescroller 202",
    "create_sidescroller_tileset",
    Sidescroller,
    createSidescroller,
  ),
  route("POST /tilesets-sidescroller 202", "create_sidescroller_tileset", Sidescroller, createSidescroller),
];
