/** The few things that need pixels decoded. `sharp` is slow to load, so it waits until one is asked for. */
import type { Sharp } from "sharp";

/** Previews of one result share this much, which keeps the whole result under 200 KB once it is base64. */
const PREVIEWS_BYTES = 80_000;
const PREVIEW_BYTES = 24_000;
const PREVIEW_SIDES = [512, 384, 256, 176, 112, 64];

async function open(bytes: Uint8Array): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  // Each image is decoded once, so a cache would only hold memory.
  sharp.cache(false);
  return sharp(bytes);
}

/** A JPEG that fits in a square of `side`, upright, with white behind any transparency. */
export async function shrink(bytes: Uint8Array, side: number, quality: number): Promise<Uint8Array> {
  return await (await open(bytes)).autoOrient()
    .resize(side, side, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: "white" }).jpeg({ quality }).toBuffer();
}

/** The largest preview that fits its share of a result with `count` images. */
export async function makePreview(bytes: Uint8Array, count: number): Promise<Uint8Array> {
  const share = Math.min(PREVIEW_BYTES, PREVIEWS_BYTES / count);
  const master = await shrink(bytes, 512, 90);
  let preview = master;
  for (const side of PREVIEW_SIDES) {
    if (preview.length <= share) break;
    preview = await shrink(master, side, 65);
  }
  return preview;
}

/** `undefined` for a format that only Ark can read. */
export async function hasAlpha(bytes: Uint8Array): Promise<boolean | undefined> {
  return await (await open(bytes)).metadata().then((metadata) => metadata.hasAlpha, () => undefined);
}
