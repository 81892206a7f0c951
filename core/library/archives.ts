/** Brings in a ZIP that was downloaded from PixelLab's website. */
import { type ArchiveState, MAX_ARCHIVE_BYTES, readArchive } from "../../clients/pixellab/archive.ts";
import { badArchive } from "../../clients/pixellab/zip.ts";
import { findFile } from "../../store/files/local.ts";
import type { App } from "../app.ts";
import type { Asset, AssetFile, NewFile } from "./asset.ts";
import { decodeSprite } from "./bitmaps.ts";
import { stageFiles } from "./copies.ts";
import { addAsset } from "./records.ts";
import { requireFileStore } from "./storage.ts";

export interface AddedArchive {
  /** One for each state of a character or object, in the ZIP's order. */
  assets: Asset[];
  warnings: string[];
}

function filesOf({ rotations, animations, portrait }: ArchiveState): NewFile[] {
  return [
    ...Array.from(rotations, ([direction, { png }]) => ({ path: `rotations/${direction}`, bytes: [png] })),
    ...animations.flatMap(({ clips }, group) =>
      Array.from(clips, ([direction, frames]) => ({
        path: `animations/${group}/${direction}`,
        frames: frames.length,
        bytes: frames.map(({ png }) => png),
      }))
    ),
    ...portrait ? [{ path: "portrait", bytes: [portrait.png] }] : [],
  ];
}

/** Stores a state's files as copies of the asset `id`, and gives the fields of its record that describe them. */
export async function stageState(
  app: App,
  id: string,
  state: ArchiveState,
): Promise<Pick<Asset, "width" | "height" | "files" | "details">> {
  const { rotations, animations } = state;
  const files: AssetFile[] = [];
  // One at a time, since joining an animation's frames holds them all decoded.
  for (const file of filesOf(state)) files.push(...await stageFiles(app, id, [file]));
  const { width, height } = rotations.values().next().value ?? {};
  const details = {
    direction_count: rotations.size,
    animations: animations.map(({ name }, group) => ({ group: String(group), name })),
  };
  return { width, height, files, details };
}

async function addState(app: App, workspace: string, state: ArchiveState): Promise<Asset> {
  const { kind, name, description } = state;
  const id = crypto.randomUUID();
  const createdAt = app.clock.now();
  const fresh = { id, workspace, kind, name, description, createdAt, ...await stageState(app, id, state) };
  return await app.db.transact((tx) => addAsset(tx, { ...fresh, status: "completed" }, createdAt));
}

/** The assets belong to no PixelLab account, so they can be seen, exported and used as images, but not animated. */
export async function addArchive(app: App, workspace: string, bytes: Uint8Array): Promise<AddedArchive> {
  requireFileStore(app, "an added file");
  const { states, unrecognised } = await readArchive(bytes);
  // Every image is tried first, so that a damaged ZIP adds nothing.
  for (const { bytes = [] } of states.flatMap(filesOf)) {
    await Promise.all(bytes.map(decodeSprite)).catch((error: unknown) => {
      throw badArchive("one of its images is damaged", error);
    });
  }
  const assets: Asset[] = [];
  for (const state of states) assets.push(await addState(app, workspace, state));
  const examples = unrecognised.slice(0, 3).map((path) => JSON.stringify(path.slice(-80))).join(", ");
  const leftOut =
    `${unrecognised.length} images are no rotation, frame or portrait, and were left out: ${examples}.`;
  return { assets, warnings: unrecognised.length > 0 ? [leftOut] : [] };
}

/** Only a local caller may name a path. */
export async function addArchiveAt(app: App, workspace: string, path: string): Promise<AddedArchive> {
  const file = await findFile("source", path);
  if (file.bytes > MAX_ARCHIVE_BYTES) throw badArchive(`it is over ${MAX_ARCHIVE_BYTES / 2 ** 20} MiB`);
  return await addArchive(app, workspace, await file.read());
}
