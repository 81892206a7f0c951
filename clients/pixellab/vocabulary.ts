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
export const CARDINALS = ["south", "east", "north", "west"] as const;
/** What PixelLab calls the only direction of a 1-direction object. */
export const ONLY_DIRECTION = "unknown";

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
