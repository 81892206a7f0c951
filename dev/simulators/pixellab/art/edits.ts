/** Cheap stand-ins for what the models do to a picture that they are given. */
import { crc32 } from "node:zlib";
import type { Maybe, Size } from "../model.ts";
import { colourAt, mix, paint, type Pixels } from "./pixels.ts";
import { colourIn } from "./words.ts";

const channels = (colour: number): number[] => [colour >> 16, colour >> 8 & 255, colour & 255];

function distance(a: number, b: number): number {
  return Math.hypot((a >> 16) - (b >> 16), (a >> 8 & 255) - (b >> 8 & 255), (a & 255) - (b & 255));
}

function recoloured(image: Pixels, change: (colour: number) => number): Pixels {
  const known = new Map<number, number>();
  return paint(image.width, image.height, (x, y) => {
    const colour = colourAt(image, x, y);
    if (colour === undefined) return;
    if (!known.has(colour)) known.set(colour, change(colour));
    return known.get(colour);
  });
}

export function inPalette(image: Pixels, hexColours: Maybe<string[]>): Pixels {
  if (!hexColours) return image;
  const palette = hexColours.map((hex) => parseInt(hex.replace("#", ""), 16));
  return recoloured(
    image,
    (colour) => palette.reduce((a, b) => distance(b, colour) < distance(a, colour) ? b : a),
  );
}

/** Toward the colour that the words name. Outlines stay dark. */
export function tinted(image: Pixels, words: string): Pixels {
  const tint = colourIn(words) ?? crc32(words) & 0xffffff;
  return recoloured(image, (colour) => mix(colour, tint, Math.min(0.7, Math.max(...channels(colour)) / 255)));
}

export function resized(image: Pixels, { width, height }: Size): Pixels {
  return paint(
    width,
    height,
    (x, y) => colourAt(image, (x + 0.5) * image.width / width, (y + 0.5) * image.height / height),
  );
}

export function opaque(image: Pixels, background: (x: number, y: number) => number = () => 0xffffff): Pixels {
  return paint(image.width, image.height, (x, y) => colourAt(image, x, y) ?? background(x, y));
}

export function pixelated(image: Pixels, size: Size): Pixels {
  return recoloured(opaque(resized(image, size)), (colour) => colour & 0xf0f0f0 | colour >> 4 & 0x0f0f0f);
}

/** Clears what is like a corner's colour and connected to it. */
export function withoutBackground(image: Pixels): Pixels {
  const { width, height } = image;
  const cleared = new Set<number>();
  for (const corner of [[0, 0], [width - 1, 0], [0, height - 1], [width - 1, height - 1]] as const) {
    const background = colourAt(image, corner[0], corner[1]);
    const reached: (readonly [number, number])[] = background === undefined ? [] : [corner];
    for (const [x, y] of reached) {
      const colour = colourAt(image, x, y);
      if (colour === undefined || cleared.has(y * width + x) || distance(colour, background ?? 0) > 60) {
        continue;
      }
      cleared.add(y * width + x);
      reached.push([x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]);
    }
  }
  return paint(width, height, (x, y) => cleared.has(y * width + x) ? undefined : colourAt(image, x, y));
}

/** Puts `patch` where the mask is white. */
export function inpainted(image: Pixels, mask: Pixels, patch: (x: number, y: number) => number): Pixels {
  const isMasked = (x: number, y: number) => (colourAt(mask, x, y) ?? 0) >= 0x800000;
  return paint(image.width, image.height, (x, y) => isMasked(x, y) ? patch(x, y) : colourAt(image, x, y));
}

/** Narrower from the side, mirrored when facing left, and darker from behind. */
export function turned(image: Pixels, eighths: number): Pixels {
  if (eighths === 0) return image;
  const angle = eighths * Math.PI / 4;
  const scale = (0.6 + 0.4 * Math.abs(Math.cos(angle))) * (eighths > 4 ? -1 : 1);
  const middle = image.width / 2;
  const narrow = paint(
    image.width,
    image.height,
    (x, y) => colourAt(image, middle + (x + 0.5 - middle) / scale, y),
  );
  return recoloured(narrow, (colour) => mix(colour, 0, 0.15 * (1 - Math.cos(angle))));
}

/** One frame of a sway and bounce, where `phase` goes from 0 to 1. */
export function swayed(image: Pixels, phase: number): Pixels {
  const { width, height } = image;
  const [lean, squash] = [Math.sin(phase * 2 * Math.PI) * 0.12, 1 + Math.sin(phase * Math.PI) * 0.12];
  return paint(
    width,
    height,
    (x, y) => colourAt(image, x + 0.5 + (height - y) * lean, height - (height - y - 0.5) * squash),
  );
}

/** The upper middle of a figure, enlarged. */
export function headOf(image: Pixels, side: number): Pixels {
  const reach = Math.min(image.width, image.height) * 0.6;
  return paint(
    side,
    side,
    (x, y) => colourAt(image, (image.width - reach) / 2 + x * reach / side, y * reach / side),
  );
}

/** The colours of an image, in hex. */
export function coloursOf(image: Pixels): string[] {
  const colours = new Set<number>();
  for (let at = 0; at < image.width * image.height; at++) {
    colours.add(colourAt(image, at % image.width, Math.floor(at / image.width)) ?? 0);
  }
  return [...colours].map((colour) => colour.toString(16).padStart(6, "0"));
}
