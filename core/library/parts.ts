/** The pictures of one asset that can be named: `<id>` for its main one, and `<id>:<part>` for any other. */
import { z } from "zod";
import { invalidArgument } from "../../common/errors.ts";
import type { App } from "../app.ts";
import type { Asset, AssetFile } from "./asset.ts";
import { readFile } from "./files.ts";
import { fitImage, type FittedImage } from "./fitting.ts";
import type { ImageFit } from "./image_input.ts";

const MAX_CHOICES_SHOWN = 16;

/** What any kind's details may say about the names of its parts. */
const partNames = z.object({
  animations: z.array(z.object({ group: z.string(), name: z.string(), type: z.string().optional() })).default(
    [],
  ),
});

/** `South_East` and `south east` are `south-east`. */
export function partName(text: string): string {
  return text.trim().toLowerCase().replace(/[\s_]+/g, "-").replace(/^(north|south)(east|west)$/, "$1-$2");
}

/** The files in one folder of an asset, by the rest of their paths. */
export function filesIn({ files }: Asset, folder: string): Map<string, AssetFile> {
  const inside = files.filter(({ path }) => path.startsWith(`${folder}/`));
  return new Map(inside.map((file) => [file.path.slice(folder.length + 1), file]));
}

export interface Animation {
  group: string;
  name: string;
  type?: string;
  /** By direction. */
  files: Map<string, AssetFile>;
}

export function animationsOf(asset: Asset): Animation[] {
  return partNames.parse(asset.details).animations
    .map((animation) => ({ ...animation, files: filesIn(asset, `animations/${animation.group}`) }))
    .filter(({ files }) => files.size > 0);
}

/** The still pictures by name. Candidates go by the numbers that `select_object_frames` takes. */
export function stillsOf(asset: Asset): Map<string, AssetFile> {
  const stills = asset.files.filter(({ frames, format }) => frames === undefined && !format);
  return new Map(stills.map((file) => [file.path.replace(/^.*\//, ""), file]));
}

export function mainFile(asset: Asset): AssetFile | undefined {
  const stills = stillsOf(asset);
  if (asset.status === "review") return undefined;
  return stills.get("image") ?? stills.get("south") ?? stills.values().next().value;
}

export function checkUsable(label: string, { id, kind, status, error }: Asset): void {
  if (status === "failed" || status === "unknown") {
    const reason = error ? ` (${error.replace(/\.$/, "")})` : "";
    throw invalidArgument(`${label} names ${id}, which was not made${reason}. Use another image.`);
  }
  if (kind === "upload" && status === "processing") {
    throw invalidArgument(
      `${label} names ${id}, whose file has not arrived. Ask the user to open its upload_url.`,
    );
  }
}

export function pickFile(label: string, asset: Asset, part: string | undefined): AssetFile {
  checkUsable(label, asset);
  const stills = stillsOf(asset);
  const file = part === undefined ? mainFile(asset) : stills.get(partName(part));
  if (file) return file;
  if (stills.size === 0) {
    throw invalidArgument(
      `${label} names ${asset.id}, which has no picture. Look at it with view_asset.`,
    );
  }
  const choices = [...stills.keys()].slice(0, MAX_CHOICES_SHOWN).join(", ");
  throw invalidArgument(
    `${label} must name one picture of that ${asset.kind}, as ${asset.id}:<part> with one of ${choices}.`,
  );
}

export async function readPart(
  app: App,
  label: string,
  asset: Asset,
  part: string | undefined,
  fit: ImageFit,
): Promise<FittedImage> {
  return await fitImage(label, await readFile(app, asset, pickFile(label, asset, part)), fit, true);
}
