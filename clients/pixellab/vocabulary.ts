export const SERVICE = "PixelLab";

export const DIRECTIONS = [
  "south",
  "south-east",
  "east",
  "north-east",
  "north",
  "north-west",
  "west",
  "south-west",
] as const;
const CARDINALS = ["south", "east", "north", "west"] as const;
/** What PixelLab calls the only direction of a 1-direction object. */
export const ONLY_DIRECTION = "unknown";

/** Every direction that a picture can have, in the order in which they are shown. */
export const COMPASS: readonly string[] = [...DIRECTIONS, ONLY_DIRECTION];

export type AssetKind = "character" | "object";
export type Arguments = Record<string, unknown>;

/** Part of a list, newest first, and the time by PixelLab's clock if it gives one. */
export interface Page<Row> {
  rows: Row[];
  now?: number;
}

export function directionsOf(count: number): string[] {
  if (count === 1) return [ONLY_DIRECTION];
  return count === 4 ? [...CARDINALS] : [...DIRECTIONS];
}

export const BODIES = ["bear", "cat", "dog", "horse", "lion"] as const;
/** PixelLab's name for the body of a humanoid. */
export const HUMANOID = "mannequin";

/** How many candidates a 1-direction object is drawn as. One needs no review. */
export function candidateCount(size: number): number {
  if (size <= 42) return 64;
  if (size <= 85) return 16;
  return size <= 170 ? 4 : 1;
}

/** What PixelLab calls the first state of a character and of an object, which says nothing about it. */
export const FIRST_STATE_NAMES = ["Idle", "base"];

/** The frames of a custom animation that names no number. */
export const DEFAULT_FRAMES = 8;

/** The most pixels that v3 animates, over all frames. */
export const MAX_V3_PIXELS = 524_288;

/** The type that PixelLab gives a custom motion: the start of its description. */
export function customMotionType(description: string): string {
  return `custom-${[...description].slice(0, 30).join("")}`;
}

/** The name that PixelLab gives a state which has none: the start of its description. */
export function defaultStateName(description: string): string {
  return [...description].slice(0, 20).join("").trim();
}
