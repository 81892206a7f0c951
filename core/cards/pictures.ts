/** Pictures for cards. A card can load our copy only over HTTP, so elsewhere a small one travels in the result. */
import { Buffer } from "node:buffer";
import type { Sharp } from "sharp";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { asFailure } from "../failures.ts";
import { type Asset, type AssetFile, isFromArk } from "../library/asset.ts";
import { decodeSprite, openBitmap, openImage, toBitmap } from "../library/bitmaps.ts";
import { MAX_SPRITE_SIDE, photoLimit } from "../library/contact_sheet.ts";
import { fileLink, readCopy, readFile } from "../library/files.ts";
import { coverOf } from "../library/sheet/layouts.ts";

/** For all of a result's pictures. With a contact sheet, in base64, it stays under a host's 150,000 characters. */
export const INLINE_BYTES = 45_000;
const MAX_SIDE = 768;
const MIN_SIDE = 32;
/** A card scales a larger picture down anyway, and lossless encoding takes seconds and 400 MB at 4096 px. */
const MAX_EXACT_PIXELS = 1024 * 1024;
/** About what WebP makes of a photograph. */
const PIXELS_PER_BYTE = 12;

export function isPixelArt(asset: Asset): boolean {
  if (asset.kind !== "upload") return !isFromArk(asset);
  const { format, width = Infinity, height = Infinity } = asset.files[0]?.copy ?? {};
  return format !== "jpeg" && Math.max(width, height) <= MAX_SPRITE_SIDE;
}

function dataUrl(webp: Uint8Array): string {
  return `data:image/webp;base64,${Buffer.from(webp).toString("base64")}`;
}

async function shrunk(image: Sharp, maxBytes: number): Promise<string | undefined> {
  const largest = Math.min(MAX_SIDE, Math.floor(Math.sqrt(maxBytes * PIXELS_PER_BYTE)));
  const fit = { fit: "inside", withoutEnlargement: true } as const;
  const pixels = await toBitmap(image.resize(largest, largest, fit));
  for (let side = largest; side >= MIN_SIDE; side = Math.floor(side * 0.7)) {
    const webp = await (await openBitmap(pixels)).resize(side, side, fit).webp({ quality: 60, effort: 1 })
      .toBuffer();
    if (webp.length <= maxBytes) return dataUrl(webp);
  }
}

/** Pixel for pixel, if that fits. */
async function exact(image: Sharp, maxBytes: number): Promise<string | undefined> {
  const { width, height } = await image.metadata();
  if (width * height > MAX_EXACT_PIXELS) return await shrunk(image, maxBytes);
  const webp = await image.clone().webp({ lossless: true }).toBuffer();
  return webp.length <= maxBytes ? dataUrl(webp) : await shrunk(image, maxBytes);
}

/** A result is never lost over its picture. */
function orNothing(app: App, drawing: Promise<string | undefined>): Promise<string | undefined> {
  return drawing.catch((error: unknown) => {
    app.log("thumbnail_failed", { code: asFailure(app, error).code });
    return undefined;
  });
}

async function thumbnail(app: App, asset: Asset, file: AssetFile, max: number): Promise<string | undefined> {
  const bytes = await readCopy(app, asset, file);
  return bytes && await (isPixelArt(asset) ? exact : shrunk)(await openImage(bytes), max);
}

/** Our link, or else a thumbnail of our copy, or else the upstream's link while it lives. */
export async function cardPicture(
  context: ToolContext,
  asset: Asset,
  file: AssetFile,
  maxBytes: number,
): Promise<string | undefined> {
  const { app } = context;
  const link = fileLink(context, asset, file);
  if (link?.isOurs) return link.url;
  const inline = await (await photoLimit(app))(() => orNothing(app, thumbnail(app, asset, file, maxBytes)));
  return inline ?? ((link?.expiresAt ?? Infinity) > app.clock.now() ? link?.url : undefined);
}

/** A tileset as a small map, which no file holds. */
export function mapPicture(app: App, tileset: Asset, maxBytes: number): Promise<string | undefined> {
  async function draw(): Promise<string | undefined> {
    const map = await coverOf(tileset, {
      picture: async (asset, file) => await decodeSprite(await readFile(app, asset, file)),
      frames: () => Promise.resolve([]),
      note() {},
    });
    return map && await exact(await openBitmap(map), maxBytes);
  }
  return orNothing(app, draw());
}
