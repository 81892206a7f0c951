/** Every PixelLab price, in generations. These are estimates: a job's bill has the last word. */
import type { Size } from "../../common/geometry.ts";

export interface Price {
  min: number;
  max: number;
}

const PIXELS_PER_GENERATION = 65_536;
const LARGEST_CANVAS = 256;
const PRO_IMAGE_STEPS: [upTo: number, price: number][] = [[256, 10], [341, 15]];

function exactly(generations: number): Price {
  return { min: generations, max: generations };
}

function byPixels(side: number, frames: number): number {
  return Math.ceil(side * side * frames / PIXELS_PER_GENERATION);
}

/** The price on the first step of `ladder` that reaches `value`, or `above`. */
function step(value: number, ladder: [upTo: number, price: number][], above: number): number {
  return ladder.find(([upTo]) => value <= upTo)?.[1] ?? above;
}

/** `side` is the sprite's longer side in pixels. An animation's price is that of one direction. */
export const PRICES = {
  /** Pro characters and animations, states, and 1- and 8-direction objects. */
  pro: { min: 10, max: 25 },
  mapObject: exactly(1),
  standardCharacter: exactly(1),
  /** One for the first view, and the rotations by their pixels. */
  v3Character: (side: number): Price => exactly(1 + byPixels(side, 8)),
  /** Only the rotations are drawn, and with every view supplied not even those. */
  v3FromReference: (side: number): Price => ({ min: 0.25, max: 1 + byPixels(side, 8) }),
  template: (side: number): Price => ({ min: 1, max: step(side, [[92, 1], [128, 3], [180, 5]], 10) }),
  skeleton: { min: 2, max: 4 },
  /** The canvas that is billed leaves room for the motion, and has been seen at twice the sprite's side. */
  v3Animation: (side: number, frames: number): Price => ({
    min: byPixels(side, frames),
    max: byPixels(Math.max(side, Math.min(2 * side, LARGEST_CANVAS)), frames),
  }),
  /** The steps are published for 64 px only. No size costs more than 6. */
  pixminimax(side: number, frames: number): Price {
    const at64 = step(frames, [[8, 1], [16, 2], [24, 3], [28, 4], [36, 5]], 6);
    return { min: side < 64 ? 1 : at64, max: side > 64 ? 6 : at64 };
  },
  /** Standard tilesets, one isometric tile, and the plain image and edit routes. */
  plain: exactly(1),
  proTileset: (side: number): Price => exactly(side >= 64 ? 25 : 15),
  flash: (side: number): Price => exactly(step(side, [[96, 5], [208, 6]], 9)),
  /** Pro images, edits and UI. The steps are published for squares, and other shapes lie between two of them. */
  proImage: ({ width, height }: Size): Price => ({
    min: step(Math.sqrt(width * height), PRO_IMAGE_STEPS, 25),
    max: step(Math.max(width, height), PRO_IMAGE_STEPS, 25),
  }),
  font: exactly(15),
  portrait: (side: number): Price => exactly(side >= 128 ? 15 : 10),
  /** The rotations or v3 frames of a loose image, whose canvas does not grow. */
  frames: ({ width, height }: Size, frames: number): Price =>
    exactly(Math.ceil(width * height * frames / PIXELS_PER_GENERATION)),
} as const;
