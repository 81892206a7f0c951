import { Buffer } from "node:buffer";
// @ts-types="@types/omggif"
import { GifWriter } from "omggif";
import sharp from "sharp";
import type { Size } from "../../common/geometry.ts";
import type { Bitmap } from "../library/bitmaps.ts";
import type { Clip } from "./clips.ts";

const MAX_COLOURS = 256;
const CLEAR = -1;
const CLEAR_BEFORE_NEXT_FRAME = 2;

export interface Gif {
  bytes: Uint8Array;
  /** False if a frame has too many colours, or partly transparent pixels, which no GIF can hold. */
  isExact: boolean;
}

type Timing = Pick<Clip, "fps" | "loop">;

interface IndexedFrame {
  palette: number[];
  indices: number[];
  transparent?: number;
  isExact: boolean;
}

/** `undefined` if the frame needs more colours than a palette has. */
function indexColours({ data }: Bitmap): IndexedFrame | undefined {
  const pixels = new DataView(data.buffer, data.byteOffset, data.length);
  const colours = new Map<number, number>();
  const indices = new Array<number>(data.length / 4);
  let isExact = true;
  let previous: number | undefined;
  let index = 0;
  for (let at = 0; at < indices.length; at++) {
    const pixel = pixels.getUint32(at * 4);
    // Pixel art is mostly runs of one colour, which need no look-up.
    if (pixel !== previous) {
      const alpha = pixel & 255;
      isExact &&= alpha === 0 || alpha === 255;
      const colour = alpha < 128 ? CLEAR : pixel >>> 8;
      index = colours.get(colour) ?? colours.size;
      if (index === MAX_COLOURS) return undefined;
      colours.set(colour, index);
      previous = pixel;
    }
    indices[at] = index;
  }
  // Some decoders clear to an opaque background after a frame that names no transparent colour.
  if (!colours.has(CLEAR) && colours.size < MAX_COLOURS) colours.set(CLEAR, colours.size);
  const palette = Array.from(colours.keys(), (colour) => Math.max(0, colour));
  while (palette.length < 2 || !Number.isInteger(Math.log2(palette.length))) palette.push(0);
  return { palette, indices, transparent: colours.get(CLEAR), isExact };
}

/** In hundredths of a second, rounded so that errors do not add up: 8 a second is 13, 12, 13, 12. */
function delayOf(frame: number, fps: number): number {
  return Math.round((frame + 1) * 100 / fps) - Math.round(frame * 100 / fps);
}

async function withFewerColours(
  frames: Bitmap[],
  { width, height }: Size,
  { fps, loop }: Timing,
): Promise<Gif> {
  const raw = { width, height: height * frames.length, channels: 4, pageHeight: height } as const;
  const delay = frames.map((_, index) => delayOf(index, fps) * 10);
  const bytes = await sharp(Buffer.concat(frames.map(({ data }) => data)), { raw })
    .gif({ delay, loop: loop ? 0 : 1, dither: 0, keepDuplicateFrames: true }).toBuffer();
  return { bytes, isExact: false };
}

/** Each frame has a palette of its own, so only one frame's colours need to fit in 256. */
export async function encodeGif(frames: Bitmap[], size: Size, timing: Timing): Promise<Gif> {
  const { width, height } = size;
  // At worst a pixel takes 12 bits, and a frame's palette and headers 800 bytes.
  const buffer = new Uint8Array(frames.length * (width * height * 2 + 1024));
  const writer = new GifWriter(buffer, width, height, timing.loop ? { loop: 0 } : {});
  let isExact = true;
  for (const [index, frame] of frames.entries()) {
    const indexed = indexColours(frame);
    if (!indexed) return await withFewerColours(frames, size, timing);
    const { indices, palette, transparent } = indexed;
    const shown = { delay: delayOf(index, timing.fps), disposal: CLEAR_BEFORE_NEXT_FRAME };
    writer.addFrame(0, 0, width, height, indices, { palette, transparent, ...shown });
    isExact &&= indexed.isExact;
  }
  return { bytes: buffer.slice(0, writer.end()), isExact };
}
