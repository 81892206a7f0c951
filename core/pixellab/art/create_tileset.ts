import { z } from "zod";
import { type TerrainBase, tilesRequest } from "../../../clients/pixellab/art_requests.ts";
import { Failure } from "../../../common/errors.ts";
import { readImageHeader } from "../../../common/image_header.ts";
import type { App } from "../../app.ts";
import type { Planning, Yield } from "../../jobs/operation.ts";
import type { Asset } from "../../library/asset.ts";
import { readFile } from "../../library/files.ts";
import { checkUsable } from "../../library/parts.ts";
import { fold } from "../../library/search_terms.ts";
import { joinsBy, LOWER, tilesetDetails, UPPER } from "../../library/tileset.ts";
import { refuseIf } from "../operations/arguments.ts";
import { pixelLabArt } from "../upstream.ts";
import { oneAsset } from "./arguments.ts";
import { stillFile, yieldOf } from "./files.ts";
import { defineArt, type Drawn } from "./operation.ts";
import {
  chooseTileRoute,
  type TilesetArguments,
  tilesetArguments,
  type TileSettings,
  tileSettings,
} from "./tile_routes.ts";

/** What a later set needs to connect to this one. */
const chainDetails = tilesetDetails.extend({
  terrainIds: z.array(z.string().nullable()).optional(),
  palette: z.array(z.string()).optional(),
});

interface Connection {
  source: Asset;
  args: TilesetArguments;
  matches: (number | null)[];
  note: string;
}

/** Finds the terrain that two sets share: the one with the same name, or else the earlier set's top one. */
async function connect(given: TilesetArguments, id: string, planning: Planning): Promise<Connection> {
  const { type } = given;
  refuseIf(
    type !== "topdown" && type !== "sidescroller",
    "connects_to is for topdown and sidescroller tilesets. Leave it out, and give both sets one palette.",
  );
  const source = await planning.asset(id, "tileset");
  checkUsable("connects_to", source);
  const earlier = chainDetails.parse(source.details);
  refuseIf(earlier.type !== type, `connects_to names a ${earlier.type} tileset. Name a ${type} one.`);
  const side = earlier.tileSize.width;
  refuseIf(
    (given.tile_size ?? side) !== side,
    `connects_to names a set of ${side} px tiles. Give that tile_size, or leave it out.`,
  );
  const names = earlier.terrains.slice(0, type === "topdown" ? 2 : 1);
  const matches = [given.lower, type === "topdown" ? given.upper : undefined].map((name) => {
    const at = names.findIndex((earlierName) => name && fold(earlierName) === fold(name));
    return at < 0 ? null : at;
  });
  const top = type === "topdown" ? UPPER : LOWER;
  if (!matches.some((match) => match !== null)) matches[LOWER] = top;
  const lower = given.lower ?? names[matches[LOWER] ?? -1];
  const shared = matches.flatMap((match, at) =>
    match === null ? [] : `${at === LOWER ? "lower" : "upper"} matches its ${JSON.stringify(names[match])}`
  );
  const keepsPalette = !given.palette && earlier.palette;
  return {
    source,
    args: { ...given, lower, tile_size: side, palette: given.palette ?? earlier.palette },
    matches,
    note: `connects_to: ${shared.join(" and ")}${keepsPalette ? ", and its palette is kept" : ""}.`,
  };
}

/** PixelLab gives some sets no terrain ids, and then the tile that is all of that terrain stands in. */
async function baseOf(app: App, source: Asset, terrain: number): Promise<TerrainBase> {
  const { terrainIds, tiles } = chainDetails.parse(source.details);
  const id = source.upstream && terrainIds?.[terrain];
  if (id) return { id };
  const whole = tiles.find(({ corners }) => corners && Object.values(corners).every((at) => at === terrain));
  const file = source.files.find(({ path }) => path === whole?.file);
  if (file) return { picture: { bytes: await readFile(app, source, file), format: "png" } };
  throw new Failure(
    "resource_failed",
    `The tileset ${source.id} has no plain tile to match. Leave out connects_to.`,
  );
}

async function collect(settings: TileSettings, drawn: Drawn): Promise<Yield[] | undefined> {
  const { app, secret, upstreamId, item } = drawn;
  const set = upstreamId ? await pixelLabArt(app).tiles(secret, settings.route, upstreamId) : undefined;
  if (!set?.tiles.length) return undefined;
  const files = await Promise.all(
    set.tiles.map(({ image }, at) => stillFile(drawn, `tiles/${at}`, image, settings.palette)),
  );
  const sizes = await Promise.all(files.flatMap(({ bytes = [] }) => bytes.map(readImageHeader)));
  const tileSize = {
    width: Math.max(...sizes.map((size) => size?.width ?? settings.side)),
    height: Math.max(...sizes.map((size) => size?.height ?? settings.side)),
  };
  const tiles = set.tiles.map(({ image: _, ...placement }, at) => ({ file: `tiles/${at}`, ...placement }));
  const shouldJoin = settings.feature === "roads" || settings.feature === "tileset";
  const warning =
    shouldJoin && !joinsBy({ type: "tiles", grid: settings.grid, tileSize, terrains: [], tiles })
      ? "PixelLab gave no rules that could be read for how these tiles join, so place them by hand."
      : undefined;
  return [yieldOf(item.assetId, files, { tileSize, tiles, terrainIds: set.terrainIds, warning })];
}

export const createTileset = defineArt({
  name: "pixellab_tileset",
  args: tilesetArguments,
  settings: tileSettings,
  async design(given, _images, planning) {
    const connection = given.connects_to ? await connect(given, given.connects_to, planning) : undefined;
    const args = connection?.args ?? given;
    const { type, name, palette } = args;
    const { settings, price, terrains, notes } = chooseTileRoute(args);
    const tileSize = { width: settings.side, height: settings.side };
    const details = { type, grid: settings.grid, tileSize, terrains, tiles: [], palette };
    const description = settings.description ??
      [[args.lower, args.upper].filter(Boolean).join(" to "), args.description].filter(Boolean).join(", ");
    return {
      ...oneAsset(price, { kind: "tileset", name, description, ...tileSize, details }),
      route: settings.route,
      settings: { ...settings, palette, matches: connection?.matches },
      signature: `tiles ${settings.description ?? settings.lower}`,
      sources: connection && [connection.source.id],
      notes: connection ? [...notes, connection.note] : notes,
    };
  },
  async request(settings, { app, sources: [source] }) {
    const bases = (settings.matches ?? []).map((terrain) =>
      source && terrain !== null ? baseOf(app, source, terrain) : undefined
    );
    return tilesRequest(settings.route, settings, await Promise.all(bases));
  },
  collect,
});
