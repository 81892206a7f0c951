/** What a sheet shows of each kind of asset. A kind with no layout of its own gets all its pictures side by side. */
import { invalidArgument } from "../../../common/errors.ts";
import { sizeText } from "../../../common/geometry.ts";
import type { Asset, AssetFile, AssetKind } from "../asset.ts";
import { blank, crop } from "../bitmaps.ts";
import { animationsOf, mainFile, partName, stillsOf } from "../parts.ts";
import { fold } from "../search_terms.ts";
import { titleOf } from "../summary.ts";
import { sampleMap, tilesetDetails } from "../tileset.ts";
import { draw } from "./canvas.ts";
import type { Cell, Picture, Section } from "./render.ts";

const ONE_PICTURE = 1024;
const ONE_SPRITE = 512;
const FRAME = 192;
const MAX_COLUMNS = 10;
/** More would be too small to read. */
const MAX_STRIPS = 8;

export interface SheetChoice {
  /** The number to show on each of several assets. Default: its position, from 1. */
  numbers?: number[];
  /** An animation's name or group, to show in every direction. */
  animation?: string;
  direction?: string;
}

/** What a layout works with. A file that cannot be read gives no picture, and the sheet says why. */
export interface Materials extends SheetChoice {
  picture(asset: Asset, file: AssetFile): Promise<Picture | undefined>;
  frames(asset: Asset, file: AssetFile): Promise<Picture[]>;
  note(text: string): void;
}

type Layout = (asset: Asset, materials: Materials) => Promise<Section[]>;

/** As near to a square as fills its rows, but a handful go in one row. */
export function grid(cells: Cell[], title?: string): Section {
  const columns = cells.length <= 4 ? cells.length : Math.max(4, Math.ceil(Math.sqrt(cells.length)));
  const hasPhotos = cells.some(({ picture }) => picture?.isPhoto);
  return {
    title,
    cells,
    columns,
    maxCell: hasPhotos ? ONE_PICTURE : cells.length === 1 ? ONE_SPRITE : ONE_SPRITE / 2,
  };
}

function facing(
  files: Map<string, AssetFile>,
  direction: string | undefined,
  what: string,
): [string, AssetFile][] {
  if (direction === undefined) return [...files];
  const name = partName(direction);
  const file = files.get(name);
  if (file) return [[name, file]];
  throw invalidArgument(
    `${what} has no ${JSON.stringify(name)}. Choose from: ${[...files.keys()].join(", ")}.`,
  );
}

async function stills(asset: Asset, materials: Materials): Promise<Section[]> {
  const all = stillsOf(asset);
  if (all.size === 0) return [];
  const cells = await Promise.all(
    facing(all, materials.direction, asset.id).map(async ([name, file]) => ({
      label: name === "image" || name === "unknown" ? "" : name,
      picture: await materials.picture(asset, file),
    })),
  );
  const first = cells[0]?.picture;
  if (first?.isPhoto && cells.length === 1) return [grid(cells)];
  return [grid(cells, first ? `${sizeText(first)} ${titleOf(asset)}` : titleOf(asset))];
}

/** It starts with the animation's place in the result's list, since the font may lack the letters of its name. */
function stripTitle(asset: Asset, group: string, direction: string): string {
  const all = animationsOf(asset);
  const at = all.findIndex((animation) => animation.group === group);
  return `#${at + 1} ${all[at]?.name} ${direction.replace("unknown", "")}`;
}

async function strip(asset: Asset, title: string, file: AssetFile, materials: Materials): Promise<Section> {
  const frames = await materials.frames(asset, file);
  const cells = frames.length > 0
    ? frames.map((picture, frame) => ({ label: String(frame), picture }))
    : [{ label: "" }];
  const columns = Math.ceil(cells.length / Math.ceil(cells.length / MAX_COLUMNS));
  return { title, cells, columns, maxCell: FRAME };
}

