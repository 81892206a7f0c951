import { Buffer } from "node:buffer";
// @ts-types="@types/omggif"
import { GifWriter } from "omggif";
import sharp from "sharp";
import type { Size } from "./layout.ts";
import type { Bitmap } from "./pixels.ts";

const MAX_COLOURS = 256;
const CLEAR = -1;
const CLEAR_BEFORE_NEXT_FRAME = 2;

export interface Gif {
  bytes: Uint8Array;
  /** False if a frame has too many colours, or partly transparent pixels, which no GIF can hold. */
  isExact: boolean;
}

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
  const indices: number[] = [];
  let isExact = true;
  for (let at = 0; at < data.length; at += 4) {
    const alpha = pixels.getUint8(at + 3);
    isExact &&= alpha === 0 || alpha === 255;
    const colour = alpha < 128 ? CLEAR : pixels.getUint32(at) >>> 8;
    const index = colours.get(colour) ?? colours.size;
    if (index === MAX_COLOURS) return undefined;
    colours.set(colour, index);
    indices.push(index);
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

async function withFewerColours(frames: Bitmap[], { width, height }: Size, fps: number): Promise<Gif> {
  const raw = { width, height: height * frames.length, channels: 4, pageHeight: height } as const;
  const delay = frames.map((_, index) => delayOf(index, fps) * 10);
  const bytes = await sharp(Buffer.concat(frames.map(({ data }) => data)), { raw })
    .gif({ delay, loop: 0, dither: 0, keepDuplicateFrames: true }).toBuffer();
  return { bytes, isExact: false };
}

/** A looping GIF. Each frame has a palette of its own, so only one frame's colours need to fit in 256. */
export async function encodeGif(frames: Bitmap[], size: Size, fps: number): Promise<Gif> {
  const { width, height } = size;
  // At worst a pixel takes 12 bits, and a frame's palette and headers 800 bytes.
  const buffer = new Uint8Array(frames.length * (width * height * 2 + 1024));
  const writer = new GifWriter(buffer, width, height, { loop: 0 });
  let isExact = true;
  for (const [index, frame] of frames.entries()) {
    const indexed = indexColours(frame);
    if (!indexed) return await withFewerColours(frames, size, fps);
    const { indices, palette, transparent } = indexed;
    const timing = { delay: delayOf(index, fps), disposal: CLEAR_BEFORE_NEXT_FRAME };
    writer.addFrame(0, 0, width, height, indices, { palette, transparent, ...timing });
    isExact &&= indexed.isExact;
  }
  return { bytes: buffer.slice(0, writer.end()), isExact };
}
