/** Draws a sprite's clips on one sheet, in equal cells. */
import pLimit from "p-limit";
import type { Box, Point, Size } from "../../common/geometry.ts";
import { type Bitmap, blank, crop, paste } from "../library/bitmaps.ts";
import type { Animation, Clip } from "./clips.ts";
import { centreOf, checkSize, largestOf, rows } from "./layout.ts";
import { decode, flip } from "./pixels.ts";
import { type Picture, type ReadFile, readPicture } from "./sources.ts";

/** Enough to keep the decoder's threads busy. */
const DECODES_AT_ONCE = 4;

export interface PlacedClip extends Clip {
  /** The number of its first frame among all of the sheet's. */
  first: number;
  cells: Box[];
}

export interface Sheet {
  bitmap: Bitmap;
  cell: Size;
  /** The pixel of every cell on which its frame's centre lies. */
  anchor: Point;
  clips: PlacedClip[];
  sizeWarning: string | false;
}

async function drawClip(
  bitmap: Bitmap,
  { cells, isMirrored, file }: PlacedClip,
  picture: Picture,
): Promise<void> {
  const strip = await decode(picture.bytes, picture, file.path);
  const frame = picture.frame;
  const centre = centreOf(frame);
  for (const [index, cell] of cells.entries()) {
    const anchor = centreOf(cell);
    const place = { x: cell.x + anchor.x - centre.x, y: cell.y + anchor.y - centre.y, ...frame };
    paste(bitmap, crop(strip, { x: index * frame.width, y: 0, ...frame }), place);
    if (isMirrored) flip(bitmap, place);
  }
}

/** A row of rotations, and a row for each other clip. */
export async function drawSheet(animations: Animation[], read: ReadFile, padding: number): Promise<Sheet> {
  const pictures = await Promise.all(
    animations.flatMap(({ clips }) => clips).map(async (clip) => ({
      clip,
      ...await readPicture(read, clip.file),
    })),
  );
  const cell = largestOf(pictures.map(({ frame }) => frame));
  const stills = pictures.filter(({ clip }) => clip.isStill);
  const lengths = [stills.length, ...pictures.slice(stills.length).map(({ frames }) => frames)];
  const layout = rows(lengths.filter((length) => length > 0), cell, padding);
  const names = animations.map(({ name }) => name).join(", ");
  const sizeWarning = checkSize(layout, `Export a few at a time with animations, from: ${names}.`);

  const bitmap = blank(layout.sheet);
  let next = 0;
  const clips = await pLimit(DECODES_AT_ONCE).map(pictures, async (picture) => {
    const first = next;
    next += picture.frames;
    const clip = { ...picture.clip, first, cells: layout.boxes.slice(first, next) };
    await drawClip(bitmap, clip, picture);
    return clip;
  });
  return { bitmap, cell, anchor: centreOf(cell), clips, sizeWarning };
}
