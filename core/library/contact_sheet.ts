/** One labelled picture of one or more assets, at a size that vision models read well. */
import { Buffer } from "node:buffer";
import type { ImageContent } from "@modelcontextprotocol/server";
import { Failure } from "../../common/errors.ts";
import { longerOf } from "../../common/geometry.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { digest } from "../../common/secrets.ts";
import { type App, service } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { asFailure } from "../failures.ts";
import { type Asset, type AssetFile, isFromArk } from "./asset.ts";
import { decodeSprite, openImage, splitFrames, toBitmap } from "./bitmaps.ts";
import { readFile } from "./files.ts";
import {
  animationStrips,
  coverOf,
  grid,
  type Materials,
  sectionsOf,
  type SheetChoice,
} from "./sheet/layouts.ts";
import { type Picture, renderSheet, type Section } from "./sheet/render.ts";
import { titleOf } from "./summary.ts";

/** Vision models scale down anything much larger. In base64 the bytes stay under the 150,000 characters of a result. */
const FULL = { side: 1400, maxBytes: 100_000 };
/** With a card's pictures and the longest prompt, as text and as data, the whole result stays under 200 KB. */
const BESIDE_A_RESULT = { side: 1024, maxBytes: 50_000 };
/** An upload up to this size that is no JPEG is shown as pixel art. */
export const MAX_SPRITE_SIDE = 512;
const PHOTOS_AT_ONCE = 4;
const SHEETS_KEPT = 64;

export interface SheetOptions extends SheetChoice {
  /** Smaller, to go beside a result's text. */
  compact?: boolean;
}

export interface Sheet {
  /** Absent if none of the assets has a picture. */
  image?: ImageContent;
  /** What is missing from it, and why. */
  notes: string[];
}

export const photoLimit = service(async () => (await import("p-limit")).default(PHOTOS_AT_ONCE));

async function decodePhoto(bytes: Uint8Array, side: number): Promise<Picture> {
  const image = (await openImage(bytes)).resize(side, side, { fit: "inside", withoutEnlargement: true });
  return { ...await toBitmap(image), isPhoto: true };
}

async function imageOf(
  sections: Section[],
  { side, maxBytes }: typeof FULL,
): Promise<ImageContent | undefined> {
  if (!sections.some(({ cells }) => cells.some(({ picture }) => picture))) return undefined;
  const { bytes, format } = await renderSheet(sections, side, maxBytes);
  return { type: "image", mimeType: `image/${format}`, data: Buffer.from(bytes).toString("base64") };
}

async function pictureOf(app: App, asset: Asset, file: AssetFile, side: number): Promise<Picture> {
  if (asset.upstream?.provider === "pixellab") return await decodeSprite(await readFile(app, asset, file));
  return await (await photoLimit(app))(async () => {
    const bytes = await readFile(app, asset, file);
    const header = await readImageHeader(bytes);
    const isSmall = header && header.format !== "jpeg" &&
      longerOf(header) <= MAX_SPRITE_SIDE;
    if (isSmall && !isFromArk(asset)) return await decodeSprite(bytes);
    return await decodePhoto(bytes, side);
  });
}

function materialsFor(app: App, choice: SheetChoice, photoSide: number, notes: Set<string>): Materials {
  const unreadable = (asset: Asset, error: unknown): undefined => {
    notes.add(error instanceof Failure ? error.message : `A picture of ${asset.id} is damaged.`);
  };
  return {
    ...choice,
    note: (text) => notes.add(text),
    picture: (asset, file) =>
      pictureOf(app, asset, file, photoSide).catch((error: unknown) => unreadable(asset, error)),
    frames: (asset, file) =>
      readFile(app, asset, file).then((strip) => splitFrames(strip, file.frames ?? 1))
        .catch((error: unknown) => unreadable(asset, error) ?? []),
  };
}

/** One asset is shown whole. Several are shown side by side, numbered from 1. */
async function layOut(assets: Asset[], materials: Materials): Promise<Section[]> {
  const [only, ...others] = assets;
  if (materials.animation !== undefined) {
    const strips = await Promise.all(assets.map((asset) => animationStrips(asset, materials)));
    if (others.length === 0) return strips.flat();
    if (strips.some((sections) => sections.length > 1)) materials.note("One direction of each is shown.");
    return strips.flatMap(([first], at) => first ? { ...first, title: `${at + 1} ${first.title}` } : []);
  }
  if (only && others.length === 0) return only.files.length > 0 ? await sectionsOf(only, materials) : [];
  const cells = assets.map(async (asset, at) => ({
    label: `${materials.numbers?.[at] ?? at + 1} ${titleOf(asset)}`,
    picture: await coverOf(asset, materials),
  }));
  return [grid(await Promise.all(cells))];
}

/** Throws only for an animation or direction that is not there. */
export async function contactSheet(
  app: App,
  assets: Asset[],
  { compact, ...choice }: SheetOptions = {},
): Promise<Sheet> {
  const notes = new Set<string>();
  const photoSide = assets.length === 1 && !compact ? 1024 : assets.length > 8 ? 384 : 512;
  const sections = await layOut(assets, materialsFor(app, choice, photoSide, notes));
  return { image: await imageOf(sections, compact ? BESIDE_A_RESULT : FULL), notes: [...notes] };
}

type Attaching = Pick<ToolContext, "app" | "attach" | "withoutPictures">;

/** A result is never lost over its picture. */
async function attach(context: Attaching, drawing: Promise<ImageContent | undefined>): Promise<boolean> {
  const image = await drawing.catch((error: unknown) => {
    context.app.log("sheet_failed", { code: asFailure(context.app, error).code });
  });
  if (image) context.attach(image);
  return Boolean(image);
}

const keptSheets = service(() => new Map<string, ImageContent>());

/** A card or a model often asks again about the same assets. A sheet is kept under their whole records. */
async function compactSheet(
  app: App,
  assets: Asset[],
  choice: SheetChoice,
): Promise<ImageContent | undefined> {
  const kept = keptSheets(app);
  const name = digest(JSON.stringify([assets, choice]));
  if (kept.has(name)) return kept.get(name);
  const { image, notes } = await contactSheet(app, assets, { ...choice, compact: true });
  // What could not be read this time may be there the next.
  if (image && notes.length === 0) {
    if (kept.size >= SHEETS_KEPT) kept.clear();
    kept.set(name, image);
  }
  return image;
}

/** Adds a sheet to a result, and says whether it did. */
export async function attachSheet(
  context: Attaching,
  assets: Asset[],
  choice: SheetChoice = {},
): Promise<boolean> {
  if (context.withoutPictures) return false;
  return await attach(context, compactSheet(context.app, assets, choice));
}

/** The same for images that are no assets. */
export async function attachPhotos(
  context: Attaching,
  photos: { label: string; bytes: Uint8Array }[],
): Promise<boolean> {
  const cells = await Promise.all(photos.map(async ({ label, bytes }) => ({
    label: photos.length > 1 ? label : "",
    picture: await decodePhoto(bytes, 512).catch(() => undefined),
  })));
  return await attach(context, imageOf([grid(cells)], BESIDE_A_RESULT));
}
