import { invalidArgument } from "../../common/errors.ts";
import { type ImageHeader, readImageHeader } from "../../common/image_header.ts";
import { formatDimensions, isTooNarrow, MAX_RATIO } from "./sizes.ts";

/** An input image: a link that Ark fetches, or bytes that travel in the request. */
export type Reference = { url: string } | InlineImage;
export interface InlineImage extends ImageHeader {
  bytes: Uint8Array;
}

export const MB = 1_000_000;
export const MAX_REFERENCE_BYTES = 30 * MB;
/** Base64 makes this 60 MB, which leaves room for the rest under Ark's 64 MB body. */
export const MAX_INLINE_BYTES = 45 * MB;
export const MAX_VISION_BYTES = 10 * MB;
export const MAX_VISION_RATIO = 150;
const MAX_INPUT_PIXELS = 36_000_000;
const MIN_SIDE = 15;
const FORMATS = ["jpeg", "png", "webp", "bmp", "tiff", "gif", "heic", "heif"];

function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / MB * 10) / 10} MB`;
}

/** Judges by length alone, so that nothing too large is ever read into memory. */
export function checkInlineBytes(label: string, bytes: number, total: number): void {
  if (bytes > MAX_REFERENCE_BYTES) {
    throw invalidArgument(
      `${label} is ${megabytes(bytes)}, over the limit of ${
        megabytes(MAX_REFERENCE_BYTES)
      } an image. Use a smaller copy.`,
    );
  }
  if (total > MAX_INLINE_BYTES) {
    throw invalidArgument(
      `With ${label}, the images sent as files or data come to ${megabytes(total)}, over the limit of ` +
        `${megabytes(MAX_INLINE_BYTES)} a call. Use smaller copies, or give public URLs, which do not count.`,
    );
  }
}

/** The type is read from the bytes, because file names and data URLs often get it wrong and Ark refuses that. */
export async function inlineImage(label: string, bytes: Uint8Array): Promise<InlineImage> {
  const header = await readImageHeader(bytes);
  if (!header || !FORMATS.includes(header.format)) {
    throw invalidArgument(`${label} is not an image that Ark reads. Use one of: ${FORMATS.join(", ")}.`);
  }
  return { ...header, bytes };
}

export function checkDimensions(label: string, image: ImageHeader, maxRatio = MAX_RATIO): void {
  const { width, height } = image;
  if (
    Math.min(width, height) < MIN_SIDE || width * height > MAX_INPUT_PIXELS || isTooNarrow(image, maxRatio)
  ) {
    throw invalidArgument(
      `${label} is ${formatDimensions(image)}. Ark needs sides of at least ${MIN_SIDE} pixels, at most ` +
        `${MAX_INPUT_PIXELS} pixels in all, and no side over ${maxRatio} times the other.`,
    );
  }
}
