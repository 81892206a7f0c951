import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { strToU8, zipSync } from "fflate";
import sharp from "sharp";
import { encodePng } from "../../dev/simulators/pixellab/art/png.ts";
import type { Pixels } from "../../dev/simulators/pixellab/mod.ts";

export function paint(width: number, height: number, colour: (index: number) => number[]): Pixels {
  const data = Uint8Array.from({ length: width * height * 4 }, (_, at) => colour(at >> 2)[at % 4] ?? 255);
  return { width, height, data };
}

export function pixelAt({ width, data }: Pixels, x: number, y: number): number[] {
  return [...data.subarray((y * width + x) * 4, (y * width + x + 1) * 4)];
}

export function mirrored(picture: Pixels): Pixels {
  const { width, height } = picture;
  return paint(width, height, (i) => pixelAt(picture, width - 1 - i % width, Math.floor(i / width)));
}

/** Equal frames from left to right. */
export function stripOf(frames: Pixels[]): Pixels {
  const { width, height } = frames[0] ?? assert.fail();
  const rows = Array.from(
    { length: height },
    (_, y) => frames.map((frame) => crop(frame, 0, y, width, 1).data),
  );
  return { width: width * frames.length, height, data: Buffer.concat(rows.flat()) };
}

/** A small PNG that `shade` tells from others. */
export function dot(shade: number, width = 2, height = width): Uint8Array {
  return encodePng(paint(width, height, () => [shade, 0, 0]));
}

export function zipOf(files: Record<string, Uint8Array>, metadata?: unknown, level: 0 | 6 = 0): Uint8Array {
  const described = metadata === undefined
    ? undefined
    : { "metadata.json": strToU8(JSON.stringify(metadata)) };
  return zipSync({ ...files, ...described }, { level, mtime: "2026-01-01" });
}

/** A GIF's frames come one below the other. */
export async function decode(bytes: Uint8Array | undefined): Promise<Pixels> {
  const { data, info } = await sharp(bytes, { animated: true }).ensureAlpha().raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}

export function crop({ width, data }: Pixels, x: number, y: number, w: number, h: number): Pixels {
  const rows = Array.from({ length: h }, (_, row) => {
    const start = ((y + row) * width + x) * 4;
    return data.subarray(start, start + w * 4);
  });
  return { width: w, height: h, data: Buffer.concat(rows) };
}

function countVisible({ data }: Pixels): number {
  return data.filter((value, at) => at % 4 === 3 && value > 0).length;
}

/** `cell` holds exactly `picture`, in its middle, and nothing else. */
export function assertShows(cell: Pixels, picture: Pixels, label: string): void {
  const x = (cell.width >> 1) - (picture.width >> 1);
  const y = (cell.height >> 1) - (picture.height >> 1);
  const middle = crop(cell, x, y, picture.width, picture.height);
  assert.ok(countVisible(picture) > 0, `${label} is empty`);
  assert.ok(Buffer.from(picture.data).equals(middle.data), `${label} has other pixels`);
  assert.equal(countVisible(cell), countVisible(picture), `${label} has stray pixels`);
}

export interface Atlas {
  frames: Record<string, { frame: { x: number; y: number; w: number; h: number }; duration: number }>;
  animations: Record<string, string[]>;
  meta: { image: string };
}

/** The frames of every animation, cut from the sheet as its atlas says. */
export async function cutSheet(files: Map<string, Uint8Array>, name: string): Promise<Map<string, Pixels[]>> {
  const atlas: Atlas = JSON.parse(new TextDecoder().decode(files.get(`${name}.json`)));
  const sheet = await decode(files.get(atlas.meta.image));
  const cut = (key: string) => {
    const { x, y, w, h } = atlas.frames[key]?.frame ?? assert.fail(`There is no frame ${key}`);
    return crop(sheet, x, y, w, h);
  };
  return new Map(Object.entries(atlas.animations).map(([clip, keys]) => [clip, keys.map(cut)]));
}

export async function gifFrames(bytes: Uint8Array | undefined): Promise<Pixels[]> {
  const { pages = 1 } = await sharp(bytes).metadata();
  const all = await decode(bytes);
  const height = all.height / pages;
  return Array.from({ length: pages }, (_, page) => crop(all, 0, page * height, all.width, height));
}
