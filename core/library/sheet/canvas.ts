/** Painting on a bitmap. Whatever falls outside it is left out. */
import type { Bitmap, Size } from "../bitmaps.ts";
import { dotsOf, GLYPH_WIDTH, printable } from "./font.ts";

export type Box = Size & { x: number; y: number };
type Grey = number;

const SQUARE = 8;
const SQUARE_GREYS = [204, 186] as const;

function eachPixel(target: Bitmap, box: Box, paint: (offset: number, x: number, y: number) => void): void {
  const [width, height] = [
    Math.min(box.width, target.width - box.x),
    Math.min(box.height, target.height - box.y),
  ];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) paint(((box.y + y) * target.width + box.x + x) * 4, x, y);
  }
}

function setGrey({ data }: Bitmap, offset: number, grey: Grey): void {
  data[offset] = data[offset + 1] = data[offset + 2] = grey;
  data[offset + 3] = 255;
}

export function fill(target: Bitmap, box: Box, grey: Grey): void {
  eachPixel(target, box, (offset) => setGrey(target, offset, grey));
}

/** Mid greys, so that both black outlines and white highlights stand out. */
export function checkerboard(target: Bitmap, box: Box): void {
  eachPixel(target, box, (offset, x, y) => {
    const isOdd = (Math.floor(x / SQUARE) + Math.floor(y / SQUARE)) % 2 === 1;
    setGrey(target, offset, SQUARE_GREYS[isOdd ? 1 : 0]);
  });
}

/** Lays `source` over what is there, stretched to `box` with no smoothing. */
export function draw(target: Bitmap, source: Bitmap, box: Box): void {
  eachPixel(target, box, (to, x, y) => {
    const row = Math.floor(y * source.height / box.height);
    const from = (row * source.width + Math.floor(x * source.width / box.width)) * 4;
    const over = (source.data[from + 3] ?? 0) / 255;
    if (over === 0) return;
    const under = (target.data[to + 3] ?? 0) / 255 * (1 - over);
    for (let channel = 0; channel < 3; channel++) {
      const mixed = (source.data[from + channel] ?? 0) * over + (target.data[to + channel] ?? 0) * under;
      target.data[to + channel] = Math.round(mixed / (over + under));
    }
    target.data[to + 3] = Math.round((over + under) * 255);
  });
}

/** One line, with dots `scale` pixels wide, cut short where it would leave the box. */
export function write(
  target: Bitmap,
  text: string,
  box: Omit<Box, "height">,
  scale: number,
  grey: Grey,
): void {
  const room = Math.floor((box.width / scale + 1) / GLYPH_WIDTH);
  const whole = printable(text);
  const line = whole.length > room ? `${whole.slice(0, Math.max(0, room - 2))}..` : whole;
  for (const { x, y } of dotsOf(line)) {
    fill(target, { x: box.x + x * scale, y: box.y + y * scale, width: scale, height: scale }, grey);
  }
}
