/** The routes for a game's interface: panels, fonts and portraits. */
import { z } from "zod";
import { headOf, inPalette } from "../art/edits.ts";
import { drawAtlas } from "../art/glyphs.ts";
import { encodePng } from "../art/png.ts";
import { type Box, drawPanels, drawScene } from "../art/scenes.ts";
import { buildTtf } from "../art/ttf.ts";
import { colourIn } from "../art/words.ts";
import { createArtwork, hostFile, lazy, startWork } from "../artworks.ts";
import { demand, problem } from "../faults.ts";
import { jobImage, square } from "../images.ts";
import type { Size } from "../model.ts";
import { Picture } from "../pictures.ts";
import { longestSide, proImagePrice } from "../prices.ts";
import { ownAsset, type Visit } from "../world.ts";
import { ownJob } from "./account.ts";
import * as f from "./fields.ts";
import { jobReceipt } from "./replies.ts";
import { NO_INPUT, route } from "./route.ts";

const ELEMENTS =
  "button icon_button toolbar tab panel window health_bar avatar triangle pentagon hexagon octagon".split(
    " ",
  );

const place = { id: z.string(), label: z.string().optional(), x: z.number(), y: z.number() };
const Piece = z.discriminatedUnion("kind", [
  f.body({
    ...place,
    kind: z.literal("rounded_rect"),
    w: z.number(),
    h: z.number(),
    radius: z.number().default(0),
  }),
  f.body({ ...place, kind: z.literal("circle"), r: z.number() }),
  f.body({
    ...place,
    kind: z.literal("polygon"),
    r: z.number(),
    sides: z.int(),
    phase: z.number().optional(),
  }),
]);

const Panel = f.body({
  description: f.description,
  image_size: f.body({ width: f.int(192, 688).default(256), height: f.int(192, 688).default(256) }).default(
    square(256),
  ),
  pieces: z.array(Piece).nullish(),
  elements: z.array(z.string()).nullish(),
  style_image: f.image.nullish(),
  color_palette: z.string().max(200).nullish(),
  no_background: f.flag(true),
  seed: f.seed,
  name: z.string().nullish(),
  project_id: z.string().nullish(),
  target_palette: f.palette,
});

const Font = f.body({
  description: f.description,
  weight: z.enum(["Bold", "Regular"]),
  glyph_px: z.literal([8, 16, 32, 64]).default(16),
  seed: f.seed,
  font_name: z.string().max(200).nullish(),
});

const Portrait = f.body({
  direction: z.enum(["portrait_to_character", "character_to_portrait"]).default("portrait_to_character"),
  image: f.image,
  view: f.view.optional(),
  result_size: z.literal([16, 32, 48, 64, 128, 160]).default(64),
  seed: f.seed,
  target_palette: f.palette,
});

/** Pieces are placed on a grid whose longer side is 512. */
function boxOf(piece: z.output<typeof Piece>, size: Size): Box {
  const scale = longestSide(size) / 512;
  const { x, y, w, h, radius } = piece.kind === "rounded_rect"
    ? piece
    : { x: piece.x - piece.r, y: piece.y - piece.r, w: 2 * piece.r, h: 2 * piece.r, radius: piece.r };
  return { x: x * scale, y: y * scale, width: w * scale, height: h * scale, radius: radius * scale };
}

function stacked(count: number, { width, height }: Size): Box[] {
  const each = Math.floor(height / count);
  return Array.from(
    { length: count },
    (_, row) => ({ x: 4, y: row * each + 4, width: width - 8, height: each - 8, radius: 10 }),
  );
}

