/** Images that callers send, and images as replies carry them. */
import { Buffer } from "node:buffer";
import type { Pixels } from "./art/pixels.ts";
import { decodePng, encodePng } from "./art/png.ts";
import { demand, Refusal } from "./faults.ts";
import type { Size } from "./model.ts";
import type { Picture } from "./pictures.ts";
import type { World } from "./world.ts";

export const square = (side: number): Size => ({ width: side, height: side });

export const areaOf = ({ width, height }: Size): number => width * height;

export const isSameSize = (a: Size, b: Size): boolean => a.width === b.width && a.height === b.height;

function jpegSize(bytes: Buffer): Size | undefined {
  for (let at = 2; at + 9 < bytes.length; at += 2 + bytes.readUInt16BE(at + 2)) {
    const isFrameHeader = [0xffc0, 0xffc1, 0xffc2].includes(bytes.readUInt16BE(at));
    if (isFrameHeader) return { width: bytes.readUInt16BE(at + 7), height: bytes.readUInt16BE(at + 5) };
  }
}

function pngSize(bytes: Buffer): Size | undefined {
  const isWhole = bytes.toString("latin1", 1, 4) === "PNG" && bytes.length > 32 && bytes.includes("IEND");
  return isWhole ? { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) } : undefined;
}

/** The size of a whole PNG in bare base64. A path, a data URL or a truncated image is refused. */
export function imageSize(base64: string, largest = 256, { takesJpeg = false } = {}): Size {
  const bytes = Buffer.from(/^[A-Za-z0-9+/]+={0,2}$/.test(base64) ? base64 : "", "base64");
  const size = takesJpeg && base64.startsWith("/9j/") ? jpegSize(bytes) : pngSize(bytes);
  demand(size, "could not decode image: expected base64 PNG data");
  demand(Math.max(size.width, size.height) <= largest, `image must be at most ${largest}x${largest}`);
  return size;
}

export function imagePixels(base64: string, largest: number): Pixels {
  imageSize(base64, largest);
  try {
    return decodePng(Buffer.from(base64, "base64"));
  } catch {
    throw new Refusal("error: could not decode image");
  }
}

export function inlineImage(pixels: Pixels): object {
  return { type: "base64", base64: encodePng(pixels).toString("base64"), format: "png" };
}

export function jobImage({ switches: { jobImages } }: World, { pixels, base64 }: Picture): object {
  const { width, height, data } = pixels;
  if (jobImages === "png") return { type: "base64", base64, width, height };
  if (jobImages === "data-url") {
    return { type: "base64", base64: `data:image/png;base64,${base64}`, width, height };
  }
  const type = jobImages === "rgba" ? "base64" : jobImages;
  return { type, base64: Buffer.from(data).toString("base64"), width, height };
}
