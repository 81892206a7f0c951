/** A price in generations. PixelLab publishes ranges, and its receipts have the last word. */
export interface Cost {
  min: number;
  max: number;
}

export const PRO_COST: Cost = { min: 10, max: 25 };
export const MAP_OBJECT_COST: Cost = { min: 1, max: 1 };

const PIXELS_PER_GENERATION = 65_536;
const DEFAULT_CHARACTER_SIZE = 48;
const LARGEST_CANVAS = 256;

function exactly(generations: number): Cost {
  return { min: generations, max: generations };
}

export function times({ min, max }: Cost, count: number): Cost {
  return { min: min * count, max: max * count };
}

export function characterCost(
  { mode, size, hasReference }: { mode?: string; size?: number; hasReference: boolean },
): Cost {
  if (mode === "standard") return exactly(1);
  if (mode === "pro") return PRO_COST;
  const side = size ?? (hasReference ? LARGEST_CANVAS : DEFAULT_CHARACTER_SIZE);
  // One generation for the first view, and the eight rotations priced by their pixels.
  const max = 1 + Math.ceil(side * side * 8 / PIXELS_PER_GENERATION);
  return { min: hasReference ? 1 : max, max };
}

function templateCost(side: number): Cost {
  if (side <= 92) return exactly(1);
  return { min: 1, max: side <= 128 ? 3 : side <= 180 ? 5 : 10 };
}

function pixelCost(side: number, frames: number): number {
  return Math.ceil(side * side * frames / PIXELS_PER_GENERATION);
}

/** The price of one direction of an animation, on a sprite whose longer side is `side` pixels. */
export function directionCost(
  { mode, side = 64, frames = 8 }: { mode: string; side?: number; frames?: number },
): Cost {
  if (mode === "pro") return PRO_COST;
  if (mode === "template") return templateCost(side);
  if (mode === "skeleton-v3") return { min: 2, max: 4 };
  // The canvas that is billed leaves room for the motion, and has been seen at twice the sprite's side.
  const canvas = Math.max(side, Math.min(2 * side, LARGEST_CANVAS));
  const max = pixelCost(canvas, frames);
  return { min: pixelCost(side, frames), max: mode === "pixminimax" ? max + 1 : max };
}
