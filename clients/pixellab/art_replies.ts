/** What PixelLab answers about tiles, loose images and edits. */
import { z } from "zod";
import type { ArtRequest, TileRoute } from "./art_requests.ts";
import { readUsage, type Usage, usage } from "./background_job.ts";
import { jobImage } from "./images.ts";
import { readTime } from "./sprites.ts";

export type JobImage = z.infer<typeof jobImage>;

/** `id` is that of what PixelLab keeps in the account, where it keeps anything. */
export type ArtReply = { jobId: string; id?: string } | { image: JobImage; usage?: Usage };

const text = z.string().nullish();

export const artReply: z.ZodType<ArtReply> = z.union([
  z.object({
    background_job_id: z.string(),
    tileset_id: text,
    tile_id: text,
    ui_asset_id: text,
    object_id: text,
  })
    .transform((reply) => ({
      jobId: reply.background_job_id,
      id: reply.tileset_id ?? reply.tile_id ?? reply.ui_asset_id ?? reply.object_id ?? undefined,
    })),
  z.object({ image: jobImage, usage: usage.nullish().catch(undefined) })
    .transform((reply) => ({ image: reply.image, usage: readUsage(reply.usage) })),
]);

/** What a finished job holds. Routes differ in whether one picture comes as `image` or in `images`. */
export const jobPictures = z.object({
  image: jobImage.optional().catch(undefined),
  images: z.array(jobImage).optional().catch(undefined),
  ttf_base64: z.string().optional().catch(undefined),
  suspect_glyphs: z.array(z.string()).catch([]),
}).transform(({ image, images, ttf_base64, suspect_glyphs }) => ({
  images: images?.length ? images : image ? [image] : [],
  ttfBase64: ttf_base64,
  suspectGlyphs: suspect_glyphs,
}));

export const panelLink = z.object({ image_url: z.string().nullish() })
  .transform(({ image_url }) => image_url ?? undefined);

export interface DrawnTile {
  /** The picture, or its link. */
  image: JobImage | string;
  /** 0 is the lower terrain, 1 the upper and 2 the transition. */
  corners?: Record<"NW" | "NE" | "SW" | "SE", number>;
  /** North 1, east 2, south 4, west 8. */
  edges?: number;
  pattern?: number[][];
  /** PixelLab's placement rule, where it is of neither kind. */
  name?: string;
}

export interface DrawnTiles {
  tiles: DrawnTile[];
  /** Of the lower and the upper terrain, by which a later set can match them. */
  terrainIds?: (string | null)[];
}

const TERRAINS = ["lower", "upper", "transition"] as const;
const terrain = z.enum(TERRAINS).transform((name) => TERRAINS.indexOf(name));
const row = z.array(z.number());

const wangTile = z.object({
  image: jobImage,
  corners: z.object({ NW: terrain, NE: terrain, SW: terrain, SE: terrain }),
  pattern_4x4: z.object({ row_0: row, row_1: row, row_2: row, row_3: row }).nullish(),
});

const wangTiles = z.object({
  tileset: z.object({ tiles: z.array(wangTile).min(1) }),
  metadata: z.object({ terrain_ids: z.object({ lower: text, upper: text }).nullish() }).nullish(),
}).transform(({ tileset, metadata }): DrawnTiles => {
  const ids = metadata?.terrain_ids;
  return {
    tiles: tileset.tiles.map(({ image, corners, pattern_4x4: rows }) => ({
      image,
      corners,
      pattern: rows ? [rows.row_0, rows.row_1, rows.row_2, rows.row_3] : undefined,
    })),
    terrainIds: ids ? [ids.lower ?? null, ids.upper ?? null] : undefined,
  };
});

const tileRules = z.object({
  rule_type: z.string(),
  arity: z.number(),
  tiles: z.record(
    z.string(),
    z.union([z.number(), z.object({ mask: z.number() }).transform(({ mask }) => mask)]).optional().catch(
      undefined,
    ),
  ),
});

/** A set bit of a corner mask is the terrain that the description names first, which we make the upper one. */
function placement(rules: z.infer<typeof tileRules> | null | undefined, key: string): Partial<DrawnTile> {
  const mask = rules?.tiles[key];
  if (!rules || mask === undefined) return {};
  if (rules.arity === 4 && rules.rule_type === "edge") return { edges: mask };
  if (rules.arity !== 4 || rules.rule_type !== "corner") return { name: `${rules.rule_type} ${mask}` };
  return { corners: { NW: mask >> 3 & 1, NE: mask >> 2 & 1, SW: mask >> 1 & 1, SE: mask & 1 } };
}

const proTiles = z.object({
  storage_urls: z.record(z.string(), z.string()),
  // Tiles that were paid for are kept even if their rules cannot be read.
  tile_rules: tileRules.nullish().catch(undefined),
}).transform(({ storage_urls, tile_rules }): DrawnTiles => ({
  tiles: Object.entries(storage_urls)
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(([key, image]) => ({ image, ...placement(tile_rules, key) })),
}));

const singleTile = z.object({ image: jobImage }).transform((tile): DrawnTiles => ({ tiles: [tile] }));

export const TILE_GETTERS: Record<TileRoute, { path: string; reply: z.ZodType<DrawnTiles> }> = {
  "create-tileset": { path: "/tilesets", reply: wangTiles },
  "create-tileset-sidescroller": { path: "/tilesets", reply: wangTiles },
  "create-isometric-tile": { path: "/isometric-tiles", reply: singleTile },
  "create-tiles-pro": { path: "/tiles-pro", reply: proTiles },
};

/** The lists of the routes whose results stay in the account. */
export const ART_LISTS: Partial<Record<ArtRequest["route"], string>> = {
  "create-tileset": "/tilesets",
  "create-tileset-sidescroller": "/tilesets-sidescroller",
  "create-isometric-tile": "/isometric-tiles",
  "create-tiles-pro": "/tiles-pro",
  "create-ui-asset": "/ui-assets",
  "create-1-direction-object": "/objects",
};
/** The most that every one of them gives. */
export const ART_PAGE_SIZE = 50;

/** A row of a list and a request's body both have these. */
const wording = z.object({
  prompt: text,
  description: text,
  lower_description: text,
  upper_description: text,
});

/** The words by which a request is recognised in its list. */
export function wordsOf(rowOrBody: unknown): string {
  const { prompt, description, lower_description, upper_description } = wording.parse(rowOrBody);
  return [prompt ?? description, lower_description, upper_description].filter(Boolean).join("\n").trim();
}

const listRows = z.array(
  wording.extend({ id: z.string(), status: text, created_at: z.string() }).transform((row) => ({
    id: row.id,
    words: wordsOf(row),
    hasFailed: row.status === "failed",
    createdAt: readTime(row.created_at),
  })),
);

export type ArtRow = z.output<typeof listRows>[number];

export const artList: z.ZodType<ArtRow[]> = z.union(
  ["tilesets", "tiles", "ui_assets", "objects"].map((key) =>
    z.object({ [key]: listRows }).transform((reply) => reply[key] ?? [])
  ),
);
