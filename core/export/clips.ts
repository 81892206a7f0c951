/** Which frames of a sprite are exported, under which names, and how they play. */
import { COMPASS, DIRECTIONS, ONLY_DIRECTION } from "../../clients/pixellab/vocabulary.ts";
import { invalidArgument } from "../../common/errors.ts";
import { fileStem } from "../../store/files/names.ts";
import type { Asset, AssetFile } from "../library/asset.ts";
import { animationsOf, filesIn } from "../library/parts.ts";
import { distinctNames } from "./names.ts";
import type { ExportOptions } from "./options.ts";

/** The rotations go by this name, as animations of one frame. */
export const STILL = "still";

/** One animation facing one way, which is what an engine plays. */
export interface Clip {
  name: string;
  direction: string;
  file: AssetFile;
  /** `file` faces the opposite side. */
  isMirrored: boolean;
  isStill: boolean;
  fps: number;
  loop: boolean;
}

export interface Animation {
  name: string;
  /** In compass order. */
  clips: Clip[];
  /** The sprite's directions that it does not face. */
  missing: string[];
}

type Facing = Map<string, AssetFile>;

export function rotationsOf(asset: Asset): Facing {
  const rotations = filesIn(asset, "rotations");
  const image = asset.files.find(({ path }) => path === "image");
  return rotations.size === 0 && image ? new Map([[ONLY_DIRECTION, image]]) : rotations;
}

/**
 * By name. A group joins an earlier one of its name if it only fills gaps there. One that repeats a direction is
 * another take, and stays an animation of its own.
 */
function namedAnimations(asset: Asset): Map<string, Facing> {
  const takes: { stem: string; facing: Facing }[] = [];
  for (const { name, files: facing } of animationsOf(asset)) {
    const stem = fileStem(name);
    const earlier = takes.find((take) =>
      take.stem === stem && new Set(take.facing.keys()).isDisjointFrom(facing)
    );
    if (earlier) earlier.facing = new Map([...earlier.facing, ...facing]);
    else takes.push({ stem, facing });
  }
  const named = distinctNames(takes, ({ stem }) => stem, [STILL]);
  return new Map(named.sort(([a], [b]) => a < b ? -1 : 1).map(([name, { facing }]) => [name, facing]));
}

/** A name as the caller typed it may be the one that a result listed, or the one that the animation was given. */
function isCalled(name: string, typed: string): boolean {
  return name === typed || name === fileStem(typed);
}

/** Refuses options that name an animation which none of the assets has. */
export function checkAnimationNames(
  assets: Asset[],
  { animations = [], playback = [] }: ExportOptions,
): void {
  const known = [...new Set([STILL, ...assets.flatMap((asset) => [...namedAnimations(asset).keys()])])];
  const unknown = [...animations, ...playback.map(({ animation }) => animation)]
    .find((typed) => !known.some((name) => isCalled(name, typed)));
  if (unknown === undefined) return;
  throw invalidArgument(`There is no animation ${fileStem(unknown)}. Choose from: ${known.join(", ")}.`);
}

function opposite(direction: string): string {
  return direction.replace(/east|west/, (side) => side === "east" ? "west" : "east");
}

function planAnimation(name: string, facing: Facing, expected: string[], options: ExportOptions): Animation {
  const own = options.playback?.findLast(({ animation }) => isCalled(name, animation));
  const mayMirror = own?.mirror ?? options.mirror;
  const isStill = name === STILL;
  const directions = new Set([...COMPASS, ...facing.keys()]);
  const clips = [...directions].flatMap((direction) => {
    const file = facing.get(direction) ?? (mayMirror ? facing.get(opposite(direction)) : undefined);
    if (!file) return [];
    return {
      name: direction === ONLY_DIRECTION ? name : `${name}_${fileStem(direction)}`,
      direction,
      file,
      isMirrored: !facing.has(direction),
      isStill,
      fps: own?.fps ?? options.fps,
      loop: own?.loop ?? !isStill,
    };
  });
  const missing = expected.filter((direction) => !clips.some((clip) => clip.direction === direction));
  return { name, clips, missing };
}

/** The rotations, then the wanted animations. */
export function chooseAnimations(asset: Asset, options: ExportOptions): Animation[] {
  const all = new Map([[STILL, rotationsOf(asset)], ...namedAnimations(asset)]);
  const expected = DIRECTIONS.filter((direction) => all.values().some((facing) => facing.has(direction)));
  const wanted = options.animations?.length ? [STILL, ...options.animations] : [...all.keys()];
  return [...all]
    .filter(([name, facing]) => facing.size > 0 && wanted.some((typed) => isCalled(name, typed)))
    .map(([name, facing]) => planAnimation(name, facing, expected, options));
}
