/** PixelLab's downloads: a ZIP in either of two layouts, or a bare PNG. An entry's name is never used as a path. */
import { Buffer } from "node:buffer";
import { Unzip, UnzipInflate, unzipSync } from "fflate";
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { Failure, type FailureOptions } from "../../common/errors.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { parseJson } from "../../common/json.ts";
import type { PixelLabClient } from "./client.ts";
import { type AssetKind, DIRECTIONS, directionsOf, ONLY_DIRECTION } from "./vocabulary.ts";

export const MAX_ARCHIVE_BYTES = 64 * 2 ** 20;
export const MAX_ENTRIES = 20_000;
export const MAX_FRAME_SIDE = 1024;
const MAX_METADATA_BYTES = 8 * 2 ** 20;
/** Deflate expands about 1,000 times at most, so this bounds the work done between two checks of the size. */
const CHUNK_BYTES = 8192;
/** How long to leave a locked download when PixelLab does not say. */
const LOCK_PAUSE = 2 * SECOND;

const METADATA = "metadata.json";
const COMPASS: readonly string[] = [...DIRECTIONS, ONLY_DIRECTION];
const DIRECTION = `(${COMPASS.join("|")})`;
const RETRY_MARK = "-[0-9a-f]{8}";
const ROTATION_PATH = new RegExp(`^rotations/${DIRECTION}\\.png$`);
const FRAME_PATH = new RegExp(`^animations/(.+)/${DIRECTION}(${RETRY_MARK})?/frame_(\\d{1,6})\\.png$`, "s");
const RETRY_SUFFIX = new RegExp(`${RETRY_MARK}$`);

export interface Frame {
  png: Uint8Array;
  width: number;
  height: number;
}

export interface ArchiveAnimation {
  /** Untrusted text. */
  name: string;
  /** By direction, in compass order. */
  clips: Map<string, Frame[]>;
}

export interface Archive {
  /** Every direction that the asset should have, in compass order. */
  directions: string[];
  rotations: Map<string, Frame>;
  animations: ArchiveAnimation[];
  /** How many of the state's images are neither a rotation nor a frame. */
  unrecognised: number;
}

const described = z.object({ id: z.string().optional(), directions: z.number().optional().catch(undefined) })
  .optional().catch(undefined);
const state = z.object({ character: described, object: described, folder: z.string().nullish() });
const metadata = state.extend({ states: z.array(state).nullish() });

export function badArchive(problem: string, cause?: unknown): Failure {
  const message =
    `PixelLab's download cannot be exported: ${problem}. The getter still gives each image's URL.`;
  return new Failure("bad_archive", message, { cause });
}

function isPng(bytes: Uint8Array): boolean {
  return Buffer.from(bytes.subarray(0, 8)).toString("hex") === "89504e470d0a1a0a";
}

function unzipping<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Failure ? error : badArchive("it is not a whole ZIP or PNG file", error);
  }
}

function listEntries(zip: Uint8Array): string[] {
  const names: string[] = [];
  const filter = ({ name }: { name: string }): boolean => {
    if (names.push(name) > MAX_ENTRIES) throw badArchive(`it has over ${MAX_ENTRIES} entries`);
    return false;
  };
  unzipping(() => unzipSync(zip, { filter }));
  return names;
}

/** Inflates as a stream and counts what comes out, because the sizes that a ZIP declares can be false. */
function extract(zip: Uint8Array, names: string[], maxBytes: number): Map<string, Uint8Array> {
  const wanted = new Set(names);
  const files = new Map<string, Uint8Array>();
  let entries = 0;
  let inflated = 0;
  const reader = new Unzip((entry) => {
    if (++entries > MAX_ENTRIES) throw badArchive(`it has over ${MAX_ENTRIES} entries`);
    if (!wanted.has(entry.name)) return;
    const chunks: Uint8Array[] = [];
    entry.ondata = (error, chunk, isLast) => {
      if (error) throw error;
      inflated += chunk.length;
      if (inflated > maxBytes) throw badArchive(`it unpacks to over ${maxBytes / 2 ** 20} MiB`);
      chunks.push(chunk);
      if (isLast) files.set(entry.name, Buffer.concat(chunks));
    };
    entry.start();
  });
  reader.register(UnzipInflate);
  unzipping(() => {
    for (let at = 0; at < zip.length; at += CHUNK_BYTES) {
      reader.push(zip.subarray(at, at + CHUNK_BYTES), at + CHUNK_BYTES >= zip.length);
    }
  });
  if (files.size < wanted.size) throw badArchive("a file that it lists is missing");
  return files;
}

