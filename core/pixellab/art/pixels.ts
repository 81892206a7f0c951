/** Exact changes to pixels. None blends, so no new colour appears. */
import { setImmediate } from "node:timers/promises";
import type { Box, Size } from "../../../common/geometry.ts";
import { type Bitmap, blank, crop, paste } from "../../library/bitmaps.ts";

/** A few milliseconds of work with the largest palette, after which other calls get a turn. */
const PIXELS_PER_TURN = 8192;

function channelsOf(hex: string): [number, number, number] {
  const colour = parseInt(hex.slice(1), 16);
  return [colour >> 16, colour >> 8 & 255, colour & 255];
}

/** By the "redmean" distance, which is close to how different two colours look. */
function nearest(palette: [number, number, number][], [red = 0, green = 0, blue = 0]: Uint8Array): number[] {
  let [best, least] = [[red, green, blue], Infinity];
  for (const colour of palette) {
    const mean = (red + colour[0]) / 512;
    const distance = (2 + mean) * (red - colour[0]) ** 2 + 4 * (green - colour[1]) ** 2 +
      (3 - mean) * (blue - colour[2]) ** 2;
    if (distance < least) [best, least] = [colour, distance];
  }
  return best;
}

/** Gives each visible pixel the nearest of the `#rrggbb` colours, and keeps its alpha. */
export async function snap(bitmap: Bitmap, colours: string[]): Promise<Bitmap> {
  const palette = colours.map(channelsOf);
  const data = new Uint8Array(bitmap.data);
  const pixels = new Uint32Array(data.buffer);
  const known = new Map<number, number[]>();
  for (let index = 0; index < pixels.length; index++) {
    if ((index + 1) % PIXELS_PER_TURN === 0) await setImmediate();
    if (data[index * 4 + 3] === 0) continue;
    const pixel = pixels[index] ?? 0;
    const colour = known.get(pixel) ?? nearest(palette, data.subarray(index * 4, index * 4 + 3));
    known.set(pixel, colour);
    data.set(colour, index * 4);
  }
  return { ...bitmap, data };
}

function paint(size: Size, colourAt: (x: number, y: number) => ArrayLike<number>): Bitmap {
  const bitmap = blank(size);
  for (let y = 0; y < size.height; y++) {
    for (let x = 0; x < size.width; x++) bitmap.data.set(colourAt(x, y), (y * size.width + x) * 4);
  }
  return bitmap;
}

/** Fills a bitmap of `size` from `source`, whose column and row for each of its own are given. */
function rearrange(
  source: Bitmap,
  size: Size,
  column: (x: number) => number,
  row: (y: number) => number,
): Bitmap {
  const result = blank(size);
  // A copy, since a decoder's bytes need not be aligned to whole pixels.
  const from = new Uint32Array(new Uint8Array(source.data).buffer);
  const to = new Uint32Array(result.data.buffer);
  for (let y = 0; y < size.height; y++) {
    const start = row(y) * source.width;
    for (let x = 0; x < size.width; x++) to[y * size.width + x] = from[start + column(x)] ?? 0;
  }
  return result;
}

export function mirror(bitmap: Bitmap): Bitmap {
  return rearrange(bitmap, bitmap, (x) => bitmap.width - 1 - x, (y) => y);
}

/** Each pixel takes the colour that lies under its centre. */
export function resize(bitmap: Bitmap, size: Size): Bitmap {
  const [across, down] = [bitmap.width / size.width, bitmap.height / size.height];
  return rearrange(bitmap, size, (x) => Math.floor((x + 0.5) * across), (y) => Math.floor((y + 0.5) * down));
}

/** The part in `box`, which is transparent wherever it reaches outside the bitmap. */
export function cut(bitmap: Bitmap, box: Box): Bitmap {
  const [x, y] = [Math.max(0, box.x), Math.max(0, box.y)];
  const width = Math.min(bitmap.width, box.x + box.width) - x;
  const height = Math.min(bitmap.height, box.y + box.height) - y;
  const part = blank(box);
  if (width > 0 && height > 0) {
    paste(part, crop(bitmap, { x, y, width, height }), { x: x - box.x, y: y - box.y });
  }
  return part;
}

/** Where a picture of `size` lies when it is centred on `canvas`, as the frames of a sprite are. */
export function centred({ width, height }: Size, canvas: Size): Box {
  return { x: (canvas.width >> 1) - (width >> 1), y: (canvas.height >> 1) - (height >> 1), width, height };
}

export function pad(bitmap: Bitmap, canvas: Size): Bitmap {
  return cut(bitmap, centred(canvas, bitmap));
}

/** The smallest box round its visible pixels, if it has any. */
export function visibleBox({ data, width, height }: Bitmap): Box | undefined {
  let [left, top, right, bottom] = [width, height, -1, -1];
  for (let index = 0; index < width * height; index++) {
    if (data[index * 4 + 3] === 0) continue;
    bottom = Math.floor(index / width);
    top = Math.min(top, bottom);
    left = Math.min(left, index % width);
    right = Math.max(right, index % width);
  }
  return right < 0 ? undefined : { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
}

export function hasTransparency({ data }: Bitmap): boolean {
  return data.some((value, at) => at % 4 === 3 && value < 255);
}

/** A palette as a picture. PixelLab refuses one with only a pixel for each colour. */
export function swatch(colours: string[]): Bitmap {
  const palette = colours.map((hex) => [...channelsOf(hex), 255]);
  const block = (x: number, y: number): number => (y >> 2) * 16 + (x >> 2);
  return paint({ width: 64, height: 64 }, (x, y) => palette[block(x, y) % palette.length] ?? []);
}

/** Pure white where `isDrawn` holds, and otherwise pure black. */
export function maskWhere(size: Size, isDrawn: (x: number, y: number) => boolean): Bitmap {
  return paint(size, (x, y) => isDrawn(x, y) ? [255, 255, 255, 255] : [0, 0, 0, 255]);
}

export function isLight({ data, width }: Bitmap, x: number, y: number): boolean {
  const [red = 0, green = 0, blue = 0, alpha = 0] = data.subarray((y * width + x) * 4);
  return alpha >= 128 && red + green + blue >= 384;
}
