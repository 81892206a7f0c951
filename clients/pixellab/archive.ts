/**
 * The ZIPs that PixelLab's website gives for characters and objects. Their layouts differ, but in all of them one
 * state is a folder that holds `rotations/` and perhaps `animations/`. So the folders say what there is, and the
 * metadata only describes it.
 */
import { z } from "zod";
import { longerOf, sizeText } from "../../common/geometry.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { parseJson } from "../../common/json.ts";
import { type AssetKind, COMPASS, FIRST_STATE_NAMES, ONLY_DIRECTION } from "./vocabulary.ts";
import { badArchive, extract, listEntries } from "./zip.ts";

export const MAX_ARCHIVE_BYTES = 64 * 2 ** 20;
const MAX_STATES = 200;
const MAX_FRAME_SIDE = 1024;
/** A small file can hold a vast blank picture, so what is decoded is limited apart from what is unpacked. */
const MAX_CLIP_PIXELS = 2 ** 24;
const MAX_PIXELS = 2 ** 28;
const MAX_NAME_LENGTH = 100;
const MAX_PROMPT_LENGTH = 2000;
const MAX_METADATA_BYTES = 8 * 2 ** 20;

const METADATA = "metadata.json";
const RETRY_MARK = "-[0-9a-f]{8}";
const ROTATION_PATH = /^(.*\/|)rotations\/([^/]+)\.png$/s;
const FRAME_PATH = new RegExp(
  `^(|.*?/)animations/(.+)/(${COMPASS.join("|")})(${RETRY_MARK})?/frame_(\\d{1,6})\\.png$`,
  "s",
);
const RETRY_SUFFIX = new RegExp(`${RETRY_MARK}$`);
/** What macOS adds to a folder that it zips. */
const SYSTEM_FILE = /(^|\/)(__MACOSX\/|\._)/;

export interface Frame {
  png: Uint8Array;
  width: number;
  height: number;
}

export interface ArchiveAnimation {
  name: string;
  /** By direction, in compass order. */
  clips: Map<string, Frame[]>;
}

/** One state of a character or object. Its texts are untrusted. */
export interface ArchiveState {
  /** At PixelLab. */
  id?: string;
  kind: AssetKind;
  name?: string;
  description?: string;
  rotations: Map<string, Frame>;
  animations: ArchiveAnimation[];
  portrait?: Frame;
}

export interface Archive {
  states: ArchiveState[];
  /** The paths of the images that are no rotation, frame or portrait. */
  unrecognised: string[];
}

const described = z.object({
  id: z.string().optional().catch(undefined),
  name: z.string().nullish(),
  prompt: z.string().nullish(),
  /** An object's, by direction, within a folder that is not named. */
  rotations: z.record(z.string(), z.string().nullable()).nullish(),
});
const state = z.object({
  character: described.nullish(),
  object: described.nullish(),
  folder: z.string().nullish(),
});
const group = z.object({ folder: z.string().nullish(), objects: z.array(described).nullish() });
const metadata = state.extend({
  states: z.array(state).max(MAX_STATES).nullish(),
  objects: z.array(described).max(MAX_STATES).nullish(),
  groups: z.array(group).max(MAX_STATES).nullish(),
});

type Description = z.infer<typeof described> & { kind: AssetKind };

/** The images of one state. */
interface Folder {
  /** Empty, or ending in a slash. */
  path: string;
  /** By the file's name, which is a direction or, for an object that has only one, that of the state. */
  rotations: Map<string, Frame>;
  frames: NumberedFrame[];
  portrait?: Frame;
}

export async function readFrame(png: Uint8Array): Promise<Frame> {
  const header = await readImageHeader(png);
  if (header?.format !== "png") throw badArchive("one of its images is not a PNG");
  const { width, height } = header;
  if (longerOf(header) > MAX_FRAME_SIDE) {
    throw badArchive(`an image is ${sizeText(header)}, over the limit of ${MAX_FRAME_SIDE} a side`);
  }
  return { png, width, height };
}

