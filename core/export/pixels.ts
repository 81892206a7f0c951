/** Pixels are only ever copied: blending or colour management would change them. */
import { Failure } from "../../common/errors.ts";
import type { Box, Size } from "../../common/geometry.ts";
import { type Bitmap, crop, openImage, paste, toBitmap } from "../library/bitmaps.ts";

/** Swaps left and right within `box`. */
export function flip({ data, width }: Bitmap, box: Box): void {
  const pixels = new Uint32Array(data.buffer, data.byteOffset, data.length / 4);
  for (let y = box.y; y < box.y + box.height; y++) {
    pixels.subarray(y * width + box.x, y * width + box.x + box.width).reverse();
  }
}

/** Repeats the outermost pixels of `box` outwards, so that a sample just outside it has the same colour. */
export function extrude(sheet: Bitmap, { x, y, width, height }: Box, margin: number): void {
  const left = crop(sheet, { x, y, width: 1, height });
  const right = crop(sheet, { x: x + width - 1, y, width: 1, height });
  for (let step = 1; step <= margin; step++) {
    paste(sheet, left, { x: x - step, y });
    paste(sheet, right, { x: x + width - 1 + step, y });
  }
  const row = { x: x - margin, width: width + 2 * margin, height: 1 };
  const top = crop(sheet, { ...row, y });
  const bottom = crop(sheet, { ...row, y: y + height - 1 });
  for (let step = 1; step <= margin; step++) {
    paste(sheet, top, { x: row.x, y: y - step });
    paste(sheet, bottom, { x: row.x, y: y + height - 1 + step });
  }
}

export function damagedImage(path: string, cause?: unknown): Failure {
  const message = `The image ${path} is damaged. Export other animations or assets, or make it again.`;
  return new Failure("bad_archive", message, { cause });
}

/** `size` is what the image's header declared, and `path` names it if it cannot be read. */
export async function decode(bytes: Uint8Array, { width, height }: Size, path: string): Promise<Bitmap> {
  try {
    return await toBitmap(await openImage(bytes, { ignoreIcc: true, limitInputPixels: width * height }));
  } catch (error) {
    throw damagedImage(path, error);
  }
}
