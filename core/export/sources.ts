/** What an exporter reads an asset's files through. */
import type { Size } from "../../common/geometry.ts";
import { readImageHeader } from "../../common/image_header.ts";
import type { Asset, AssetFile } from "../library/asset.ts";
import type { Bundle, ExportOptions } from "./options.ts";
import { damagedImage } from "./pixels.ts";

/** The bytes of a file. An animation comes as one strip. */
export type ReadFile = (file: AssetFile) => Promise<Uint8Array>;

export interface Source {
  asset: Asset;
  read: ReadFile;
  /** Another asset of its workspace, if that still exists. */
  related(id: string): Promise<Source | undefined>;
}

/** Makes the files of one kind of asset. `name` is safe in a path. */
export type Exporter = (source: Source, name: string, options: ExportOptions) => Promise<Bundle>;

/** An image that is not decoded yet, so that a sheet which is too large is refused before any work is done. */
export interface Picture extends Size {
  bytes: Uint8Array;
  format: string;
  frames: number;
  frame: Size;
}

export async function readPicture(read: ReadFile, file: AssetFile): Promise<Picture> {
  const bytes = await read(file);
  const header = await readImageHeader(bytes);
  const frames = file.frames ?? 1;
  if (!header || header.width % frames !== 0) throw damagedImage(file.path);
  return { ...header, bytes, frames, frame: { width: header.width / frames, height: header.height } };
}
