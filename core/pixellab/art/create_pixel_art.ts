import { Buffer } from "node:buffer";
import { z } from "zod";
import type { Size } from "../../../common/geometry.ts";
import { briefly } from "../../../common/listing.ts";
import { ART_LISTS } from "../../../clients/pixellab/art_replies.ts";
import { DRAWING_ROUTES, drawingRequest } from "../../../clients/pixellab/art_requests.ts";
import { candidateCount } from "../../../clients/pixellab/vocabulary.ts";
import type { Yield } from "../../jobs/operation.ts";
import { size } from "../../library/asset.ts";
import { decodeSprite } from "../../library/bitmaps.ts";
import { assetIdsOf } from "../../jobs/item.ts";
import { fold } from "../../library/search_terms.ts";
import { dropUnused, refuseIf } from "../operations/arguments.ts";
import { signatureOf } from "../operations/creation.ts";
import { pixelLab, pixelLabArt } from "../upstream.ts";
import { oneAsset, palette, pixels, required, words } from "./arguments.ts";
import {
  type Choice,
  CUT_OUT_PIXELS,
  fontRoute,
  goOnSheets,
  imageRoute,
  isPanelSize,
  panelRoute,
  portraitRoute,
  sheetRoute,
} from "./drawing_routes.ts";
import { inputPicture, pictureOf, stillFile, yieldOf } from "./files.ts";
import { defineArt, type Design, type Drawn } from "./operation.ts";
import { pad, swatch } from "./pixels.ts";

const MAX_ICONS = 64;
const TAG_LENGTH = 50;
const USUAL_SIDES = { image: 64, icons: 32, ui: 256, font: 16, portrait: 64 };
const ASSET_KINDS = { font: "font", portrait: "portrait", image: "pixel_image", ui: "pixel_image" } as const;
const SHEET_ROUTE = "create-1-direction-object";

/** Models often give the names alone. */
const icon = z.preprocess(
  (given) => typeof given === "string" ? { name: given } : given,
  z.object({ name: z.string().trim().min(1).max(60), description: words(200) }),
);

const args = z.object({
  kind: z.enum(["image", "icons", "ui", "font", "portrait"]).optional(),
  description: briefly(
    words(1700).describe("What to draw. For icons, their style."),
    "For icons, their style.",
  ),
  items: briefly(z.array(icon).min(1).max(MAX_ICONS).optional().describe("The icons."), "Icons."),
  width: pixels(8, 792),
  height: pixels(8, 792),
  transparent: z.boolean().optional().describe("Default: up to 256x256."),
  bold: z.boolean().optional(),
  style_image: z.string().optional().describe("Art to match, or a portrait's character."),
  palette,
  name: words(200),
});

const settings = z.object({
  route: z.enum(DRAWING_ROUTES),
  description: z.string(),
  size,
  isTransparent: z.boolean(),
  isBold: z.boolean().optional(),
  name: z.string().optional(),
  palette: z.array(z.string()).optional(),
  /** What each request draws of a set of icons. An item's name is its place here. */
  sheets: z.array(z.array(z.string())).optional(),
});

type Args = z.output<typeof args> & { kind: keyof typeof USUAL_SIDES };
type Settings = z.output<typeof settings>;
type Canvas = Pick<Settings, "size" | "isTransparent" | "palette">;

function plainRoute({ size, isTransparent }: Canvas, { style_image }: Args): Choice {
  return imageRoute(size, { isTransparent, hasStyle: style_image !== undefined });
}

function designIcons(given: Args, canvas: Canvas): Design<Settings> {
  const items = required(
    given.items,
    'Give items, such as [{"name":"sword","description":"an iron sword"}].',
  );
  const names = items.map(({ name }) => fold(name));
  const twice = items.find((_, at) => names.indexOf(names[at] ?? "") !== at);
  refuseIf(twice, `Two items are named ${JSON.stringify(twice?.name)}. Give each its own name.`);
  refuseIf(
    (given.name?.length ?? 0) > TAG_LENGTH,
    `name becomes the icons' tag, so keep it to ${TAG_LENGTH} characters.`,
  );
  const isSheet = goOnSheets(items.length, canvas.size.width);
  const { route, price } = isSheet ? sheetRoute(canvas.size) : plainRoute(canvas, given);
  const notes = dropUnused(given, isSheet ? ["bold", "transparent"] : ["bold"], "icons");
  if (isSheet && items.length < price.min && !given.style_image) {
    notes.push("One sheet keeps them alike. Drawn one at a time as kind image, most sizes cost 1 each.");
  }
  const creates = items.map(({ name, description }) => ({
    id: crypto.randomUUID(),
    kind: "pixel_image" as const,
    name,
    description: description || name,
    // The set's name finds them all again, for export_asset's tags.
    tags: given.name ? [given.name] : [],
    ...canvas.size,
  }));
  const perSheet = isSheet ? candidateCount(canvas.size.width) : 1;
  const groups = [...Map.groupBy(creates, (_, at) => Math.floor(at / perSheet)).values()];
  const sheets = groups.map((group) => group.map(({ description }) => description));
  return {
    route,
    settings: { ...canvas, route, description: given.description ?? "game icon", name: given.name, sheets },
    what: given.name ?? items.map(({ name }) => name).join(", "),
    items: groups.map((group, at) => {
      const [assetId, ...others] = group.map(({ id }) => id);
      return { name: String(at), assetId, others, price };
    }),
    creates,
    notes,
  };
}

