import assert from "node:assert/strict";
import { bundleOne } from "../../core/export/bundle.ts";
import { exportOptions } from "../../core/export/options.ts";
import { asset } from "../../core/library/asset.ts";
import { encodePng } from "../../dev/simulators/pixellab/art/png.ts";
import type { Pixels } from "../../dev/simulators/pixellab/mod.ts";
import { assertShows, paint, stripOf } from "./_images.ts";

/** A file is an animation's frames, or one image's bytes. */
export function bundleOf(given: Record<string, Pixels[] | Uint8Array>, options = {}, named?: object) {
  const groups = new Set(Object.keys(given).flatMap((path) => /^animations\/(.+)\//.exec(path)?.[1] ?? []));
  const details = named ?? { animations: Array.from(groups, (group) => ({ group, name: group })) };
  const files = Object.entries(given).map(([path, file]) => ({
    path,
    frames: Array.isArray(file) ? file.length : undefined,
  }));
  const hero = asset.parse({
    id: "a",
    workspace: "w",
    kind: "character",
    status: "completed",
    name: "Hero",
    createdAt: 0,
    files,
    details,
  });
  const read = ({ path }: { path: string }) => {
    const file = given[path] ?? assert.fail(path);
    return Promise.resolve(Array.isArray(file) ? encodePng(stripOf(file)) : file);
  };
  return bundleOne(
    { asset: hero, read, related: () => assert.fail(), portraits: [] },
    exportOptions.parse(options),
  );
}

export const figure = (shade: number, width = 2, height = width) =>
  paint(width, height, (i) => [shade, i, 0]);
export function assertAllShow(cells: Pixels[] | undefined, pictures: Pixels[]): void {
  assert.equal(cells?.length, pictures.length);
  pictures.forEach((picture, n) => assertShows(cells?.[n] ?? assert.fail(), picture, `frame ${n}`));
}
