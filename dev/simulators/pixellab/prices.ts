/** What each kind of work costs, in generations. */
import type { Size } from "./model.ts";
import type { World } from "./world.ts";

export const USD_PER_GENERATION = 0.005;
export const ENHANCE_PROMPT_PRICE = 0.05;

export const longestSide = ({ width, height }: Size): number => Math.max(width, height);

/** The value of the first step whose limit is not passed. */
export function step<T>(amount: number, steps: [limit: number, value: T][], above: T): T {
  return steps.find(([limit]) => amount <= limit)?.[1] ?? above;
}

export function pixelPrice({ width, height }: Size, frames: number): number {
  return Math.ceil(width * height * frames / 65_536);
}

/** Pro characters, states, objects and Tiles Pro, whose steps PixelLab does not publish. */
export function proAssetPrice({ switches }: World, size: Size): number {
  if (switches.proPrices === "by-size") return step(longestSide(size), [[64, 10], [128, 15]], 25);
  return switches.proPrices === "lowest" ? 10 : 25;
}

/** Pro images, edits and panels. */
export function proImagePrice({ width, height }: Size): number {
  return step(width * height, [[256 * 256, 10], [341 * 341, 15]], 25);
}

export function flashPrice(size: Size): number {
  return step(longestSide(size), [[96, 5], [208, 6]], 9);
}

export function v3CharacterPrice(size: Size, from: "text" | "reference" | "every-view"): number {
  if (from === "every-view") return 0.25;
  if (from === "reference") return pixelPrice(size, 8);
  const side = longestSide(size);
  return 1 + pixelPrice({ width: side, height: side }, 8);
}

export function minimaxPrice(size: Size, frames: number): number {
  const at64 = step(frames, [[8, 1], [16, 2], [24, 3], [28, 4], [36, 5]], 6);
  return Math.min(6, longestSide(size) <= 64 ? at64 : at64 + 1);
}

/** One direction of an animation, on the canvas that it is drawn on. */
export function directionPrice(world: World, mode: string, canvas: Size, frames: number): number {
  if (mode === "v3") return pixelPrice(canvas, frames);
  if (mode === "pixminimax") return minimaxPrice(canvas, frames);
  if (mode === "skeleton-v3") return step(frames, [[3, 2], [14, 3]], 4);
  if (mode === "pro") return proAssetPrice(world, canvas);
  return longestSide(canvas) <= 92 ? 1 : pixelPrice(canvas, frames);
}
