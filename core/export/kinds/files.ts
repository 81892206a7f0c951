/** Assets whose files are exported as they are. */
import { Failure } from "../../../common/errors.ts";
import type { AssetFile } from "../../library/asset.ts";
import { type Exporter, readPicture, type Source } from "../sources.ts";

export function fileAt({ asset }: Source, path: string): AssetFile {
  const file = asset.files.find((file) => file.path === path);
  if (file) return file;
  throw new Failure("nothing_to_export", `${asset.id} has no ${path} file. Make it again.`);
}

/** The image at `path`, under `stem` and the extension of its format. */
export async function namedImage(source: Source, path: string, stem: string): Promise<[string, Uint8Array]> {
  const { bytes, format } = await readPicture(source.read, fileAt(source, path));
  return [`${stem}.${format === "jpeg" ? "jpg" : format}`, bytes];
}

export const exportImage: Exporter = async (source, name) => {
  const [image, bytes] = await namedImage(source, "image", name);
  return { name, files: new Map([[image, bytes]]), report: { files: { image } } };
};

export const exportFont: Exporter = async (source, name, options) => {
  const hasGlyphSheet = source.asset.files.some(({ path }) => path === "image");
  const glyphs = hasGlyphSheet ? await exportImage(source, name, options) : undefined;
  const font = `${name}.ttf`;
  const files = new Map([[font, await source.read(fileAt(source, "font"))], ...glyphs?.files ?? []]);
  return { name, files, report: { files: { font, ...glyphs?.report.files } } };
};
