/** From PixelLab's archive to the files of an export. This module brings in the image libraries. */
import { strToU8 } from "fflate";
import type { Archive, ArchiveAnimation } from "../../clients/pixellab/archive.ts";
import { ONLY_DIRECTION } from "../../clients/pixellab/vocabulary.ts";
import { atlasJson } from "./atlas.ts";
import { encodeGif } from "./gif.ts";
import { spriteFrames } from "./godot.ts";
import { chooseAnimations, type Layout, layOut, SAFE_SIDE } from "./layout.ts";
import type { Order, Report } from "./order.ts";
import { blank, drawCell, encodePng, paste } from "./pixels.ts";

export interface Bundle {
  /** By path within the export's folder. */
  files: Map<string, Uint8Array>;
  report: Report;
}

function describe({ name, clips }: ArchiveAnimation, expected: string[]): Report["animations"][number] {
  const missing = expected.filter((direction) => direction !== ONLY_DIRECTION && !clips.has(direction));
  const directions = [...clips.keys()].filter((direction) => direction !== ONLY_DIRECTION);
  return {
    name,
    frames: Math.max(0, ...clips.values().map((frames) => frames.length)),
    directions: directions.length > 0 ? directions : undefined,
    missing_directions: missing.length > 0 ? missing : undefined,
  };
}

function warningsFor({ unrecognised }: Archive, { sheet }: Layout, inexactGifs: string[]): string[] {
  return [
    unrecognised > 0 &&
    `${unrecognised} of PixelLab's images were named as neither a rotation nor a frame, and were left out.`,
    Math.max(sheet.width, sheet.height) > SAFE_SIDE &&
    `Some phones cannot load a sheet over ${SAFE_SIDE} a side. Export fewer animations at a time for them.`,
    inexactGifs.length > 0 &&
    "A GIF holds 256 colours a frame and no partial transparency, so these are approximate " +
      `(the sheet is exact): ${inexactGifs.join(", ")}.`,
  ].filter((warning) => warning !== false);
}

export async function makeBundle(
  archive: Archive,
  { name, fps, animations: wanted }: Pick<Order, "name" | "fps" | "animations">,
): Promise<Bundle> {
  const animations = chooseAnimations(archive, wanted);
  const layout = layOut(animations);
  const sheet = blank(layout.sheet);
  const files = new Map<string, Uint8Array>();
  const inexactGifs: string[] = [];
  for (const clip of layout.clips) {
    const frames = await Promise.all(clip.cells.map(async (cell) => {
      const bitmap = await drawCell(cell.frame, layout);
      paste(sheet, bitmap, cell);
      return bitmap;
    }));
    if (clip.isStill) continue;
    const { bytes, isExact } = await encodeGif(frames, layout.cell, fps);
    files.set(`gifs/${clip.name}.gif`, bytes);
    if (!isExact) inexactGifs.push(clip.name);
  }
  const names = { sheet: `${name}.png`, atlas: `${name}.json`, godot: `${name}.tres` };
  const gifCount = files.size;
  files.set(names.sheet, await encodePng(sheet));
  files.set(names.atlas, strToU8(atlasJson(layout, names.sheet, fps)));
  files.set(names.godot, strToU8(spriteFrames(layout, names.sheet, fps)));
  const warnings = warningsFor(archive, layout, inexactGifs);
  return {
    files,
    report: {
      files: { ...names, gifs: gifCount > 0 ? "gifs/" : undefined },
      sheet_size: layout.sheet,
      frame_size: layout.cell,
      anchor: layout.anchor,
      fps,
      animations: animations.map((animation) => describe(animation, archive.directions)),
      warnings: warnings.length > 0 ? warnings : undefined,
    },
  };
}
