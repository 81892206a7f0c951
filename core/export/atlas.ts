/** The JSON that tells Phaser and PixiJS where each frame is, in the hash format of Aseprite and TexturePacker. */
import type { Box, Size } from "../../common/geometry.ts";
import { centreOf } from "./layout.ts";
import type { Sheet } from "./sheet.ts";

function frameAt(box: Box): object {
  const size = { w: box.width, h: box.height };
  const anchor = centreOf(box);
  return {
    frame: { x: box.x, y: box.y, ...size },
    rotated: false,
    trimmed: false,
    spriteSourceSize: { x: 0, y: 0, ...size },
    sourceSize: size,
    anchor: { x: anchor.x / box.width, y: anchor.y / box.height },
  };
}

function metaOf(image: string, { width, height }: Size): object {
  return { app: "Atelier", image, format: "RGBA8888", size: { w: width, h: height }, scale: "1" };
}

/**
 * Phaser finds a tag's frames by their numbers, so those are the keys. PixiJS ignores tags and reads
 * `animations`. Both read `anchor`.
 */
export function spriteAtlas({ bitmap, clips }: Sheet, image: string): string {
  const frames = clips.flatMap(({ cells, first, fps }) =>
    cells.map((cell, index) => [first + index, { ...frameAt(cell), duration: Math.round(1000 / fps) }])
  );
  const animations = clips.map((
    { name, cells, first },
  ) => [name, cells.map((_, index) => String(first + index))]);
  const frameTags = clips.map(({ name, cells, first, loop }) => ({
    name,
    from: first,
    to: first + cells.length - 1,
    direction: "forward",
    repeat: loop ? undefined : "1",
  }));
  return JSON.stringify({
    frames: Object.fromEntries(frames),
    animations: Object.fromEntries(animations),
    meta: { ...metaOf(image, bitmap), frameTags },
  });
}

export function namedAtlas(frames: [name: string, box: Box][], image: string, sheet: Size): string {
  return JSON.stringify({
    frames: Object.fromEntries(frames.map(([name, box]) => [name, frameAt(box)])),
    meta: metaOf(image, sheet),
  });
}
