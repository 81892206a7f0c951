/** Where each frame goes on the sheet, and what each animation is called. No pixel is decoded here. */
import type { Archive, ArchiveAnimation, Frame } from "../../clients/pixellab/archive.ts";
import { ONLY_DIRECTION } from "../../clients/pixellab/vocabulary.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { fileStem } from "../../store/files/local.ts";

/** The rotations go by this name, as animations of one frame. */
export const STILL = "still";
/** The largest texture that phones can be relied on to load. */
export const SAFE_SIDE = 4096;
const MAX_SIDE = 8192;

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

export interface Cell extends Point {
  index: number;
  frame: Frame;
}

/** One animation facing one way, which is what an engine plays. */
export interface Clip {
  name: string;
  isStill: boolean;
  cells: Cell[];
}

export interface Layout {
  sheet: Size;
  cell: Size;
  /** The pixel of every cell on which its frame's centre lies. */
  anchor: Point;
  clips: Clip[];
}

export function centreOf({ width, height }: Size): Point {
  return { x: Math.floor(width / 2), y: Math.floor(height / 2) };
}

/** The rotations, then the `wanted` animations, under distinct names that are safe in a path or a script. */
export function chooseAnimations(archive: Archive, wanted?: string[]): ArchiveAnimation[] {
  const stems = new Set(archive.animations.map(({ name }) => fileStem(name)));
  const taken = new Set([STILL]);
  let number = 2;
  const named = archive.animations.map(({ name: given, clips }) => {
    const stem = fileStem(given);
    let name = stem;
    while (taken.has(name) || (name !== stem && stems.has(name))) name = `${stem}-${number++}`;
    taken.add(name);
    return { name, clips };
  });
  const spelt = wanted?.map((name) => taken.has(name) ? name : fileStem(name));
  const unknown = spelt?.find((name) => !taken.has(name));
  if (unknown) {
    throw invalidArgument(`There is no animation ${unknown}. Choose from: ${[...taken].join(", ")}.`);
  }
  const stills = new Map(Array.from(archive.rotations, ([direction, frame]) => [direction, [frame]]));
  return [{ name: STILL, clips: stills }, ...named.filter(({ name }) => spelt?.includes(name) ?? true)];
}

/** A row of rotations and a row for each clip. A sheet that this would make too large is filled as a square. */
function placeRows(rows: Frame[][], cell: Size): Point[] {
  const longest = Math.max(...rows.map((row) => row.length));
  if (Math.max(longest * cell.width, rows.length * cell.height) <= SAFE_SIDE) {
    return rows.flatMap((row, y) => row.map((_, x) => ({ x, y })));
  }
  const frames = rows.flat();
  const square = Math.ceil(Math.sqrt(frames.length * cell.height / cell.width));
  const columns = Math.min(square, Math.floor(MAX_SIDE / cell.width));
  return frames.map((_, index) => ({ x: index % columns, y: Math.floor(index / columns) }));
}

export function layOut(animations: ArchiveAnimation[]): Layout {
  const rows = animations.flatMap(({ name, clips }) =>
    name === STILL ? [[...clips.values()].flat()] : [...clips.values()]
  ).filter((row) => row.length > 0);
  const frames = rows.flat();
  if (frames.length === 0) throw invalidArgument("That choice of animations leaves nothing to export.");
  const cell = {
    width: Math.max(...frames.map(({ width }) => width)),
    height: Math.max(...frames.map(({ height }) => height)),
  };
  const places = placeRows(rows, cell);
  const sheet = {
    width: (Math.max(...places.map(({ x }) => x)) + 1) * cell.width,
    height: (Math.max(...places.map(({ y }) => y)) + 1) * cell.height,
  };
  if (sheet.height > MAX_SIDE) {
    throw new Failure(
      "export_too_large",
      `${frames.length} frames of ${cell.width}x${cell.height} do not fit on a sheet of ${MAX_SIDE} a side. ` +
        `Export a few at a time with animations, from: ${animations.map(({ name }) => name).join(", ")}.`,
    );
  }
  let next = 0;
  const place = (frame: Frame): Cell => {
    const index = next++;
    const { x = 0, y = 0 } = places[index] ?? {};
    return { index, frame, x: x * cell.width, y: y * cell.height };
  };
  const clips = animations.flatMap(({ name, clips }) =>
    Array.from(clips, ([direction, frames]) => ({
      name: direction === ONLY_DIRECTION ? name : `${name}_${direction}`,
      isStill: name === STILL,
      cells: frames.map(place),
    }))
  );
  return { sheet, cell, anchor: centreOf(cell), clips };
}
