/** From assets to the files of an export. This module brings in the image libraries. */
import { Failure } from "../../common/errors.ts";
import { fileStem } from "../../store/files/names.ts";
import type { AssetKind } from "../library/asset.ts";
import { checkAnimationNames } from "./clips.ts";
import { asIcon, GODOT_FOLDER, packIcons } from "./icons.ts";
import { exportFont, exportImage, namedImage } from "./kinds/files.ts";
import { exportLayers } from "./kinds/layers.ts";
import { exportSprite } from "./kinds/sprite.ts";
import { exportTileset } from "./kinds/tileset.ts";
import { distinctNames, stemOf } from "./names.ts";
import { type Bundle, type ExportOptions, withWarnings } from "./options.ts";
import type { Exporter, Source } from "./sources.ts";

/** An export is held in memory. */
const MAX_BYTES = 256 * 2 ** 20;

const EXPORTERS: Record<AssetKind, Exporter> = {
  character: exportSprite,
  object: exportSprite,
  pixel_image: exportSprite,
  tileset: exportTileset,
  font: exportFont,
  image: exportImage,
  portrait: exportImage,
  upload: exportImage,
  layer: exportLayers,
};

/** An asset, and the portraits that were made from it, newest first. */
export interface Subject extends Source {
  portraits: Source[];
}

async function exportOne(subject: Subject, name: string, options: ExportOptions): Promise<Bundle> {
  const bundle = await EXPORTERS[subject.asset.kind](subject, name, options);
  const hasOwn = subject.asset.files.some(({ path }) => path === "portrait");
  const portraits = [...hasOwn ? [subject] : [], ...subject.portraits];
  for (const [stem, source] of distinctNames(portraits, () => `${name}-portrait`)) {
    const [path, bytes] = await namedImage(source, source === subject ? "portrait" : "image", stem);
    bundle.files.set(path, bytes);
    bundle.report.files = { portrait: path, ...bundle.report.files };
  }
  return bundle;
}

/** An asset's files, side by side. */
export function bundleOne(subject: Subject, options: ExportOptions): Promise<Bundle> {
  checkAnimationNames([subject.asset], options);
  return exportOne(subject, options.name ? fileStem(options.name) : stemOf(subject.asset), options);
}

/** The whole report would be too long to give for each of many assets, so its gaps become warnings. */
function warningsOf({ report: { animations = [], warnings = [] } }: Bundle): string[] {
  const gaps = animations.flatMap(({ name, missing_directions }) =>
    missing_directions ? `${name} does not face ${missing_directions.join(", ")}.` : []
  );
  return [...gaps, ...warnings];
}

/** One atlas of the small pictures, and a folder for each other asset. */
export async function bundleMany(subjects: Subject[], options: ExportOptions): Promise<Bundle> {
  checkAnimationNames(subjects.map(({ asset }) => asset), options);
  const name = fileStem(options.name || "assets");
  // Of two namesakes the older keeps the plain name, in whichever order they were asked for.
  const byAge = subjects.toSorted(({ asset: a }, { asset: b }) =>
    a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1)
  );
  const maybeIcons = await Promise.all(
    byAge.map((subject) => subject.portraits.length > 0 ? undefined : asIcon(subject)),
  );
  const icons = maybeIcons.filter((icon) => icon !== undefined);
  const others = byAge.filter((_, index) => !maybeIcons[index]);
  const { files, report }: Omit<Bundle, "name"> = icons.length > 0
    ? await packIcons(icons, name, options.padding)
    : { files: new Map(), report: {} };

  const assets = [...report.assets ?? []];
  const warnings: string[] = [];
  let total = 0;
  for (const [folder, subject] of distinctNames(others, ({ asset }) => stemOf(asset), [GODOT_FOLDER])) {
    const part = await exportOne(subject, folder, options);
    for (const [path, bytes] of part.files) {
      files.set(`${folder}/${path}`, bytes);
      total += bytes.length;
    }
    if (total > MAX_BYTES) {
      const message = `These assets come to over ${MAX_BYTES / 2 ** 20} MiB. Export fewer at a time.`;
      throw new Failure("export_too_large", message);
    }
    assets.push({
      id: subject.asset.id,
      folder,
      animations: part.report.animations?.map(({ name }) => name),
    });
    warnings.push(...warningsOf(part).map((warning) => `${folder}: ${warning}`));
  }
  return withWarnings({ name, files, report: { ...report, assets } }, warnings);
}