/** A character's ZIP holds every state of its group, each in a folder. The older layout has one, at the root. */
function findState(
  zip: Uint8Array,
  names: string[],
  id: string,
): { prefix: string; directionCount?: number } {
  if (!names.includes(METADATA)) return { prefix: "" };
  const text = new TextDecoder().decode(extract(zip, [METADATA], MAX_METADATA_BYTES).get(METADATA));
  const { data } = metadata.safeParse(parseJson(text));
  if (!data) throw badArchive("its metadata is unreadable");
  const found = data.states
    ? data.states.find(({ character, object }) => (character ?? object)?.id?.toLowerCase() === id)
    : data;
  if (!found) throw badArchive("it holds only other states");
  return {
    prefix: found.folder ? `${found.folder}/` : "",
    directionCount: (found.character ?? found.object)?.directions,
  };
}

async function readFrame(png: Uint8Array): Promise<Frame> {
  const header = isPng(png) ? await readImageHeader(png) : undefined;
  if (!header) throw badArchive("one of its images is not a PNG");
  const { width, height } = header;
  if (Math.max(width, height) > MAX_FRAME_SIDE) {
    throw badArchive(`an image is ${width}x${height}, over the limit of ${MAX_FRAME_SIDE} a side`);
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

/** Reads the images of the asset `id`, without decoding them. Whatever the bytes, it throws only `bad_archive`. */
export async function readArchive(bytes: Uint8Array, id: string): Promise<Archive> {
  if (isPng(bytes)) {
    const rotations = new Map([[ONLY_DIRECTION, await readFrame(bytes)]]);
    return { directions: [ONLY_DIRECTION], rotations, animations: [], unrecognised: 0 };
  }
  const names = listEntries(bytes);
  const { prefix, directionCount = 0 } = findState(bytes, names, id);
  const images = names.filter((name) => name.startsWith(prefix) && name.endsWith(".png"));
  const known = images.filter((name) =>
    [ROTATION_PATH, FRAME_PATH].some((path) => path.test(name.slice(prefix.length)))
  );
  if (known.length === 0) throw badArchive("it holds no rotations or frames");

  const rotations = new Map<string, Frame>();
  const frames: NumberedFrame[] = [];
  for (const [name, png] of extract(bytes, known, MAX_ARCHIVE_BYTES)) {
    const path = name.slice(prefix.length);
    const frame = await readFrame(png);
    const [, facing] = ROTATION_PATH.exec(path) ?? [];
    const [, folder = "", direction = "", retryMark = "", number] = FRAME_PATH.exec(path) ?? [];
    if (facing) rotations.set(facing, frame);
    else frames.push({ folder: folder + retryMark, direction, number: Number(number), frame });
  }
  const directions = new Set([
    ...[4, 8].includes(directionCount) ? directionsOf(directionCount) : [],
    ...rotations.keys(),
    ...frames.map(({ direction }) => direction),
  ]);
  return {
    directions: COMPASS.filter((direction) => directions.has(direction)),
    rotations: inCompassOrder(rotations),
    animations: joinRetries(gatherFolders(frames)),
    unrecognised: images.length - known.length,
  };
}

export function notReady(
  kind: AssetKind,
  { status, retryAfterMs = LOCK_PAUSE }: FailureOptions = {},
): Failure {
  const message = `The ${kind} or one of its animations is still being made. Try again shortly.`;
  return new Failure("asset_not_ready", message, { status, retryable: true, retryAfterMs });
}

function explainRefusal(failure: Failure, kind: AssetKind): Failure {
  const { status, retryAfterMs } = failure;
  if (status === 423) return notReady(kind, { status, retryAfterMs: retryAfterMs || undefined });
  if (status === 404) {
    return new Failure("resource_not_found", `PixelLab no longer has this ${kind}.`, { status });
  }
  if (status !== 400 && status !== 410) return failure;
  const cause = status === 410 ? "it failed" : "it may be waiting for select_object_frames";
  const message = `PixelLab has no files for this ${kind}: ${cause}. Call get_${kind} to see why.`;
  return new Failure("nothing_to_export", message, { status });
}

/** Free, and needs no key. Throws `asset_not_ready` while the asset or any of its animations is running. */
export async function fetchArchive(client: PixelLabClient, kind: AssetKind, id: string): Promise<Archive> {
  const from = (route: string): Promise<Uint8Array> =>
    client.download(`${client.origin}/mcp/${route}/${encodeURIComponent(id)}/download`, MAX_ARCHIVE_BYTES);
  const bytes = await from(`${kind}s`).catch((error: unknown) => {
    // Map objects have a route of their own.
    if (kind === "object" && error instanceof Failure && error.status === 404) return from("map-objects");
    throw error;
  }).catch((error: unknown) => {
    throw error instanceof Failure ? explainRefusal(error, kind) : error;
  });
  return await readArchive(bytes, id);
}
