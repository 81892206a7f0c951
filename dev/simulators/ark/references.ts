/** Decodes and measures the images in a request. Nothing is ever fetched. */
import { Buffer } from "node:buffer";
import { invalid, Refusal } from "./errors.ts";
import type { Bucket } from "./files.ts";

const FORMATS = ["jpeg", "png", "webp", "bmp", "tiff", "gif", "heic", "heif"];
const MAX_PIXELS = 36_000_000;

export interface Measured {
  format: string;
  width: number;
  height: number;
  hasAlpha: boolean;
  /** `#rrggbb`; unknown for BMP and HEIF, of which only the header can be read here. */
  meanColour?: string;
}

export interface ImageRules {
  param: string;
  maxBytes: number;
  maxRatio: number;
  typeMustMatch: boolean;
}

async function measure(bytes: Buffer): Promise<Measured> {
  if (bytes.toString("latin1", 0, 2) === "BM" && bytes.readUInt32LE(2) === bytes.length) {
    const [width, height] = [bytes.readInt32LE(18), Math.abs(bytes.readInt32LE(22))];
    return { format: "bmp", width, height, hasAlpha: bytes.readUInt16LE(28) === 32 };
  }
  const { default: sharp } = await import("sharp");
  const image = sharp(bytes, { limitInputPixels: false, failOn: "error" });
  const { format, width, height, hasAlpha, compression } = await image.metadata();
  if (!FORMATS.includes(format) || compression === "av1") throw new TypeError(`Ark cannot read ${format}`);
  if (format === "heif" || width * height > MAX_PIXELS) return { format, width, height, hasAlpha };
  const pixels = await image.flatten({ background: "#fff" }).resize(16, 16, { fit: "fill" })
    .toColourspace("srgb").raw().toBuffer();
  const mean = [0, 1, 2].map((channel) =>
    Math.round(pixels.reduce((sum, value, at) => at % 3 === channel ? sum + value : sum, 0) / 256)
  );
  return { format, width, height, hasAlpha, meanColour: `#${Buffer.from(mean).toString("hex")}` };
}

function decodeDataUrl(source: string): { bytes: Buffer; type: string } {
  const [prefix, format = ""] = source.match(/^data:image\/([a-z]+);base64,/) ?? [];
  const data = source.slice(prefix?.length);
  if (prefix && !data) throw new Refusal("InvalidImageURL.EmptyURL");
  if (!FORMATS.includes(format) || data.length % 4 !== 0 || /[^A-Za-z0-9+/=]/.test(data)) {
    throw new Refusal("InvalidImageURL.InvalidFormat");
  }
  return { bytes: Buffer.from(data, "base64"), type: `image/${format.replace("heic", "heif")}` };
}

/** Resolves to `undefined` for an https URL, which is taken on trust. */
export async function readImage(
  source: string,
  rules: ImageRules,
  own: { origin: string; bucket: Bucket },
): Promise<Measured | undefined> {
  const refuse = (why: string): Refusal => invalid(rules.param, why);
  if (!source) throw new Refusal("InvalidImageURL.EmptyURL");
  let file;
  if (source.startsWith("data:")) file = decodeDataUrl(source);
  else {
    const url = URL.parse(source);
    if (url?.protocol === "https:") return undefined;
    if (url?.protocol !== "http:") throw refuse("invalid url specified");
    if (url.origin === own.origin) file = await own.bucket.read(url);
    if (!file) throw refuse(`Timeout while downloading url=${source}`);
  }
  if (file.bytes.length > rules.maxBytes) throw refuse(`image must be at most ${rules.maxBytes} bytes`);
  const image = await measure(file.bytes).catch(() => undefined);
  if (!image || (rules.typeMustMatch && file.type !== `image/${image.format}`)) {
    throw new Refusal("InvalidImageURL.InvalidFormat");
  }
  const [short, long] = [Math.min(image.width, image.height), Math.max(image.width, image.height)];
  if (short <= 14) throw refuse("image width and height must be greater than 14 pixels");
  if (short * long > MAX_PIXELS) throw refuse(`image must have at most ${MAX_PIXELS} pixels`);
  if (long > short * rules.maxRatio) throw refuse(`aspect ratio must be within 1:${rules.maxRatio}`);
  return image;
}
