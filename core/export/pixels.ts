/** Pixels are only ever copied: blending or colour management would change them. */
import sharp from "sharp";
import { badArchive, type Frame } from "../../clients/pixellab/archive.ts";
import { centreOf, type Layout, type Point, type Size } from "./layout.ts";

/** Four bytes a pixel: red, green, blue, alpha. */
export interface Bitmap extends Size {
  data: Uint8Array;
}

export function blank({ width, height }: Size): Bitmap {
  return { width, height, data: new Uint8Array(width * height * 4) };
}

export function paste(target: Bitmap, { width, height, data }: Bitmap, { x, y }: Point): void {
  for (let row = 0; row < height; row++) {
    target.data.set(
      data.subarray(row * width * 4, (row + 1) * width * 4),
      ((y + row) * target.width + x) * 4,
    );
  }
}

/** The frame on a canvas the size of a cell, with its centre on the anchor. */
export async function drawCell({ png, width, height }: Frame, { cell, anchor }: Layout): Promise<Bitmap> {
  const data = await sharp(png, { ignoreIcc: true, limitInputPixels: width * height })
    .toColourspace("srgb").ensureAlpha().raw().toBuffer().catch((error: unknown) => {
      throw badArchive("one of its images is damaged", error);
    });
  const canvas = blank(cell);
  const centre = centreOf({ width, height });
  paste(canvas, { width, height, data }, { x: anchor.x - centre.x, y: anchor.y - centre.y });
  return canvas;
}

export function encodePng({ width, height, data }: Bitmap): Promise<Uint8Array> {
  return sharp(data, { raw: { width, height, channels: 4 } }).png().toBuffer();
}
