/** Fields that several request bodies have. Every object refuses keys that it does not know. */
import { z } from "zod";
import { demand } from "../faults.ts";
import { imageSize } from "../images.ts";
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

export const image = body({
  type: z.literal("base64").optional(),
  base64: z.string(),
  format: z.string().optional(),
});
export type Image = z.output<typeof image>;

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
