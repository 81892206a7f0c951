/** Writes the pixel typeface as a TrueType file, with a square outline for each dot. */
import { Buffer } from "node:buffer";
import { type Dot, EM, FIRST_CODE, glyphs } from "./glyphs.ts";

/** Font units to a dot. */
const DOT = 128;
const ASCENT = 7 * DOT;
const WIDEST = 6 * DOT;

/** Big-endian 16-bit words, in which the format writes nearly everything. */
function words(...values: number[]): Buffer {
  return Buffer.from(values.flatMap((value) => [value >> 8 & 255, value & 255]));
}

const long = (value: number): number[] => [value >>> 16, value];
const zeros = (count: number): number[] => Array(count).fill(0);
const padded = (bytes: Buffer): Buffer => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3)]);
const leftOf = (dots: Dot[]): number => (dots[0]?.[0] ?? 0) * DOT;

function checksum(bytes: Buffer): number {
  let sum = 0;
  for (let at = 0; at < bytes.length; at += 4) sum = sum + bytes.readUInt32BE(at) >>> 0;
  return sum;
}

function outline(dots: Dot[]): Buffer {
  if (dots.length === 0) return Buffer.alloc(0);
  const xs = dots.flatMap(([column]) => [column, column + 1, column + 1, column].map((x) => x * DOT));
  const ys = dots.flatMap(([, row]) => [row, row, row + 1, row + 1].map((y) => ASCENT - y * DOT));
  const deltas = (values: number[]) => values.map((value, index) => value - (values[index - 1] ?? 0));
  const bounds = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  return padded(Buffer.concat([
    words(dots.length, ...bounds, ...dots.map((_, index) => index * 4 + 3), 0),
    Buffer.alloc(xs.length, 1),
    words(...deltas(xs), ...deltas(ys)),
  ]));
}

function offsetsOf(parts: Buffer[], start = 0): number[] {
  let end = start;
  return [start, ...parts.map(({ length }) => end += length)];
}

function nameTable(family: string, weight: string): Buffer {
  const postScript = `${family.replace(/[^A-Za-z0-9]/g, "").slice(0, 50) || "Pixel"}-${weight}`;
  const names = [family, weight, postScript, `${family} ${weight}`, "Version 1.0", postScript]
    .map((name) => Buffer.from(name, "utf16le").swap16());
  const offsets = offsetsOf(names);
  const records = names.flatMap(({ length }, index) => [3, 1, 0x409, index + 1, length, offsets[index] ?? 0]);
  return Buffer.concat([words(0, names.length, 6 + 12 * names.length, ...records), ...names]);
}

function tablesOf(family: string, weight: string): Record<string, Buffer> {
  const isBold = weight === "Bold";
  // Glyph 0 stands for every character that is missing.
  const all = [[], ...glyphs(isBold)];
  const outlines = all.map(outline);
  const last = FIRST_CODE + all.length - 2;
  const advance = (isBold ? 7 : 6) * DOT;
  const mostDots = Math.max(...all.map(({ length }) => length));
  const scripts = [4 * DOT, 4 * DOT, 0, DOT, 4 * DOT, 4 * DOT, 0, 3 * DOT, DOT, 3 * DOT];
  const segments = [last, 0xffff, 0, FIRST_CODE, 0xffff, 1 - FIRST_CODE, 1, 0, 0];
  // In the order of their tags, as the directory must be.
  return {
    "OS/2": Buffer.concat([
      words(1, advance, isBold ? 700 : 400, 5, 0, ...scripts, ...zeros(6), ...long(1), ...zeros(6)),
      Buffer.from("NONE"),
      words(isBold ? 0x20 : 0x40, FIRST_CODE, last, ASCENT, -DOT, 0, ASCENT, DOT, ...long(1), ...long(0)),
    ]),
    cmap: words(0, 1, 3, 1, ...long(12), 4, 32, 0, 4, 4, 1, 0, ...segments),
    glyf: Buffer.concat(outlines),
    head: Buffer.concat([
      words(1, 0, 1, 0, ...long(0), ...long(0x5f0f3cf5), 3, EM * DOT, ...zeros(8)),
      words(0, 0, WIDEST, ASCENT, isBold ? 1 : 0, EM, 2, 1, 0),
    ]),
    hhea: words(1, 0, ASCENT, -DOT, 0, advance, 0, 0, WIDEST, 1, ...zeros(7), all.length),
    hmtx: words(...all.flatMap((dots) => [advance, leftOf(dots)])),
    loca: words(...offsetsOf(outlines).flatMap(long)),
    maxp: words(1, 0, all.length, mostDots * 4, mostDots, 0, 0, 1, ...zeros(8)),
    name: nameTable(family, weight),
    post: words(3, 0, 0, 0, -DOT, DOT, ...long(1), ...zeros(8)),
  };
}

export function buildTtf(family: string, weight: string): Buffer<ArrayBuffer> {
  const tables = Object.entries(tablesOf(family, weight));
  const bodies = tables.map(([, table]) => padded(table));
  const offsets = offsetsOf(bodies, 12 + 16 * tables.length);
  const directory = tables.flatMap(([tag, table], index) => [
    Buffer.from(tag),
    words(...[checksum(padded(table)), offsets[index] ?? 0, table.length].flatMap(long)),
  ]);
  const file = Buffer.concat([
    words(1, 0, tables.length, 128, 3, tables.length * 16 - 128),
    ...directory,
    ...bodies,
  ]);
  const head = offsets[tables.findIndex(([tag]) => tag === "head")] ?? 0;
  file.writeUInt32BE(0xb1b0afba - checksum(file) >>> 0, head + 8);
  return file;
}
