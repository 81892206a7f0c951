/** A synchronous PNG writer and reader, which keeps the product's image library out of what it is tested against. */
import { Buffer } from "node:buffer";
import { crc32, deflateSync, inflateSync } from "node:zlib";
import { blank, type Pixels } from "./pixels.ts";

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([uint32(body.length - 4), body, uint32(crc32(body))]);
}

export function encodePng({ width, height, data }: Pixels): Buffer<ArrayBuffer> {
  const stride = width * 4;
  const rows = Buffer.alloc((stride + 1) * height);
  for (let y = 0; y < height; y++) {
    rows.set(data.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1);
  }
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", uint32(width), uint32(height), Uint8Array.of(8, 6, 0, 0, 0)),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND"),
  ]);
}

/** Samples to a pixel, by colour type. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4];

function chunksOf(file: Buffer, type: string): Buffer {
  const found = [];
  for (let at = 8; at + 12 <= file.length; at += 12 + file.readUInt32BE(at)) {
    if (file.toString("latin1", at + 4, at + 8) === type) {
      found.push(file.subarray(at + 8, at + 8 + file.readUInt32BE(at)));
    }
  }
  return Buffer.concat(found);
}

function predicted(filter: number, left: number, above: number, corner: number): number {
  if (filter < 4) return [0, left, above, left + above >> 1][filter] ?? 0;
  const error = (value: number) => Math.abs(left + above - corner - value);
  return [left, above, corner].reduce((best, value) => error(value) < error(best) ? value : best);
}

function unfilter(rows: Buffer, stride: number, pixelBytes: number): void {
  for (let start = 0; start < rows.length; start += stride) {
    const filter = rows.readUInt8(start);
    for (let at = start + 1; filter > 0 && at < start + stride; at++) {
      const hasLeft = at - pixelBytes > start;
      const [left = 0, corner = 0] = hasLeft ? [rows[at - pixelBytes], rows[at - stride - pixelBytes]] : [];
      rows[at] = (rows[at] ?? 0) + predicted(filter, left, rows[at - stride] ?? 0, corner);
    }
  }
}

/** Throws if the file is damaged or interlaced. */
export function decodePng(file: Buffer): Pixels {
  const [width, height] = [file.readUInt32BE(16), file.readUInt32BE(20)];
  const [depth = 8, type = 6, , , interlace] = file.subarray(24);
  const channels = CHANNELS[type] ?? 0;
  const stride = 1 + Math.ceil(width * channels * depth / 8);
  const rows = inflateSync(chunksOf(file, "IDAT"));
  if (interlace || rows.length !== stride * height) throw new Error("Not a whole, plain PNG");
  unfilter(rows, stride, Math.ceil(channels * depth / 8));

  const [palette, alphas] = [chunksOf(file, "PLTE"), chunksOf(file, "tRNS")];
  // Of 16 bits, only the first 8 are read.
  const bits = Math.min(8, depth);
  const largest = 2 ** bits - 1;
  const image = blank(width, height);
  for (let at = 0; at < width * height; at++) {
    const sample = (channel: number) => {
      const bit = (at % width * channels + channel) * depth;
      return (rows[Math.floor(at / width) * stride + 1 + (bit >> 3)] ?? 0) >> 8 - bits - bit % 8 & largest;
    };
    const first = sample(0);
    const grey = first * 255 / largest;
    if (type === 3) {
      image.data.set([...palette.subarray(first * 3, first * 3 + 3), alphas[first] ?? 255], at * 4);
    } else if (channels < 3) image.data.set([grey, grey, grey, type === 4 ? sample(1) : 255], at * 4);
    else image.data.set([first, sample(1), sample(2), type === 6 ? sample(3) : 255], at * 4);
  }
  return image;
}
