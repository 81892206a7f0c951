/** Fields that several request bodies have. Every object refuses keys that it does not know. */
import { z } from "zod";
import type { Pixels } from "../art/pixels.ts";
import { demand } from "../faults.ts";
import { imagePixels, imageSize, isSameSize } from "../images.ts";
import { DIRECTIONS, type Maybe, type Size } from "../model.ts";

export const body = z.strictObject;
export const text = (min: number, max: number) => z.string().min(min).max(max);
export const int = (min: number, max: number) => z.int().min(min).max(max);
export const number = (min: number, max: number) => z.number().min(min).max(max);
export const flag = (value: boolean) => z.boolean().default(value);
export const size = (min: number, max: number) => body({ width: int(min, max), height: int(min, max) });
export const sizeInFours = (min: number, max: number) =>
  body({ width: int(min, max).multipleOf(4), height: int(min, max).multipleOf(4) });

export const description = text(1, 2000);
export const seed = z.int().min(0).nullish();
export const direction = z.enum(DIRECTIONS);
export const view = z.enum(["low top-down", "high top-down", "side"]);
export const guidance = number(1, 20);
export const outline = z.enum([
  "single color black outline",
  "single color outline",
  "selective outline",
  "lineless",
]);
export const shading = z.enum([
  "flat shading",
  "basic shading",
  "medium shading",
  "detailed shading",
  "highly detailed shading",
]);
export const detail = z.enum(["low detail", "medium detail", "highly detailed"]);
export const removalTask = z.enum(["remove_simple_background", "remove_complex_background"]).optional();
export const styleOptions = body({
  color_palette: flag(true),
  outline: flag(true),
  detail: flag(true),
  shading: flag(true),
});
export const boundingBox = body({
  x: z.int().min(0),
  y: z.int().min(0),
  width: z.int().min(1),
  height: z.int().min(1),
});

export const image = body({
  type: z.literal("base64").optional(),
  base64: z.string(),
  format: z.string().optional(),
});
export type Image = z.output<typeof image>;

export const sizedImage = body({ image, size: body({ width: z.int().min(1), height: z.int().min(1) }) });
export const reference = sizedImage.extend({ usage_description: z.string().max(500).nullish() });
export const flatImage = size(1, 512).extend({ image });

export const pixelsOf = (given: Image, largest = 256): Pixels => imagePixels(given.base64, largest);

export function checkStatedSize(given: Image, stated: Size): void {
  demand(
    isSameSize(imageSize(given.base64, Infinity), stated),
    `an image is not ${stated.width}x${stated.height}`,
  );
}

/** Each canvas may also be turned. */
export function checkFitsOneOf({ width, height }: Size, canvases: [long: number, short: number][]): void {
  const fits = canvases.some(([long, short]) =>
    Math.max(width, height) <= long && Math.min(width, height) <= short
  );
  demand(fits, `image_size must fit one of ${canvases.map((sides) => sides.join("x")).join(", ")}`);
}

export function sizeOfImage(given: Maybe<Image>, largest = 256): Size | undefined {
  return given ? imageSize(given.base64, largest) : undefined;
}

export const palette = body({
  colors: z.array(z.string().regex(/^#?[0-9a-f]{6}$/i)).min(2).max(256).nullish(),
  name: z.string().max(100).nullish(),
  max_colors: int(2, 64).nullish(),
  smart: flag(false),
}).refine(({ smart, colors }) => !smart || colors, "smart needs colors").nullish();

/** For work that makes several images, which `smart` is not for. */
export function checkPalette(given: z.output<typeof palette>, isAllowed = true): void {
  demand(isAllowed || !given, "target_palette is not supported in this mode");
  demand(!given?.smart, "target_palette.smart is for single images only");
}

export function page(largest: number, usual: number) {
  return z.object({
    limit: z.coerce.number().int().min(1).max(largest).default(usual),
    offset: z.coerce.number().int().min(0).default(0),
  });
}
