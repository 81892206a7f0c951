/** Small pictures of any kind, packed in one atlas under their own names. */
import { strToU8 } from "fflate";
import { fileStem } from "../../store/files/names.ts";
import { blank, encodePng, paste } from "../library/bitmaps.ts";
import { animationsOf } from "../library/parts.ts";
import { namedAtlas } from "./atlas.ts";
import { rotationsOf } from "./clips.ts";
import { atlasTexture } from "./godot.ts";
import { checkSize, shelves } from "./layout.ts";
import { distinctNames, stemOf } from "./names.ts";
import { type Bundle, withWarnings } from "./options.ts";
import { decode } from "./pixels.ts";
import { type Picture, readPicture, type Source } from "./sources.ts";
import type { Asset } from "../library/asset.ts";

const MAX_ICON_SIDE = 256;
const KINDS: Asset["kind"][] = ["object", "pixel_image", "portrait", "image", "upload"];

export interface Icon {
  asset: Asset;
  picture: Picture;
}

/** `undefined` for an asset that is large, or more than one still picture. */
export async function asIcon({ asset, read }: Source): Promise<Icon | undefined> {
  if (!KINDS.includes(asset.kind) || animationsOf(asset).length > 0) return undefined;
  const [file, ...others] = rotationsOf(asset).values();
  if (!file || others.length > 0) return undefined;
  const isSmall = ({ width = 0, height = 0 }): boolean => Math.max(width, height) <= MAX_ICON_SIDE;
  if (file.copy && !isSmall(file.copy)) return undefined;
  const picture = await readPicture(read, file);
  return isSmall(picture) ? { asset, picture } : undefined;
}

export const GODOT_FOLDER = "godot";

export async function packIcons(icons: Icon[], name: string, padding: number): Promise<Bundle> {
  const layout = shelves(icons.map(({ picture }) => picture), padding);
  const sizeWarning = checkSize(layout, "Export fewer assets at a time.");
  const frames = distinctNames(icons, ({ asset }) => asset.name?.trim() || stemOf(asset))
    .flatMap(([frame, icon], index) =>
      layout.boxes.slice(index, index + 1).map((box) => ({ ...icon, frame, box }))
    );
  const bitmap = blank(layout.sheet);
  await Promise.all(frames.map(async ({ asset, picture, box }) => {
    paste(bitmap, await decode(picture.bytes, picture, asset.id), box);
  }));
  const paths = { sheet: `${name}.png`, atlas: `${name}.json`, godot: `${GODOT_FOLDER}/` };
  const files = new Map([
    [paths.sheet, await encodePng(bitmap)],
    [
      paths.atlas,
      strToU8(namedAtlas(frames.map(({ frame, box }) => [frame, box]), paths.sheet, layout.sheet)),
    ],
  ]);
  for (const [stem, { box }] of distinctNames(frames, ({ frame }) => fileStem(frame))) {
    files.set(`${paths.godot}${stem}.tres`, strToU8(atlasTexture(box, `../${paths.sheet}`)));
  }
  const assets = frames.map(({ asset, frame }) => ({ id: asset.id, frame }));
  return withWarnings({ name, files, report: { files: paths, sheet_size: layout.sheet, assets } }, [
    sizeWarning,
  ]);
}
