/** Turns an image as people have it into one that an upstream takes: upright, bare of metadata, and small enough. */
import { Buffer } from "node:buffer";
import { once } from "node:events";
import type { Sharp } from "sharp";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { type Size, sizeText } from "../../common/geometry.ts";
import { type ImageHeader, readImageHeader } from "../../common/image_header.ts";
import { type Bitmap, openBitmap, openImage, toBitmap } from "./bitmaps.ts";
import type { ImageBytes, ImageFit } from "./image_input.ts";

export const MB = 1_000_000;
export const MAX_IMAGE_BYTES = 50 * MB;
/** A small file can declare a huge picture. A JPEG is scaled as it is decoded, so a 200-megapixel photo is safe. */
const MAX_PIXELS = 64_000_000;
const MAX_JPEG_PIXELS = 210_000_000;
const HEIC = ["heic", "heif"];
const DECODED = ["png", "jpeg", "webp", "gif", "tiff", "avif", ...HEIC];
const PNG_PICTURE_CHUNKS = "IHDR PLTE tRNS IDAT IEND sRGB gAMA cHRM sBIT bKGD pHYs".split(" ");
const WEBP_PICTURE_CHUNKS = ["VP8 ", "VP8L", "VP8X", "ALPH"];
const JPEG_END = 0xd9;
const MAX_PALETTE = 256;

export type FittedImage = ImageBytes & { note?: string; original?: Size };

/** Opens the image for each use, since `sharp`'s `clone` copies all of its bytes. */
type Opener = () => Promise<Sharp>;

export function checkLength(label: string, bytes: number): void {
  if (bytes <= MAX_IMAGE_BYTES) return;
  throw invalidArgument(
    `${label} is over the limit of ${MAX_IMAGE_BYTES / MB} MB an image. Use a smaller copy.`,
  );
}

/** The type is read from the bytes, because file names and data URLs often get it wrong. */
async function checkedHeader(label: string, bytes: Uint8Array, fit: ImageFit): Promise<ImageHeader> {
  const header = await readImageHeader(bytes);
  if (!header || ![...DECODED, ...fit.formats].includes(header.format)) {
    throw invalidArgument(
      `${label} is not an image that can be read. Use PNG, JPEG, WebP, HEIC, AVIF, GIF or TIFF.`,
    );
  }
  const limit = header.format === "jpeg" ? MAX_JPEG_PIXELS : MAX_PIXELS;
  if (header.width * header.height > limit) {
    throw invalidArgument(
      `${label} is ${sizeText(header)}, over the limit of ${limit / 1e6} megapixels. Use a smaller copy.`,
    );
  }
  return header;
}

function scaled({ width, height }: Size, factor: number): Size {
  // The margin keeps a side that should come out whole from rounding down.
  const side = (length: number): number => Math.max(1, Math.floor(length * factor + 1e-9));
  return { width: side(width), height: side(height) };
}

function sizeToFit(size: Size, { maxSide = Infinity, maxPixels = Infinity }: ImageFit): Size {
  const { width, height } = size;
  return scaled(
    size,
    Math.min(1, maxSide / Math.max(width, height), Math.sqrt(maxPixels / (width * height))),
  );
}

export function fitsAsItIs(image: Size & { format: string }, bytes: number, fit: ImageFit): boolean {
  return fit.formats.includes(image.format) && bytes <= (fit.maxBytes ?? Infinity) &&
    sizeText(sizeToFit(image, fit)) === sizeText(image);
}

/**
 * Any segment but JFIF's and Adobe's, which only say how to decode the pixels, and anything after their end. Phones
 * put a video there, with the place where it was taken.
 */
function hasJpegNotes(file: Buffer): boolean {
  for (let at = file.indexOf(0xff, 2); at >= 0 && at + 2 <= file.length; at = file.indexOf(0xff, at)) {
    const marker = file.readUInt8(at + 1);
    if (marker === JPEG_END) return at + 2 < file.length;
    const isSegment = marker >= 0xc0 && marker !== 0xff && (marker < 0xd0 || marker > 0xd8);
    if (isSegment && marker > 0xe0 && marker !== 0xee) return true;
    at += isSegment ? 2 + file.readUInt16BE(at + 2) : 1;
  }
  return true;
}

function hasWebpNotes(file: Buffer): boolean {
  for (let at = 12; at < file.length; at += 8 + 2 * Math.ceil(file.readUInt32LE(at + 4) / 2)) {
    if (!WEBP_PICTURE_CHUNKS.includes(file.toString("latin1", at, at + 4))) return true;
  }
  return false;
}

/** Notes may also follow the pixels, where `sharp` does not look for them. */
function hasPngNotes(file: Buffer): boolean {
  for (let at = 8; at < file.length; at += 12 + file.readUInt32BE(at)) {
    if (!PNG_PICTURE_CHUNKS.includes(file.toString("latin1", at + 4, at + 8))) return true;
  }
  return false;
}

async function isBare({ bytes, format }: ImageBytes): Promise<boolean> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (!["jpeg", "png", "webp"].includes(format)) return false;
  // It throws for a damaged header.
  await (await openImage(bytes, { limitInputPixels: false })).metadata();
  if (format === "webp") return !hasWebpNotes(file);
  return format === "png" ? !hasPngNotes(file) : !hasJpegNotes(file);
}

