/** A synchronous PNG writer, which keeps the product's image library out of what it is tested against. */
import { Buffer } from "node:buffer";
import { crc32, deflateSync } from "node:zlib";
import type { Pixels } from "./stage.ts";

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