function createPanel(visit: Visit, request: z.output<typeof Panel>): object {
  const { description, image_size: size } = request;
  const [pieces, elements] = [request.pieces ?? [], request.elements ?? []];
  f.checkFitsOneOf(size, [[512, 512], [600, 448], [688, 384]]);
  f.sizeOfImage(request.style_image, Infinity);
  demand(elements.every((name) => ELEMENTS.includes(name)), `elements must be of: ${ELEMENTS.join(", ")}`);
  demand(new Set(pieces.map(({ id }) => id)).size === pieces.length, "each piece needs a unique id");
  const row = { name: request.name ?? null, prompt: description, size, image_url: null };
  const artwork = createArtwork(visit, "ui", { description, price: proImagePrice(size) }, row);
  const boxes = [
    ...stacked(elements.length || (pieces.length ? 0 : 1), size),
    ...pieces.map((piece) => boxOf(piece, size)),
  ];
  const png = () =>
    encodePng(inPalette(drawPanels(description, size, boxes), request.target_palette?.colors));
  const image_url = hostFile(visit, artwork.job, "panel.png", png);
  artwork.detail = () => ({ image_url });
  return { ...jobReceipt(artwork.job), ui_asset_id: artwork.id };
}

function createFont(visit: Visit, request: z.output<typeof Font>): object {
  const { description, weight, glyph_px } = request;
  const font_name = request.font_name || "Pixel Font";
  const job = startWork(visit, { description, price: 15 });
  const ttf = lazy(() => buildTtf(font_name, weight));
  const atlas = lazy(() =>
    new Picture(drawAtlas(glyph_px, weight === "Bold", colourIn(description) ?? 0xffffff))
  );
  job.result = () => ({
    ttf_base64: ttf().toString("base64"),
    images: [jobImage(visit.world, atlas())],
    font_name,
    glyph_px,
    weight,
    suspect_glyphs: [],
  });
  job.downloads = {
    glyph_px,
    download_atlas_url: hostFile(visit, job, "atlas.png", () => atlas().png),
    download_ttf_url: hostFile(visit, job, "font.ttf", ttf),
  };
  return jobReceipt(job);
}

function createPortrait(visit: Visit, request: z.output<typeof Portrait>): object {
  const source = f.pixelsOf(request.image, 1024);
  const side = request.result_size;
  const job = startWork(visit, { description: "", price: side >= 128 ? 15 : 10 });
  const draw = () =>
    request.direction === "character_to_portrait"
      ? headOf(source, side)
      : drawScene("hero", square(side), false);
  const picture = lazy(() => new Picture(inPalette(draw(), request.target_palette?.colors)));
  job.result = () => ({ images: [jobImage(visit.world, picture())] });
  const download_url = hostFile(visit, job, "portrait.png", () => picture().png);
  job.downloads = { ...square(side), seed: request.seed ?? null, download_url };
  return jobReceipt(job);
}

function readDownloads(visit: Visit, id: string, tool: string): object {
  const job = ownJob(visit, id);
  demand(job.tool === tool, "Background job not found", 404);
  if (visit.world.stateOf(job) === "processing") return visit.world.stillDrawing([job]);
  return job.failure
    ? problem(410, job.failure)
    : { usage: null, status: "completed", job_id: id, ...job.downloads };
}

function setPortrait(visit: Visit, id: string, image: f.Image): object {
  const pixels = f.pixelsOf(image);
  const { job } = ownAsset(visit, id, "character");
  const url = hostFile(visit, job, `portrait-${crypto.randomUUID()}.png`, () => encodePng(pixels));
  return { usage: null, character_id: id, size: pixels.width, url };
}

export const interfaceRoutes = [
  route("POST /create-ui-asset 202", "create_ui_asset", Panel, createPanel),
  route("POST /generate-font-pro 202", "create_font", Font, createFont),
  route(
    "GET /generate-font-pro/:id",
    "get_font",
    NO_INPUT,
    (visit, _, { id }) => readDownloads(visit, id, "create_font"),
  ),
  route("POST /portrait-character-pro 202", "create_portrait", Portrait, createPortrait),
  route(
    "GET /portrait-character-pro/:id",
    "get_portrait",
    NO_INPUT,
    (visit, _, { id }) => readDownloads(visit, id, "create_portrait"),
  ),
  route(
    "POST /characters/:id/portrait",
    "update_character_portrait",
    f.body({ image: f.image }),
    (visit, { image }, { id }) => setPortrait(visit, id, image),
  ),
];
