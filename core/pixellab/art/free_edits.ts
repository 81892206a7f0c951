/** The edits that are made here, on one picture or on every picture and frame of an asset. */
import { setImmediate } from "node:timers/promises";
import { type Box, longerOf, type Size } from "../../../common/geometry.ts";
import { digest } from "../../../common/secrets.ts";
import { invalidArgument } from "../../../common/errors.ts";
import { service } from "../../app.ts";
import type { Planning, Yield } from "../../jobs/operation.ts";
import type { Asset, NewFile } from "../../library/asset.ts";
import { type Bitmap, decodeSprite, encodePng, joinFrames, splitFrames } from "../../library/bitmaps.ts";
import { readFile } from "../../library/files.ts";
import { animationsOf, checkUsable, mainFile } from "../../library/parts.ts";
import { assetReference } from "../../library/resolver.ts";
import { tilesetDetails } from "../../library/tileset.ts";
import { refuseIf } from "../operations/arguments.ts";
import { type ImageArguments, spriteFit } from "../operations/images.ts";
import { isSprite } from "../sprite.ts";
import { required } from "./arguments.ts";
import type { EditSettings } from "./edit_routes.ts";
import { inputPicture, yieldOf } from "./files.ts";
import type { Inputs } from "./operation.ts";
import { checkInside, sizeLike } from "./paid_edits.ts";
import { centred, cut, mirror, resize, snap, visibleBox } from "./pixels.ts";

const WHOLE_KINDS: Asset["kind"][] = ["character", "object", "pixel_image", "portrait", "tileset"];
/** These bound how long an edit holds the thread, and the memory that it takes. */
const LARGEST_SIDE = 4096;
const LARGEST_RECOLOURED_SIDE = 1024;
const EDITS_AT_ONCE = 2;
const MAX_FILE_PIXELS = 4096 * 4096;
const MAX_TOTAL_PIXELS = 4 * MAX_FILE_PIXELS;

const inTurn = service(async () => (await import("p-limit")).default(EDITS_AT_ONCE));

/** One file of the source. Its size is that of a frame. */
interface Part extends Partial<Size> {
  path: string;
  frames?: number;
  read(): Promise<Bitmap[]>;
}

function scaledSize(settings: EditSettings, main: Size, frame: Size): Size {
  const target = sizeLike(main, settings, settings.factor ?? 1);
  return {
    width: Math.max(1, Math.round(frame.width * target.width / main.width)),
    height: Math.max(1, Math.round(frame.height * target.height / main.height)),
  };
}

function checkSizes(settings: EditSettings, main: Size, parts: Omit<Part, "path" | "read">[]): void {
  checkInside(settings.region, main);
  refuseIf(
    settings.operation === "recolor" && longerOf(main) > LARGEST_RECOLOURED_SIDE,
    `recolor takes pictures of up to ${LARGEST_RECOLOURED_SIDE} px. Scale or pixelate it first.`,
  );
  if (settings.operation !== "scale") return;
  const sizes = parts.map(({ width = main.width, height = main.height, frames = 1 }) => ({
    ...scaledSize(settings, main, { width, height }),
    frames,
  }));
  const areas = sizes.map(({ width, height, frames }) => width * height * frames);
  refuseIf(
    sizes.some((size) => longerOf(size) > LARGEST_SIDE) ||
      Math.max(...areas) > MAX_FILE_PIXELS || areas.reduce((sum, area) => sum + area, 0) > MAX_TOTAL_PIXELS,
    "Scaled so, it would be too large. Give a smaller factor or size.",
  );
}

function editedDetails(settings: EditSettings, source: Asset): Asset["details"] {
  if (source.kind !== "tileset") {
    return { animations: animationsOf(source).map(({ group, name, type }) => ({ group, name, type })) };
  }
  // Parsing leaves out PixelLab's terrain ids, which stand for the tiles as they were.
  const set = tilesetDetails.parse(source.details);
  return {
    ...set,
    tileSize: sizeOfResult(settings, set.tileSize),
    palette: settings.palette ?? source.details.palette,
  };
}

function sizeOfResult(settings: EditSettings, main: Size): Size | undefined {
  const { operation, region } = settings;
  if (operation === "crop") return region && { width: region.width, height: region.height };
  return operation === "scale" ? scaledSize(settings, main, main) : main;
}

/** The asset that `image` names, if all its pictures are to be edited. */
async function wholeAsset(image: string, planning: Planning): Promise<Asset | undefined> {
  const reference = assetReference(image);
  if (!reference || reference.part || reference.id.startsWith("img_")) return undefined;
  const asset = await planning.asset(reference.id);
  checkUsable("image", asset);
  refuseIf(asset.kind === "font", "A font cannot be edited. Make another with create_pixel_art.");
  return WHOLE_KINDS.includes(asset.kind) && asset.status !== "review" ? asset : undefined;
}

