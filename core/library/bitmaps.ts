/** Decoding and encoding. `sharp` is slow to load, so it waits until pixels are asked for. */
import type { Sharp, SharpOptions } from "sharp";
import type { Box, Point, Size } from "../../common/geometry.ts";

/** Four bytes a pixel: red, green, blue, alpha. */
export interface Bitmap extends Size {
  data: Uint8Array;
}

/** An animation as one PNG. The size is that of a frame. */
export interface Strip extends Size {
  bytes: Uint8Array;
}

export async function openImage(bytes: Uint8Array, options?: SharpOptions): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  // Each image is decoded once, so a cache would only hold memory.
  sharp.cache(false);
  return sharp(bytes, options);
}

export function openBitmap({ width, height, data }: Bitmap): Promise<Sharp> {
  return openImage(data, { raw: { width, height, channels: 4 } });
}

export async function toBitmap(image: Sharp): Promise<Bitmap> {
  const { data, info } = await image.toColourspace("srgb").ensureAlpha().raw().toBuffer({
    resolveWithObject: true,
  });
  return { width: info.width, height: info.height, data };
}

/** The pixels as they are stored: colour management would change a sprite's palette. */
export async function decodeSprite(bytes: Uint8Array): Promise<Bitmap> {
  return await toBitmap(await openImage(bytes, { ignoreIcc: true, limitInputPixels: 4096 * 4096 }));
}

export async function encodePng(bitmap: Bitmap): Promise<Uint8Array> {
  return await (await openBitmap(bitmap)).png().toBuffer();
}

export function blank({ width, height }: Size): Bitmap {
  return { width, height, data: new Uint8Array(width * height * 4) };
}

/** Copies `source` over `target`, transparency included. It must fit. */
export function paste(
  target: Bitmap,
  { width, height, data }: Bitmap,
  { x, y }: Point,
): void {
  for (let row = 0; row < height; row++) {
    target.data.set(
      data.subarray(row * width * 4, (row + 1) * width * 4),
      ((y + row) * target.width + x) * 4,
    );
  }
}

/** The part of `source` at `x`, `y`. It must lie inside. */
export function crop(source: Bitmap, { x, y, width, height }: Box): Bitmap {
  const part = blank({ width, height });
  for (let row = 0; row < height; row++) {
    const start = ((y + row) * source.width + x) * 4;
    part.data.set(source.data.subarray(start, start + width * 4), row * width * 4);
  }
  return part;
}

/** Frames from left to right in one PNG. Smaller frames are centred in cells the size of the largest. */
export async function joinFrames(bitmaps: Bitmap[]): Promise<Strip> {
  const width = Math.max(...bitmaps.map((frame) => frame.width));
  const height = Math.max(...bitmaps.map((frame) => frame.height));
  const strip = blank({ width: width * bitmaps.length, height });
  bitmaps.forEach((frame, position) => {
    const x = position * width + Math.floor(width / 2) - Math.floor(frame.width / 2);
    paste(strip, frame, { x, y: Math.floor(height / 2) - Math.floor(frame.height / 2) });
  });
  return { width, height, bytes: await encodePng(strip) };
}

export async function splitFrames(strip: Uint8Array, count: number): Promise<Bitmap[]> {
  const bitmap = await decodeSprite(strip);
  const size = { width: Math.floor(bitmap.width / count), height: bitmap.height };
  return Array.from(
    { length: count },
    (_, position) => crop(bitmap, { ...size, x: position * size.width, y: 0 }),
  );
}
