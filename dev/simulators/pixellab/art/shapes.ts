/** Lays a square texture onto the shape of a tile. */
import type { Size } from "../model.ts";
import { colourAt, paint, type Pixels } from "./pixels.ts";
import { darker } from "./terrain.ts";

/** A diamond twice as wide as high, on sides that are `depth` pixels deep, at the foot of its canvas. */
export function isometric(texture: Pixels, { width, height }: Size, depth: number): Pixels {
  const top = height - depth - width / 2;
  const surface = (x: number, y: number) => {
    const [across, down] = [(x + 0.5) / width - 0.5, (y + 0.5 - top) / width * 2];
    return colourAt(texture, (down + across) * texture.width, (down - across) * texture.height);
  };
  return paint(width, height, (x, y) => {
    for (let below = 0; below <= depth; below++) {
      const colour = surface(x, y - below);
      if (colour !== undefined) return below === 0 ? colour : darker(colour, x < width / 2 ? 0.3 : 0.5);
    }
  });
}

/** Whether a point, from -1 to 1 each way, is inside the shape. */
const OUTLINES: Record<string, (x: number, y: number) => boolean> = {
  hex: (x, y) => x + y / 2 <= 1,
  hex_pointy: (x, y) => y + x / 2 <= 1,
  octagon: (x, y) => x + y <= 1.42,
};

export function shaped(texture: Pixels, shape: string, size: Size, depth: number): Pixels {
  if (shape === "isometric") return isometric(texture, size, depth);
  const { width, height } = size;
  return paint(width, height, (x, y) => {
    const [u, v] = [(x + 0.5) / width, (y + 0.5) / height];
    const isInside = OUTLINES[shape]?.(Math.abs(2 * u - 1), Math.abs(2 * v - 1)) ?? true;
    return isInside ? colourAt(texture, u * texture.width, v * texture.height) : undefined;
  });
}
