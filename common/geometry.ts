/** Sizes and places, in pixels. */

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

/** Its point is the top left corner. */
export interface Box extends Point, Size {}

export function square(side: number): Size {
  return { width: side, height: side };
}

export function longerOf({ width, height }: Size): number {
  return Math.max(width, height);
}

/** Such as `64x48`. */
export function sizeText({ width, height }: Size): string {
  return `${width}x${height}`;
}
