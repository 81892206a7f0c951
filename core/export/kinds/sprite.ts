import { setImmediate } from "node:timers/promises";
import { strToU8 } from "fflate";
import { ONLY_DIRECTION } from "../../../clients/pixellab/vocabulary.ts";
import { invalidArgument } from "../../../common/errors.ts";
import { unlessEmpty } from "../../../common/lists.ts";
import { crop, encodePng } from "../../library/bitmaps.ts";
import { encodeAseprite } from "../aseprite.ts";
import { spriteAtlas } from "../atlas.ts";
import { type Animation, chooseAnimations, type Clip } from "../clips.ts";
import { encodeGif } from "../gif.ts";
import { spriteFrames } from "../godot.ts";
import { type Report, withWarnings } from "../options.ts";
import { drawSheet, type Sheet } from "../sheet.ts";
import type { Exporter } from "../sources.ts";

function directionsIn(clips: Clip[]): string[] | undefined {
  const directions = clips.map(({ direction }) => direction).filter((direction) =>
    direction !== ONLY_DIRECTION
  );
  return unlessEmpty(directions);
}

function describe(
  { name, clips, missing }: Animation,
  usualFps: number,
): NonNullable<Report["animations"]>[number] {
  return {
    name,
    frames: Math.max(...clips.map(({ file }) => file.frames ?? 1)),
    directions: directionsIn(clips),
    missing_directions: unlessEmpty(missing),
    mirrored_directions: directionsIn(clips.filter(({ isMirrored }) => isMirrored)),
    fps: clips.find(({ fps }) => fps !== usualFps)?.fps,
    loop: clips.find(({ loop, isStill }) => !loop && !isStill)?.loop,
  };
}

async function encodeGifs(
  { bitmap, cell, clips }: Sheet,
): Promise<{ gifs: [string, Uint8Array][]; inexact: string[] }> {
  const gifs: [string, Uint8Array][] = [];
  const inexact: string[] = [];
  for (const clip of clips.filter(({ isStill }) => !isStill)) {
    const { bytes, isExact } = await encodeGif(clip.cells.map((box) => crop(bitmap, box)), cell, clip);
    gifs.push([`gifs/${clip.name}.gif`, bytes]);
    if (!isExact) inexact.push(clip.name);
    // Encoding holds the thread, so other calls get a turn between clips.
    await setImmediate();
  }
  return { gifs, inexact };
}

/** A character, an object or a pixel image: whatever has rotations and animations. */
export const exportSprite: Exporter = async ({ asset, read }, name, options) => {
  const animations = chooseAnimations(asset, options);
  if (animations.length === 0) throw invalidArgument("That choice of animations leaves nothing to export.");
  const sheet = await drawSheet(animations, read, options.padding);
  const paths = {
    sheet: `${name}.png`,
    atlas: `${name}.json`,
    godot: `${name}.tres`,
    aseprite: `${name}.aseprite`,
  };
  const [png, aseprite, { gifs, inexact }] = await Promise.all([
    encodePng(sheet.bitmap),
    encodeAseprite(sheet, name),
    encodeGifs(sheet),
  ]);
  const files = new Map([
    [paths.sheet, png],
    [paths.atlas, strToU8(spriteAtlas(sheet, paths.sheet))],
    [paths.godot, strToU8(spriteFrames(sheet, paths.sheet))],
    [paths.aseprite, aseprite],
    ...gifs,
  ]);
  const report = {
    files: { ...paths, gifs: gifs.length > 0 ? "gifs/" : undefined },
    sheet_size: { width: sheet.bitmap.width, height: sheet.bitmap.height },
    frame_size: sheet.cell,
    anchor: sheet.anchor,
    spacing: options.padding,
    fps: options.fps,
    animations: animations.map((animation) => describe(animation, options.fps)),
  };
  return withWarnings({ name, files, report }, [
    sheet.sizeWarning,
    inexact.length > 0 &&
    "A GIF holds 256 colours a frame and no partial transparency, so these are approximate " +
      `(the sheet is exact): ${inexact.join(", ")}.`,
  ]);
};
