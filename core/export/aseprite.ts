/** A native Aseprite file: one layer, every frame, and a tag for each clip. Aseprite's `ase-file-specs.md` describes it. */
import { Buffer } from "node:buffer";
import { promisify } from "node:util";
import { deflate } from "node:zlib";
import { crop } from "../library/bitmaps.ts";
import type { PlacedClip, Sheet } from "./sheet.ts";

const FILE_MAGIC = 0xa5e0;
const FRAME_MAGIC = 0xf1fa;
const LAYER_CHUNK = 0x2004;
const CEL_CHUNK = 0x2005;
const TAGS_CHUNK = 0x2018;
const PALETTE_CHUNK = 0x2019;
const HEADER_BYTES = 128;
const RGBA_DEPTH = 32;
const VISIBLE_AND_EDITABLE = 3;
const COMPRESSED_IMAGE = 2;
const OPAQUE = 255;

const compress = promisify(deflate);
const zeros = (count: number): Uint8Array => new Uint8Array(count);
const byte = (...values: number[]): Uint8Array => Uint8Array.from(values);
const word = (...values: number[]): Uint8Array => byte(...values.flatMap((value) => [value, value >> 8]));
const dword = (...values: number[]): Uint8Array => word(...values.flatMap((value) => [value, value >>> 16]));

function text(value: string): Uint8Array {
  return Buffer.concat([word(Buffer.byteLength(value)), Buffer.from(value)]);
}

/** The file, each frame and each chunk all start with their own length and then their type. */
function block(type: number, ...parts: Uint8Array[]): Uint8Array {
  const length = parts.reduce((sum, part) => sum + part.length, 6);
  return Buffer.concat([dword(length), word(type), ...parts]);
}

function layer(name: string): Uint8Array {
  return block(LAYER_CHUNK, word(VISIBLE_AND_EDITABLE, 0, 0, 0, 0, 0), byte(OPAQUE), zeros(3), text(name));
}

function tags(clips: PlacedClip[]): Uint8Array {
  const entries = clips.flatMap(({ name, first, cells, loop }) => [
    word(first, first + cells.length - 1),
    // Played forwards, and either for ever or once.
    byte(0),
    word(loop ? 0 : 1),
    zeros(10),
    text(name),
  ]);
  return block(TAGS_CHUNK, word(clips.length), zeros(8), Buffer.concat(entries));
}

/** An RGBA file needs no palette. This one gives the artist the sprite's first 256 colours to paint with. */
function palette({ bitmap, clips }: Sheet): Uint8Array {
  const colours = new Set([0]);
  for (const cell of clips.flatMap(({ cells }) => cells.slice(0, 1)).slice(0, 8)) {
    for (const colour of new Uint32Array(crop(bitmap, cell).data.buffer)) colours.add(colour);
  }
  const entries = [...colours].slice(0, 256).map((colour) => Buffer.concat([word(0), dword(colour)]));
  return block(PALETTE_CHUNK, dword(entries.length, 0, entries.length - 1), zeros(8), ...entries);
}

export async function encodeAseprite(sheet: Sheet, name: string): Promise<Uint8Array> {
  const { bitmap, cell: { width, height }, clips } = sheet;
  const firstChunks = [palette(sheet), layer(name), tags(clips)];
  const frames: Uint8Array[] = [];
  for (const { cells, fps } of clips) {
    for (const pixels of await Promise.all(cells.map((cell) => compress(crop(bitmap, cell).data)))) {
      const place = [word(0, 0, 0), byte(OPAQUE), word(COMPRESSED_IMAGE, 0), zeros(5)];
      const cel = block(CEL_CHUNK, ...place, word(width, height), pixels);
      const chunks = frames.length === 0 ? [...firstChunks, cel] : [cel];
      const duration = Math.round(1000 / fps);
      frames.push(block(FRAME_MAGIC, word(chunks.length, duration, 0), dword(chunks.length), ...chunks));
    }
  }
  const header = zeros(HEADER_BYTES - 6);
  // After the depth: layers have an opacity; a speed that only old readers use; two reserved numbers; the
  // transparent index with its padding; the number of colours, where 0 is 256; and square pixels.
  header.set(
    Buffer.concat([
      word(frames.length, width, height, RGBA_DEPTH),
      dword(1),
      word(100),
      zeros(12),
      word(0),
      byte(1, 1),
    ]),
  );
  return block(FILE_MAGIC, header, Buffer.concat(frames));
}
