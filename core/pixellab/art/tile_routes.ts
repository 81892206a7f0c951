/** Which route makes each type of tileset, and what it is told. */
import { z } from "zod";
import { briefly } from "../../../common/listing.ts";
import { TILE_ROUTES } from "../../../clients/pixellab/art_requests.ts";
import { type Price, PRICES } from "../../../clients/pixellab/prices.ts";
import { TILESET_TYPES } from "../../library/tileset.ts";
import { dropUnused, refuseIf } from "../operations/arguments.ts";
import { palette, pixels, required, words } from "./arguments.ts";

const grid = z.enum(["square", "isometric", "hex"]);

export const tilesetArguments = z.object({
  type: z.enum(TILESET_TYPES).default("topdown"),
  lower: briefly(words(200).describe("Base terrain, platform, or floor."), "Base terrain or floor."),
  upper: words(200).describe("Terrain on it, path, or wall."),
  transition: briefly(
    words(200).describe("Edge between them, or a platform's top."),
    "Edge, or a platform's top.",
  ),
  description: words(1500).describe("The style. For tiles: 1). grass 2). lava"),
  tile_size: pixels(16, 128),
  grid: grid.optional().describe("For tiles, paths, building."),
  connects_to: briefly(
    words(100).describe("Id of a tileset that shares a terrain."),
    "Tileset id sharing a terrain.",
  ),
  palette,
  name: words(200),
});

export const tileSettings = z.object({
  route: z.enum(TILE_ROUTES),
  side: z.number(),
  isPro: z.boolean().optional(),
  lower: z.string().optional(),
  upper: z.string().optional(),
  transition: z.string().optional(),
  description: z.string().optional(),
  grid,
  feature: z.enum(["roads", "tileset", "building"]).optional(),
  palette: z.array(z.string()).optional(),
  /** For the lower and the upper terrain: which terrain of the source it is to match. */
  matches: z.array(z.number().nullable()).optional(),
});

export type TilesetArguments = z.output<typeof tilesetArguments>;
export type TileSettings = z.output<typeof tileSettings>;

interface TileChoice {
  settings: TileSettings;
  price: Price;
  terrains: string[];
  notes: string[];
}

function phrase(...parts: (string | undefined)[]): string | undefined {
  return parts.filter(Boolean).join(", ") || undefined;
}

function checkSide(what: string, side: number, min: number, max: number): void {
  const range = min === max ? min : `${min} to ${max}`;
  refuseIf(side < min || side > max, `tile_size must be ${range} for ${what}.`);
}

function wangSet(args: TilesetArguments): TileChoice {
  const { type, tile_size: side = 16, description } = args;
  const isTopDown = type === "topdown";
  const sides = isTopDown ? [16, 32, 64] : [16, 32];
  refuseIf(!sides.includes(side), `tile_size must be one of ${sides.join(", ")} for ${type}.`);
  const notes = dropUnused(args, isTopDown ? ["grid"] : ["grid", "upper"], type);
  const lower = required(args.lower, `Give lower, such as "${isTopDown ? "water" : "stone brick"}".`);
  const upper = isTopDown ? required(args.upper, 'Give upper, the terrain on lower, such as "sand".') : "air";
  const isPro = isTopDown ? side === 64 : args.connects_to !== undefined;
  if (isPro) notes.push(`${isTopDown ? "64 px tiles need" : "connects_to needs"} PixelLab's pro mode.`);
  const settings = {
    route: isTopDown ? "create-tileset" : "create-tileset-sidescroller",
    ...{ side, isPro, transition: args.transition },
    lower: phrase(lower, description),
    upper: isTopDown ? phrase(upper, description) : undefined,
    grid: "square",
  } as const;
  return { settings, price: isPro ? PRICES.proTileset(side) : PRICES.plain, terrains: [lower, upper], notes };
}

function isometricSet(args: TilesetArguments): TileChoice {
  const { lower, upper, tile_size: side = 32 } = args;
  const notes = dropUnused(args, ["grid", "transition"], "isometric");
  if (lower && upper) {
    checkSide("an isometric set", side, 16, 96);
    const description = phrase(`${upper} to ${lower}`, args.description);
    const settings = {
      route: "create-tiles-pro",
      side,
      description,
      grid: "isometric",
      feature: "tileset",
    } as const;
    return { settings, price: PRICES.pro, terrains: [lower, upper], notes };
  }
  const description = required(
    phrase(lower, upper, args.description),
    "Give description for one isometric tile, or lower and upper for a set that joins them.",
  );
  const route = side <= 64 ? "create-isometric-tile" : "create-tiles-pro";
  const price = side <= 64 ? PRICES.plain : PRICES.pro;
  return { settings: { route, side, description, grid: "isometric" }, price, terrains: [], notes };
}

function proSet(args: TilesetArguments): TileChoice {
  const { type, lower, upper, grid = "square" } = args;
  const notes = dropUnused(args, ["transition"], type);
  refuseIf(grid === "hex" && type !== "tiles", `grid must be square or isometric for ${type}.`);
  const side = args.tile_size ?? (type === "paths" && grid === "isometric" ? 48 : 32);
  const common = { route: "create-tiles-pro", side, grid } as const;
  const choice = (parts: (string | undefined)[], more: Partial<TileSettings> = {}): TileChoice => {
    const description = required(phrase(...parts, args.description), `Give description for ${type}.`);
    const terrains = type === "paths" ? [lower ?? "ground", upper ?? "path"] : [];
    return { settings: { ...common, description, ...more }, price: PRICES.pro, terrains, notes };
  };
  if (type === "tiles") return choice([lower, upper]);
  if (type === "paths") {
    checkSide(`${grid} paths`, side, grid === "square" ? 32 : 48, grid === "square" ? 32 : 96);
    return choice([upper && `${upper} path`, lower && `on ${lower}`], { feature: "roads" });
  }
  checkSide(`a ${grid} building`, side, grid === "square" ? 16 : 32, 96);
  return choice([upper && `${upper} walls`, lower && `${lower} floor`], {
    feature: "building",
    lower,
    upper,
  });
}

export function chooseTileRoute(args: TilesetArguments): TileChoice {
  if (args.type === "topdown" || args.type === "sidescroller") return wangSet(args);
  return args.type === "isometric" ? isometricSet(args) : proSet(args);
}