export async function designFreeEdit(
  settings: EditSettings,
  image: string,
  images: ImageArguments,
  planning: Planning,
): Promise<{ source?: Asset; version?: string; size?: Size; details?: Asset["details"] }> {
  const { operation, factor, width, height } = settings;
  refuseIf(operation === "recolor" && !settings.palette, "Give palette for recolor.");
  refuseIf(
    operation === "scale" && !factor === !(width || height),
    "Give factor, or width or height, for scale.",
  );
  const source = await wholeAsset(image, planning);
  if (!source) {
    await images.add("image", "image", image, spriteFit(LARGEST_SIDE));
    const main = images.sizeOf("image");
    if (main) checkSizes(settings, main, [main]);
    return { size: main && sizeOfResult(settings, main) };
  }
  refuseIf(
    source.kind === "tileset" && (operation === "mirror" || operation === "crop"),
    `After ${operation} the tiles would not join. Name one tile, as ${source.id}:0.`,
  );
  refuseIf(
    source.status === "completed" && source.files.length === 0,
    `${source.id} has no picture to edit.`,
  );
  const isMeasured = !isSprite(source) || source.status === "completed";
  const known = mainFile(source)?.copy ?? source;
  const main = isMeasured && known.width && known.height
    ? { width: known.width, height: known.height }
    : undefined;
  if (main) {
    checkSizes(settings, main, [main, ...source.files.map(({ copy, frames }) => ({ ...copy, frames }))]);
  }
  return {
    source,
    version: digest(JSON.stringify([source.revision, source.files.map(({ path }) => path), source.openJobs])),
    size: main && sizeOfResult(settings, main),
    details: editedDetails(settings, source),
  };
}

/** The main picture comes first. */
function partsOf({ app, sources: [source], images }: Inputs): Part[] {
  const picture = inputPicture(images.image);
  if (picture) return [{ path: "image", read: async () => [await decodeSprite(picture.bytes)] }];
  if (!source) return [];
  // A portrait is no part of the sprite's canvas, and candidates are no part of the sprite.
  const files = new Set([mainFile(source) ?? [], source.files].flat());
  return [...files].filter(({ path }) => path !== "portrait" && !path.startsWith("candidates/")).map((
    file,
  ) => ({
    ...file.copy,
    path: file.path,
    frames: file.frames,
    read: async () => await splitFrames(await readFile(app, source, file), file.frames ?? 1),
  }));
}

/** The box round all that is visible in any frame, measured on the main picture. */
async function visibleRegion(parts: Part[], main: Size): Promise<Box> {
  const boxes: Box[] = [];
  for (const part of parts) {
    for (const frame of await part.read()) {
      const [box, offset] = [visibleBox(frame), centred(frame, main)];
      if (box) boxes.push({ ...box, x: box.x + offset.x, y: box.y + offset.y });
    }
  }
  if (boxes.length === 0) {
    throw invalidArgument("image is all transparent, so nothing would be left. Give region.");
  }
  const [x, y] = [Math.min(...boxes.map(({ x }) => x)), Math.min(...boxes.map(({ y }) => y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height));
  return { x, y, width: right - x, height: bottom - y };
}

async function frameEdit(
  settings: EditSettings,
  parts: Part[],
  main: Size,
): Promise<(frame: Bitmap) => Bitmap | Promise<Bitmap>> {
  const { operation, palette = [] } = settings;
  if (operation === "recolor") return (frame) => snap(frame, palette);
  if (operation === "mirror") return mirror;
  if (operation === "scale") return (frame) => resize(frame, scaledSize(settings, main, frame));
  const region = settings.region ?? await visibleRegion(parts, main);
  return (frame) => {
    const { x, y } = centred(main, frame);
    return cut(frame, { ...region, x: region.x + x, y: region.y + y });
  };
}

/** What faced east faces west once it is mirrored. */
function mirroredPath(path: string): string {
  return path.replace(/(?<=[/-])(east|west)$/, (side) => side === "east" ? "west" : "east");
}

async function editParts(settings: EditSettings, inputs: Inputs): Promise<Yield[]> {
  const parts = partsOf(inputs);
  const [first] = await parts[0]?.read() ?? [];
  const main = required(first, "image has no picture to edit.");
  checkSizes(settings, main, parts);
  const edit = await frameEdit(settings, parts, main);
  const files: NewFile[] = [];
  for (const { path, frames, read } of parts) {
    const edited: Bitmap[] = [];
    for (const frame of await read()) {
      edited.push(await edit(frame));
      await setImmediate();
    }
    const content = frames === undefined
      ? { bytes: await Promise.all(edited.map(encodePng)) }
      : { strip: await joinFrames(edited) };
    files.push({ path: settings.operation === "mirror" ? mirroredPath(path) : path, frames, ...content });
  }
  const [source] = inputs.sources;
  return [yieldOf(inputs.item.assetId, files, source && editedDetails(settings, source))];
}

export async function computeEdit(settings: EditSettings, inputs: Inputs): Promise<Yield[]> {
  return await (await inTurn(inputs.app))(() => editParts(settings, inputs));
}