/** One animation in every direction. */
export async function animationStrips(asset: Asset, materials: Materials): Promise<Section[]> {
  const wanted = fold(materials.animation ?? "").trim();
  const all = animationsOf(asset);
  const chosen = all.filter(({ name, group, type }) =>
    [name, group, type].some((text) => text && fold(text) === wanted)
  );
  if (chosen.length === 0) {
    const choice = all.length > 0
      ? `Choose from: ${all.map(({ name }) => name).join(", ")}.`
      : "It has none yet.";
    throw invalidArgument(`${asset.id} has no such animation. ${choice}`);
  }
  const { direction } = materials;
  const holders = chosen.filter(({ files }) => direction === undefined || files.has(partName(direction)));
  const strips = (holders.length > 0 ? holders : chosen).flatMap(({ name, group, files }) =>
    facing(files, direction, name).map(([direction, file]) => ({
      title: stripTitle(asset, group, direction),
      file,
    }))
  );
  if (strips.length > MAX_STRIPS) {
    materials.note(`${MAX_STRIPS} of ${strips.length} strips are shown. Give a direction to see the rest.`);
  }
  return await Promise.all(
    strips.slice(0, MAX_STRIPS).map(({ title, file }) => strip(asset, title, file, materials)),
  );
}

/** Its rotations or candidates, and then one direction of each of its latest animations. */
async function sprite(asset: Asset, materials: Materials): Promise<Section[]> {
  const wanted = materials.direction && partName(materials.direction);
  const animations = animationsOf(asset).filter(({ files }) => !wanted || files.has(wanted));
  const shown = animations.slice(-MAX_STRIPS + 2);
  if (animations.length > shown.length) {
    materials.note(
      `Not shown: ${
        animations.slice(0, -shown.length).map(({ name }) => name).join(", ")
      }. Give one as animation.`,
    );
  }
  const strips = shown.flatMap(({ group, files }) => {
    const direction = wanted || (files.has("south") ? "south" : files.keys().next().value ?? "");
    const file = files.get(direction);
    const others = files.size > 1 ? ` (1 of ${files.size} directions)` : "";
    return file ? strip(asset, `${stripTitle(asset, group, direction)}${others}`, file, materials) : [];
  });
  const [rotations, ...rest] = await Promise.all([stills(asset, materials), ...strips]);
  const inOneRow = (section: Section): Section => ({
    ...section,
    columns: Math.min(8, section.cells.length),
    maxCell: FRAME,
  });
  return [...rest.length > 0 ? rotations.map(inOneRow) : rotations, ...rest];
}

async function tilesOf(
  asset: Asset,
  materials: Materials,
): Promise<{ tiles: (Picture | undefined)[]; map: Picture }> {
  const details = tilesetDetails.parse(asset.details);
  const pictures = new Map(
    await Promise.all(
      asset.files.map(async (file) => [file.path, await materials.picture(asset, file)] as const),
    ),
  );
  const tiles = details.tiles.map(({ file, cell }) => {
    const picture = pictures.get(file);
    return picture && cell ? crop(picture, cell) : picture;
  });
  const { places, ...size } = sampleMap(details);
  const map = blank(size);
  for (const { tile, x, y } of places) {
    const picture = tiles[tile];
    if (picture) draw(map, picture, { x, y, width: picture.width, height: picture.height });
  }
  return { tiles, map };
}

async function tileset(asset: Asset, materials: Materials): Promise<Section[]> {
  const { tiles, map } = await tilesOf(asset, materials);
  const cells = tiles.map((picture, number) => ({ label: String(number), picture }));
  return [
    { title: titleOf(asset), cells: [{ label: "", picture: map }], columns: 1, maxCell: ONE_PICTURE * 0.75 },
    { title: "tiles", cells, columns: Math.min(8, cells.length), maxCell: FRAME / 2 },
  ];
}

const LAYOUTS: Partial<Record<AssetKind, Layout>> = {
  character: sprite,
  object: sprite,
  pixel_image: sprite,
  tileset,
};

/** All of one asset. */
export function sectionsOf(asset: Asset, materials: Materials): Promise<Section[]> {
  return (LAYOUTS[asset.kind] ?? stills)(asset, materials);
}

/** The one picture that stands for an asset among others. */
export async function coverOf(asset: Asset, materials: Materials): Promise<Picture | undefined> {
  if (asset.files.length === 0) return undefined;
  if (asset.kind === "tileset") return (await tilesOf(asset, materials)).map;
  const all = stillsOf(asset);
  const file = all.get(partName(materials.direction ?? "")) ?? mainFile(asset) ?? all.values().next().value;
  return file && await materials.picture(asset, file);
}