/**
 * The decoder applies the file's own rotation, and always adds an alpha channel. In HEIF an EXIF orientation only
 * repeats that rotation, or is left over from a conversion, so it must not be applied.
 */
async function decodeHeic(bytes: Uint8Array): Promise<Opener> {
  const { Worker } = await import("node:worker_threads");
  const worker = new Worker(new URL("./heic_worker.ts", import.meta.url), { workerData: bytes });
  const [message] = await once(worker, "message").finally(() => worker.terminate());
  if (!message) throw new Error("The HEIC decoder could not read the file");
  const bitmap: Bitmap = message;
  for (let alpha = 3; alpha < bitmap.data.length; alpha += 4) {
    if (bitmap.data[alpha] !== 255) return () => openBitmap(bitmap);
  }
  const raw = { width: bitmap.width, height: bitmap.height, channels: 3 } as const;
  const opaque = await (await openBitmap(bitmap)).removeAlpha().raw().toBuffer();
  return () => openImage(opaque, { raw });
}

async function hasFewColours(image: Sharp): Promise<boolean> {
  const { data } = await toBitmap(image.resize(128, 128, { kernel: "nearest", fit: "fill" }));
  return new Set(new Uint32Array(new Uint8Array(data).buffer)).size <= MAX_PALETTE;
}

function encode(image: Sharp, format: string, isSubsampled: boolean): Promise<Uint8Array> {
  if (format === "png") return image.png().toBuffer();
  if (format === "webp") return image.webp({ quality: 95 }).toBuffer();
  // Optimised coding saves about 6% of the file, but doubles the time and holds 12 bytes for each pixel.
  return image.flatten({ background: "white" })
    .jpeg({ quality: 92, chromaSubsampling: isSubsampled ? "4:2:0" : "4:4:4", optimiseCoding: false })
    .toBuffer();
}

function tooLarge(label: string, size: Size, fit: ImageFit): Failure {
  const fitting = sizeToFit(size, fit);
  const limit = sizeText(fitting) === sizeText(size) ? `${(fit.maxBytes ?? 0) / MB} MB` : sizeText(fitting);
  return invalidArgument(
    `${label} is ${
      sizeText(size)
    }, and at most ${limit} fits here. Scaling would redraw it, so give a smaller one.`,
  );
}

async function redraw(
  label: string,
  { bytes, format: was }: ImageBytes,
  fit: ImageFit,
): Promise<FittedImage> {
  const isHeic = HEIC.includes(was);
  const options = {
    autoOrient: true,
    ignoreIcc: fit.pixelArt,
    limitInputPixels: MAX_JPEG_PIXELS,
    failOn: "error",
  } as const;
  const open: Opener = isHeic ? await decodeHeic(bytes) : () => openImage(bytes, options);
  const { autoOrient: upright, hasAlpha, chromaSubsampling } = await (await open()).metadata();
  const isPhoto = isHeic || was === "jpeg";
  // Phones keep colour at half the resolution, so keeping more of it would only make the file larger.
  const isSubsampled = isHeic || chromaSubsampling === "4:2:0";
  const isPixelArt = fit.pixelArt || (!isPhoto && await hasFewColours(await open()));
  const mayBeLossy = !isPixelArt && !hasAlpha && fit.formats.includes("jpeg");
  const wanted = mayBeLossy && isPhoto ? "jpeg" : "png";
  let format = fit.formats.includes(wanted) ? wanted : fit.formats[0] ?? wanted;
  let size = sizeToFit(upright, fit);
  while (true) {
    const isScaled = sizeText(size) !== sizeText(upright);
    if (isScaled && fit.pixelArt) throw tooLarge(label, upright, fit);
    const kernel = isPixelArt ? "nearest" : "lanczos3";
    const image = (await open()).resize({ ...size, kernel, fit: "fill" });
    const encoded = await encode(image, format, isSubsampled && !isScaled);
    const excess = encoded.length / (fit.maxBytes ?? Infinity);
    if (excess <= 1) {
      const note = isScaled
        ? `${label} was scaled from ${sizeText(upright)} to ${sizeText(size)} to fit.`
        : undefined;
      return { ...size, format, bytes: encoded, note, ...isScaled && { original: upright } };
    }
    if (size.width * size.height === 1) throw tooLarge(label, upright, fit);
    if (format !== "jpeg" && mayBeLossy) format = "jpeg";
    else size = scaled(size, 0.9 / Math.sqrt(excess));
  }
}

/**
 * An image that already fits and carries no metadata is returned untouched. So is one of `isOurs`, which an
 * upstream drew: its metadata is nobody's secret, and encoding it again would only lose detail.
 */
export async function fitImage(
  label: string,
  bytes: Uint8Array,
  fit: ImageFit,
  isOurs = false,
): Promise<FittedImage> {
  const image = { ...await checkedHeader(label, bytes, fit), bytes };
  const fits = fitsAsItIs(image, bytes.length, fit);
  if (!DECODED.includes(image.format)) {
    if (fits) return image;
    throw invalidArgument(
      `${label} is too large, and a ${image.format} file cannot be scaled. Save it as a PNG.`,
    );
  }
  if (fits && isOurs) return image;
  try {
    return fits && await isBare(image) ? image : await redraw(label, image, fit);
  } catch (cause) {
    if (cause instanceof Failure) throw cause;
    const message = `${label} is a damaged ${image.format} image. Save it again, or use another.`;
    throw new Failure("invalid_arguments", message, { cause });
  }
}