function designOne(given: Args, kind: keyof typeof ASSET_KINDS, canvas: Canvas): Design<Settings> {
  const { size } = canvas;
  const { name } = given;
  refuseIf(given.items, "items is for kind icons. Leave one of them out.");
  const notes = dropUnused(
    given,
    kind === "font" ? ["transparent", "style_image", "palette"] : ["bold"],
    kind,
  );
  const isLikeness = kind === "portrait" && given.style_image !== undefined;
  if (isLikeness) notes.push(...dropUnused(given, ["description", "transparent"], "portrait of style_image"));
  const subject = isLikeness ? "portrait" : required(given.description, "Give description: what to draw.");
  const isPanel = kind === "ui" && isPanelSize(size);
  let choice: Choice;
  if (kind === "font") choice = fontRoute(size);
  else if (isLikeness) choice = portraitRoute(size);
  else choice = isPanel ? panelRoute(size) : plainRoute(canvas, given);
  let description = subject;
  if (kind === "portrait") description = `portrait of ${subject}`;
  if (kind === "ui" && !isPanel) description = `${subject}, game UI element`;
  const { route, price } = choice;
  return {
    ...oneAsset(price, { kind: ASSET_KINDS[kind], name, description: subject, ...size }),
    route,
    settings: { ...canvas, route, description, name, isBold: given.bold, palette: given.palette },
    notes,
  };
}

/** Pro Flash takes no style image larger than its canvas, and a sheet of icons takes its size from one. */
function styleSide({ route, size }: Settings): number {
  const mustFit = route === SHEET_ROUTE || route === "create-image-pro-flash";
  return mustFit ? Math.min(size.width, size.height) : 512;
}

async function collectIcons({ palette }: Settings, drawn: Drawn): Promise<Yield[] | undefined> {
  const { app, secret, item, upstreamId: id = "" } = drawn;
  const sheet = await pixelLab(app).sprite(secret, { kind: "object", id });
  const found = assetIdsOf(item).flatMap((assetId, place) => {
    const url = sheet?.candidates.find(({ index }) => index === place)?.url;
    return url ? { assetId, url } : [];
  });
  if (found.length === 0 || (found.length < assetIdsOf(item).length && !drawn.isFinal)) return undefined;
  return await Promise.all(
    found.map(async ({ assetId, url }) => yieldOf(assetId, [await stillFile(drawn, "image", url, palette)])),
  );
}

async function collectFont(drawn: Drawn): Promise<Yield[] | undefined> {
  const { item, images: [glyphs], ttfBase64, suspectGlyphs } = drawn;
  if (!ttfBase64 || (!glyphs && !drawn.isFinal)) return undefined;
  const font = { path: "font", format: "ttf", bytes: [Buffer.from(ttfBase64, "base64")] };
  const files = glyphs ? [font, await stillFile(drawn, "image", glyphs)] : [font];
  const warning = suspectGlyphs.length > 0
    ? `PixelLab doubts these glyphs: ${suspectGlyphs.join(" ").slice(0, 200)}`
    : undefined;
  return [yieldOf(item.assetId, files, { warning })];
}

export const createPixelArt = defineArt({
  name: "pixellab_pixel_art",
  args,
  settings,
  async design(asked, images) {
    const kind = asked.kind ?? (asked.items ? "icons" : "image");
    const given = { ...asked, kind };
    const width = given.width ?? given.height ?? USUAL_SIDES[kind];
    const size: Size = { width, height: given.height ?? width };
    const isTransparent = given.transparent ?? (kind === "ui" || width * size.height <= CUT_OUT_PIXELS);
    const canvas = { size, isTransparent, palette: given.palette };
    const design = kind === "icons" ? designIcons(given, canvas) : designOne(given, kind, canvas);
    const { route, description } = design.settings;
    // A sheet of icons is an object at PixelLab, so it could be taken for one that create_1_direction_object made.
    if (ART_LISTS[route]) design.signature = signatureOf("object", description);
    const fit = { formats: ["png"], maxSide: styleSide(design.settings) };
    await images.add("style_image", "style_image", given.style_image, fit);
    return design;
  },
  async request({ route, sheets, ...drawing }, { item, images }) {
    const { size, palette } = drawing;
    let style = inputPicture(images.style_image);
    if (style && route === SHEET_ROUTE) style = await pictureOf(pad(await decodeSprite(style.bytes), size));
    const items = sheets?.[Number(item.name)]?.map((words) => `${words}, ${drawing.description}`);
    const description = (route !== SHEET_ROUTE && items?.[0]) || drawing.description;
    const colours = palette && await pictureOf(swatch(palette));
    return drawingRequest(route, { ...drawing, description, items, style, swatch: colours });
  },
  async collect(settings, drawn) {
    const { route, palette } = settings;
    const { app, secret, item, upstreamId = "" } = drawn;
    if (route === SHEET_ROUTE) return await collectIcons(settings, drawn);
    if (route === "generate-font-pro") return await collectFont(drawn);
    const image = route === "create-ui-asset"
      ? await pixelLabArt(app).panelLink(secret, upstreamId)
      : drawn.images[0];
    return image ? [yieldOf(item.assetId, [await stillFile(drawn, "image", image, palette)])] : undefined;
  },
});