function inCompassOrder<T>(byDirection: Iterable<[string, T]>): Map<string, T> {
  return new Map([...byDirection].sort(([a], [b]) => COMPASS.indexOf(a) - COMPASS.indexOf(b)));
}

interface NumberedFrame {
  folder: string;
  direction: string;
  number: number;
  frame: Frame;
}

function gatherFolders(frames: NumberedFrame[]): ArchiveAnimation[] {
  const byFolder = Map.groupBy(frames.toSorted((a, b) => a.number - b.number), ({ folder }) => folder);
  return Array.from(byFolder, ([name, own]) => ({
    name,
    clips: inCompassOrder(
      Map.groupBy(own, ({ direction }) => direction).entries()
        .map(([direction, clip]) => [direction, clip.map(({ frame }) => frame)]),
    ),
  })).sort((a, b) => a.name < b.name ? -1 : 1);
}

/**
 * A direction that was retried lands in `<name>-<8 hex digits>`. Such a folder joins its namesake if it only
 * fills gaps there. One that repeats a direction is another take, and stays an animation of its own.
 */
function joinRetries(folders: ArchiveAnimation[]): ArchiveAnimation[] {
  const families = Map.groupBy(folders, ({ name }) => name.replace(RETRY_SUFFIX, ""));
  return [...families].flatMap(([name, family]) => {
    if (family.length === 1) return family;
    const clips = new Map<string, Frame[]>();
    const otherTakes: ArchiveAnimation[] = [];
    for (const folder of family) {
      if (folder.clips.keys().some((direction) => clips.has(direction))) otherTakes.push(folder);
      else for (const [direction, frames] of folder.clips) clips.set(direction, frames);
    }
    return [{ name, clips: inCompassOrder(clips) }, ...otherTakes];
  });
}

async function readFolders(
  zip: Uint8Array,
  images: string[],
): Promise<{ folders: Folder[]; unrecognised: string[] }> {
  const folders = new Map<string, Folder>();
  const owners = new Map<string, Folder>();
  for (const name of images) {
    const path = (FRAME_PATH.exec(name) ?? ROTATION_PATH.exec(name))?.[1];
    if (path === undefined) continue;
    const folder = folders.get(path) ?? { path, rotations: new Map(), frames: [] };
    folders.set(path, folder);
    owners.set(name, folder);
  }
  if (folders.size === 0) throw badArchive("it holds no rotations or frames");
  if (folders.size > MAX_STATES) throw badArchive(`it holds over ${MAX_STATES} sprites`);
  for (const [path, folder] of folders) {
    if (images.includes(`${path}portrait.png`)) owners.set(`${path}portrait.png`, folder);
  }
  for (const [name, png] of extract(zip, [...owners.keys()], MAX_ARCHIVE_BYTES)) {
    const owner = owners.get(name);
    if (!owner) continue;
    const frame = await readFrame(png);
    const [, , animation, direction = "", retryMark = "", number] = FRAME_PATH.exec(name) ?? [];
    const [, , rotation] = ROTATION_PATH.exec(name) ?? [];
    if (animation) {
      owner.frames.push({ folder: animation + retryMark, direction, number: Number(number), frame });
    } else if (rotation) owner.rotations.set(rotation, frame);
    else owner.portrait = frame;
  }
  return { folders: [...folders.values()], unrecognised: images.filter((name) => !owners.has(name)) };
}

function lastPart(path: string): string {
  return path.replace(/\/$/, "").split("/").at(-1) ?? "";
}

function rotationNames({ rotations }: z.infer<typeof described>): Map<string, string> {
  return new Map(
    Object.entries(rotations ?? {}).map((
      [direction, path],
    ) => [lastPart(path ?? "").replace(/\.png$/, ""), direction]),
  );
}

