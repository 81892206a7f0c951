/** The getters, lists and deletes of tilesets, tiles and panels. */
import { ownArtwork } from "../artworks.ts";
import { demand, problem } from "../faults.ts";
import type { Artwork } from "../model.ts";
import type { Visit, World } from "../world.ts";
import * as f from "./fields.ts";
import { NO_INPUT, type Route, route } from "./route.ts";

const UNDELETABLE_MS = 15 * 60_000;

interface Collection {
  path: string;
  tool: string;
  kinds: Artwork["kind"][];
  /** The key of the rows in a list, and that of the id in a delete's reply. */
  keys: [rows: string, id?: string];
  page: ReturnType<typeof f.page>;
}

const COLLECTIONS: Collection[] = [
  {
    path: "/tilesets",
    tool: "topdown_tileset",
    kinds: ["topdown", "sidescroller"],
    keys: ["tilesets", "tileset_id"],
    page: f.page(100, 50),
  },
  {
    path: "/tilesets-sidescroller",
    tool: "sidescroller_tileset",
    kinds: ["sidescroller"],
    keys: ["tilesets", "tileset_id"],
    page: f.page(50, 10),
  },
  {
    path: "/isometric-tiles",
    tool: "isometric_tile",
    kinds: ["isometric"],
    keys: ["tiles", "tile_id"],
    page: f.page(100, 50),
  },
  {
    path: "/tiles-pro",
    tool: "tiles_pro",
    kinds: ["tiles-pro"],
    keys: ["tiles", "tile_id"],
    page: f.page(50, 10),
  },
  { path: "/ui-assets", tool: "ui_asset", kinds: ["ui"], keys: ["ui_assets"], page: f.page(100, 50) },
];

function rowOf(world: World, { id, kind, job, row, detail }: Artwork): object {
  const status = world.stateOf(job);
  const image = kind === "ui" && status === "completed" ? detail() : {};
  return { id, ...row, ...image, created_at: world.timestamp(job.createdAt), status };
}

/** The top-down list holds sidescrollers too, in its own fields. */
function listRow(world: World, artwork: Artwork, [ownKind]: Artwork["kind"][]): object {
  const row = rowOf(world, artwork);
  return artwork.kind === ownKind
    ? row
    : { ...row, upper_description: "", transition_description: undefined };
}

function read(world: World, artwork: Artwork): object {
  const { job, kind } = artwork;
  const state = world.stateOf(job);
  if (kind === "ui") {
    const progress = state === "processing" ? world.progressOf(job) : undefined;
    return {
      ...rowOf(world, artwork),
      progress_percent: progress?.percent ?? null,
      eta_seconds: progress?.eta ?? null,
    };
  }
  if (state === "completed") return { usage: null, ...artwork.detail() };
  const isTileset = kind === "topdown" || kind === "sidescroller";
  const whileRunning = isTileset ? world.switches.runningTileset : 423;
  const status = state === "failed" ? world.switches.failedTiles : whileRunning;
  if (status === 423) return world.stillDrawing([job]);
  return problem(status, status === 404 ? "Not found" : job.failure);
}

function remove({ world }: Visit, { id, kind, job }: Artwork): void {
  const isYoung = world.stateOf(job) === "processing" && world.now() < job.createdAt + UNDELETABLE_MS;
  demand(kind !== "tiles-pro" || !isYoung, "These tiles are still being generated", 409);
  world.artworks.delete(id);
  for (const [path, file] of world.files) {
    if (file.job === job) world.files.delete(path);
  }
}

export const artworkRoutes: Route[] = COLLECTIONS.flatMap((
  { path, tool, kinds, keys: [rowsKey, idKey], page },
) => [
  route(`GET ${path}`, `list_${tool}`, page, ({ world, account }, { limit, offset }) => {
    const all = [...world.artworks.values()].filter(({ kind, job }) =>
      job.account === account && kinds.includes(kind)
    );
    const rows = all.toReversed().slice(offset, offset + limit).map((artwork) =>
      listRow(world, artwork, kinds)
    );
    return { [rowsKey]: rows, total: all.length, usage: null };
  }),
  route(
    `GET ${path}/:id`,
    `get_${tool}`,
    NO_INPUT,
    (visit, _, { id }) => read(visit.world, ownArtwork(visit, id, kinds)),
  ),
  route(`DELETE ${path}/:id`, `delete_${tool}`, NO_INPUT, (visit, _, { id }) => {
    remove(visit, ownArtwork(visit, id, kinds, idKey ? 403 : 404));
    return { usage: null, success: true, ...idKey && { [idKey]: id, error: null } };
  }),
]);
