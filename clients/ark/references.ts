/** What Ark takes as an input image. */
import { invalidArgument } from "../../common/errors.ts";
import { type Size, sizeText } from "../../common/geometry.ts";
import { isTooNarrow, MAX_RATIO } from "./sizes.ts";

/** A link that Ark fetches, or bytes that travel in the request. */
export type Reference = { url: string } | { format: string; bytes: Uint8Array };

export const MB = 1_000_000;
/** Base64 makes this 60 MB, which leaves room for the rest under Ark's 64 MB body. */
export const MAX_INLINE_BYTES = 45 * MB;
const MIN_SIDE = 15;

export interface InputLimits {
  formats: string[];
  maxBytes: number;
  maxPixels: number;
  minPixels?: number;
  maxRatio: number;
}

export const REFERENCE_LIMITS: InputLimits = {
  formats: ["png", "jpeg", "webp", "bmp", "tiff", "gif", "heic", "heif"],
  maxBytes: 30 * MB,
  maxPixels: 36_000_000,
  maxRatio: MAX_RATIO,
};
export const LAYER_LIMITS: InputLimits = {
  ...REFERENCE_LIMITS,
  formats: ["png", "jpeg"],
  minPixels: 512 ** 2,
};
export const VISION_LIMITS: InputLimits = { ...REFERENCE_LIMITS, maxBytes: 10 * MB, maxRatio: 150 };

/** Refuses the shapes that scaling down cannot mend. */
export function checkShape(label: string, image: Size, { minPixels = 0, maxRatio }: InputLimits): void {
  const { width, height } = image;
  const problem = `${label} is ${sizeText(image)}.`;
  if (Math.min(width, height) < MIN_SIDE || isTooNarrow(image, maxRatio)) {
    throw invalidArgument(
      `${problem} Ark needs sides of at least ${MIN_SIDE} pixels, and no side over ${maxRatio} times the other. ` +
        "Enlarge or crop it.",
    );
  }
  if (width * height < minPixels) {
    throw invalidArgument(`${problem} Ark needs at least ${minPixels} pixels for this. Give a larger copy.`);
  }
}
