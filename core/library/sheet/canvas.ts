/** Painting on a bitmap. Whatever falls outside it is left out. */
import type { Box, Size } from "../../../common/geometry.ts";
import type { Bitmap } from "../bitmaps.ts";
import { dotsOf, GLYPH_WIDTH, printable } from "./font.ts";

type Grey = number;

const SQUARE = 8;
const SQUARE_GREYS = [204, 186] as const;

/** The part of `box` that is on `target`. */
function visible(target: Bitmap, { x, y, width, height }: Box): Size {
  return { width: Math.min(width, target.width - x), height: Math.min(height, target.height - y) };
}

export function fill(target: Bitmap, box: Box, grey: Grey): void {
  const { data } = target;
  const { width, height } = visible(target, box);
  if (width <= 0 || height <= 0) return;
  const start = (box.y * target.width + box.x) * 4;
  const end = start + width * 4;
  data.fill(grey, start, end);
  for (let alpha = start + 3; alpha < end; alpha += 4) data[alpha] = 255;
  for (let y = 1; y < height; y++) data.copyWithin(start + y * target.width * 4, start, end);
}

/** Mid greys, so that both black outlines and white highlights stand out. */
export function checkerboard(target: Bitmap, box: Box): void {
  const { width, height } = visible(target, box);
  if (width <= 0) return;
  // Two rows of squares are painted, and the rest are copies of them.
  for (let y = 0; y < Math.min(height, 2 * SQUARE); y += SQUARE) {
    for (let x = 0; x < width; x += SQUARE) {
      const size = { width: Math.min(SQUARE, width - x), height: Math.min(SQUARE, height - y) };
      fill(target, { x: box.x + x, y: box.y + y, ...size }, SQUARE_GREYS[(x + y) / SQUARE % 2 === 1 ? 1 : 0]);
    }
  }
  for (let y = 2 * SQUARE; y < height; y++) {
    const from = ((box.y + y - 2 * SQUARE) * target.width + box.x) * 4;
    target.data.copyWithin(from + 2 * SQUARE * target.width * 4, from, from + width * 4);
  }
}

function blend(target: Uint8Array, to: number, source: Uint8Array, from: number): void {
  const over = (source[from + 3] ?? 0) / 255;
  const under = (target[to + 3] ?? 0) / 255 * (1 - over);
  for (let channel = 0; channel < 3; channel++) {
    const mixed = (source[from + channel] ?? 0) * over + (target[to + channel] ?? 0) * under;
    target[to + channel] = Math.round(mixed / (over + under));
  }
  target[to + 3] = Math.round((over + under) * 255);
}

/** Lays `source` over what is there, stretched to `box` with no smoothing. */
export function draw(target: Bitmap, source: Bitmap, box: Box): void {
  const { width, height } = visible(target, box);
  const [above, below] = [source.data, target.data];
  const columns = Int32Array.from({ length: width }, (_, x) => Math.floor(x * source.width / box.width));
  for (let y = 0; y < height; y++) {
    const row = Math.floor(y * source.height / box.height) * source.width;
    const start = ((box.y + y) * target.width + box.x) * 4;
    for (let x = 0; x < width; x++) {
      const from = (row + (columns[x] ?? 0)) * 4;
      const to = start + x * 4;
      const alpha = above[from + 3];
      if (alpha === 255) {
        for (let channel = 0; channel < 4; channel++) below[to + channel] = above[from + channel] ?? 0;
      } else if (alpha) blend(below, to, above, from);
    }
  }
}

/** One line, with dots `scale` pixels wide, cut short where it would leave the box. */
export function write(
  target: Bitmap,
  text: string,
  box: Omit<Box, "height">,
  scale: number,
  grey: Grey,
): void {
  const maxCharacters = Math.floor((box.width / scale + 1) / GLYPH_WIDTH);
  const whole = printable(text);
  const line = whole.length > maxCharacters ? `${whole.slice(0, Math.max(0, maxCharacters - 2))}..` : whole;
  for (const { x, y } of dotsOf(line)) {
    fill(target, { x: box.x + x * scale, y: box.y + y * scale, width: scale, height: scale }, grey);
  }
}