/** The one folder that has an object's files, lies in its group's folder and, if that leaves a doubt, has its name. */
function folderOfObject(
  folders: Folder[],
  object: z.infer<typeof described>,
  groupFolder = "",
): Folder | undefined {
  const files = [...rotationNames(object).keys()];
  const fitting = folders.filter(({ path, rotations }) =>
    files.every((file) => rotations.has(file)) &&
    (!groupFolder || path.split("/").includes(lastPart(groupFolder)))
  );
  const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");
  const named = fitting.filter(({ path }) => letters(lastPart(path)) === letters(object.name ?? ""));
  return [fitting, named].find((candidates) => candidates.length === 1)?.[0];
}

/** What the metadata says of each folder. One that it cannot be matched with goes without. */
function describeFolders(
  zip: Uint8Array,
  names: string[],
  folders: Folder[],
): Map<Folder | undefined, Description> {
  const name = names.filter((name) => lastPart(name) === METADATA).sort((a, b) => a.length - b.length)[0];
  if (!name) return new Map();
  const text = new TextDecoder().decode(extract(zip, [name], MAX_METADATA_BYTES).get(name));
  const { data } = metadata.safeParse(parseJson(text));
  if (!data) throw badArchive("its metadata is unreadable");
  const root = name.slice(0, -METADATA.length);
  const descriptions = new Map<Folder | undefined, Description>();
  for (const { character, object, folder } of data.states ?? [data]) {
    const found = folders.find(({ path }) => path === (folder ? `${root}${folder}/` : root));
    if (character) descriptions.set(found, { ...character, kind: "character" });
    else if (object) descriptions.set(found, { ...object, kind: "object" });
  }
  const objects = (data.groups ?? [{ objects: data.objects, folder: "" }])
    .flatMap(({ objects, folder }) => (objects ?? []).map((object) => ({ object, folder })));
  if (objects.length > MAX_STATES) throw badArchive(`it holds over ${MAX_STATES} sprites`);
  for (const { object, folder } of objects) {
    descriptions.set(folderOfObject(folders, object, folder ?? ""), { ...object, kind: "object" });
  }
  return descriptions;
}

function checkPixels(states: ArchiveState[]): void {
  const clips = states.flatMap(({ rotations, animations }) => [
    [...rotations.values()],
    ...animations.flatMap(({ clips }) => [...clips.values()]),
  ]);
  const areas = clips.map((frames) =>
    frames.length * Math.max(0, ...frames.map(({ width }) => width)) *
    Math.max(0, ...frames.map(({ height }) => height))
  );
  if (
    areas.some((area) => area > MAX_CLIP_PIXELS) || areas.reduce((sum, area) => sum + area, 0) > MAX_PIXELS
  ) {
    throw badArchive("its frames have too many pixels");
  }
}

/** Reads every state's images, without decoding them. Whatever the bytes, it throws only `bad_archive`. */
export async function readArchive(zip: Uint8Array): Promise<Archive> {
  const names = listEntries(zip).filter((name) => !SYSTEM_FILE.test(name));
  const { folders, unrecognised } = await readFolders(zip, names.filter((name) => name.endsWith(".png")));
  const descriptions = describeFolders(zip, names, folders);
  const states = folders.map((folder): ArchiveState => {
    const description = descriptions.get(folder);
    const directions = rotationNames(description ?? {});
    const rotations = new Map<string, Frame>();
    for (const [file, frame] of folder.rotations) {
      const direction = [directions.get(file), file].find((name) => name && COMPASS.includes(name)) ??
        (folder.rotations.size === 1 ? ONLY_DIRECTION : undefined);
      if (direction) rotations.set(direction, frame);
      else unrecognised.push(`${folder.path}rotations/${file}.png`);
    }
    const name = description?.name ?? lastPart(folder.path);
    return {
      id: description?.id,
      kind: description?.kind ?? (rotations.has(ONLY_DIRECTION) ? "object" : "character"),
      name: name && !FIRST_STATE_NAMES.includes(name) ? name.slice(0, MAX_NAME_LENGTH) : undefined,
      description: description?.prompt?.slice(0, MAX_PROMPT_LENGTH),
      rotations: inCompassOrder(rotations),
      animations: joinRetries(gatherFolders(folder.frames)),
      portrait: folder.portrait,
    };
  });
  checkPixels(states);
  return { states, unrecognised };
}
