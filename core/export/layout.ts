/** Where each picture goes on a sheet. No pixel is decoded here. */
import { Failure } from "../../common/errors.ts";
import { type Box, longerOf, type Point, type Size, sizeText } from "../../common/geometry.ts";

/** The largest texture that phones can be relied on to load. */
const SAFE_SIDE = 4096;
const MAX_SIDE = 8192;
/** An Aseprite file counts its frames in 16 bits. */
const MAX_FRAMES = 0xffff;

export interface Layout {
  sheet: Size;
  /** One for each picture, in the order given. */
  boxes: Box[];
}

export function centreOf({ width, height }: Size): Point {
  return { x: Math.floor(width / 2), y: Math.floor(height / 2) };
}

/** The smallest size that holds each of these. */
export function largestOf(sizes: Size[]): Size {
  return sizes.reduce(
    (most, { width, height }) => ({
      width: Math.max(most.width, width),
      height: Math.max(most.height, height),
    }),
    { width: 0, height: 0 },
  );
}

function around(boxes: Box[], margin = 0): Layout {
  const corners = boxes.map(({ x, y, width, height }) => ({
    width: x + width + margin,
    height: y + height + margin,
  }));
  return { sheet: largestOf(corners), boxes };
}

/** Equal cells from left to right and then down, with a margin around them all. */
export function grid(count: number, columns: number, cell: Size, spacing: number, margin = 0): Layout {
  const boxes = Array.from({ length: count }, (_, index) => ({
    x: margin + index % columns * (cell.width + spacing),
    y: margin + Math.floor(index / columns) * (cell.height + spacing),
    ...cell,
  }));
  return around(boxes, margin);
}

/** Rows of equal cells, of these lengths. A sheet that this would make too large is filled as a square. */
export function rows(lengths: number[], cell: Size, spacing: number): Layout {
  const step = { x: cell.width + spacing, y: cell.height + spacing };
  const layout = around(
    lengths.flatMap((length, y) =>
      Array.from({ length }, (_, x) => ({ x: x * step.x, y: y * step.y, ...cell }))
    ),
  );
  if (!isTooLargeForPhones(layout.sheet)) return layout;
  const count = layout.boxes.length;
  const square = Math.ceil(Math.sqrt(count * step.y / step.x));
  const most = Math.floor((MAX_SIDE + spacing) / step.x);
  return grid(count, Math.max(1, Math.min(square, most)), cell, spacing);
}

/** Pictures of any sizes on a nearly square sheet: the tallest first, on shelves from left to right. */
export function shelves(sizes: Size[], spacing: number): Layout {
  const area = sizes.reduce((sum, { width, height }) => sum + (width + spacing) * (height + spacing), 0);
  const side = Math.ceil(Math.sqrt(area));
  const boxes = sizes.map(({ width, height }) => ({ x: 0, y: 0, width, height }));
  let next = { x: 0, y: 0 };
  let bottom = 0;
  for (const box of boxes.toSorted((a, b) => b.height - a.height)) {
    if (next.x >= side) next = { x: 0, y: bottom + spacing };
    Object.assign(box, next);
    next.x += box.width + spacing;
    bottom = Math.max(bottom, box.y + box.height);
  }
  return around(boxes);
}

function isTooLargeForPhones(size: Size): boolean {
  return longerOf(size) > SAFE_SIDE;
}

/** Throws for a sheet that engines cannot load, and returns a warning for one that only some can. */
export function checkSize({ sheet, boxes }: Layout, advice: string): string | false {
  if (longerOf(sheet) > MAX_SIDE || boxes.length > MAX_FRAMES) {
    const frame = sizeText(largestOf(boxes));
    throw new Failure(
      "export_too_large",
      `${boxes.length} frames of ${frame} do not fit on a sheet of ${MAX_SIDE} a side. ${advice}`,
    );
  }
  return isTooLargeForPhones(sheet) && `Some phones cannot load a sheet over ${SAFE_SIDE} a side. ${advice}`;
}
