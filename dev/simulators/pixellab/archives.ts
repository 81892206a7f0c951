/** The ZIP files of the download routes. */
import { strToU8, zipSync } from "fflate";
import { encodePng } from "./art/png.ts";
import { blank, paste } from "./art/pixels.ts";
import type { Asset } from "./model.ts";
import { framesOf, type Picture, pictureOf } from "./pictures.ts";
import { finishedAnimations } from "./storage.ts";
import type { World } from "./world.ts";

type Files = Record<string, Uint8Array>;

const HOSTILE_ENTRIES = ["../escape.png", "/tmp/escape.png", "..\\escape.png", "rotations/../../escape.png"];

const zip = (files: Files): Uint8Array<ArrayBuffer> => new Uint8Array(zipSync(files, { level: 0 }));
const json = (value: unknown): Uint8Array => strToU8(JSON.stringify(value, null, 2));
const zoneless = (time: number): string => new Date(time).toISOString().slice(0, -1);
const fileName = (name: string): string => name.replace(/[^\p{L}\p{N}-]+/gu, "_");

/** A name that is already taken gets the start of its id. */
function claim(taken: Set<string>, name: string, id: string): string {
  const folder = taken.has(fileName(name)) ? `${fileName(name)}-${id.slice(0, 8)}` : fileName(name);
  taken.add(folder);
  return folder;
}

/** Adds one state's images to `files` and returns its entry in the metadata. */
function addState(world: World, asset: Asset, prefix: string, files: Files): object {
  const add = (path: string, { png }: Picture) => {
    files[prefix + path] = png;
    return prefix + path;
  };
  const taken = new Set<string>();
  const folders = finishedAnimations(world, asset)
    .map(({ name, groupId, clips }) => ({ folder: claim(taken, name, groupId), clips }));
  if (world.switches.hostileZipNames) {
    const clip = {
      direction: asset.directions[0] ?? "",
      storageId: "",
      action: "",
      frames: 1,
      canvas: asset,
    };
    folders.push({ folder: "../../escape", clips: [{ ...clip, job: asset.job }] });
    for (const name of HOSTILE_ENTRIES) files[name] = pictureOf(asset, {}).png;
  }
  // Sorted by name, because the service keeps to no compass order.
  const rotations = asset.directions.toSorted()
    .map((direction) => [direction, add(`rotations/${direction}.png`, pictureOf(asset, { direction }))]);
  const animations = folders.map(({ folder, clips }) => [
    folder,
    Object.fromEntries(
      clips.toSorted((a, b) => a.direction.localeCompare(b.direction)).map((clip) => [
        clip.direction,
        framesOf(asset, clip).map((picture, frame) =>
          add(`animations/${folder}/${clip.direction}/frame_${String(frame).padStart(3, "0")}.png`, picture)
        ),
      ]),
    ),
  ]);
  return {
    [asset.kind]: {
      id: asset.id,
      name: prefix ? asset.stateName : asset.name,
      prompt: asset.description,
      size: { width: asset.width, height: asset.height },
      template_id: asset.body,
      directions: asset.directions.length,
      view: asset.view,
      created_at: world.timestamp(asset.createdAt),
    },
    frames: { rotations: Object.fromEntries(rotations), animations: Object.fromEntries(animations) },
  };
}

export function downloadZip(world: World, asset: Asset, states: Asset[]): Uint8Array<ArrayBuffer> {
  const files: Files = {};
  const export_date = zoneless(world.now());
  if (asset.kind === "object" || world.switches.zipLayout === "flat") {
    const metadata = {
      ...addState(world, asset, "", files),
      keypoints: {},
      export_version: "2.0",
      export_date,
    };
    return zip({ ...files, "metadata.json": json(metadata) });
  }
  const taken = new Set<string>();
  const entries = states.map((state) => {
    const folder = claim(taken, state.stateName, state.id);
    return { ...addState(world, state, `${folder}/`, files), folder };
  });
  const metadata = { group_id: asset.group.id, states: entries, export_version: "3.1", export_date };
  return zip({ ...files, "metadata.json": json(metadata) });
}

export function spritesheetZip(world: World, asset: Asset): Uint8Array<ArrayBuffer> {
  const rows = [
    { name: "rotations", cells: asset.directions.map((direction) => pictureOf(asset, { direction })) },
    ...finishedAnimations(world, asset).flatMap(({ name, clips }) =>
      clips.map((clip) => ({ name: `${name}/${clip.direction}`, cells: framesOf(asset, clip) }))
    ),
  ];
  const images = rows.flatMap(({ cells }) => cells.map(({ pixels }) => pixels));
  const width = Math.max(...images.map((image) => image.width));
  const height = Math.max(...images.map((image) => image.height));
  const columns = Math.max(...rows.map(({ cells }) => cells.length));
  const sheet = blank(columns * width, rows.length * height);
  rows.forEach(({ cells }, row) =>
    cells.forEach(({ pixels }, column) =>
      paste(
        sheet,
        pixels,
        column * width + (width - pixels.width) / 2,
        row * height + (height - pixels.height) / 2,
      )
    )
  );
  const layout = {
    cell_size: { width, height },
    sheet_size: { width: sheet.width, height: sheet.height },
    columns,
    rows: rows.map(({ name, cells }, row) => ({ row, name, frames: cells.length })),
  };
  return zip({
    [`${fileName(asset.name)}.png`]: encodePng(sheet),
    [`${fileName(asset.name)}.json`]: json(layout),
  });
}
