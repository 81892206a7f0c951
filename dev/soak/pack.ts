/** A small pack: an animation that waits for its character, a map object and a painting. */
import { type Kind, KINDS } from "./kinds.ts";

const DIRECTIONS = ["south", "north"];

function labelsOf(label: string): Record<"hero" | "walk" | "rock" | "cover", string> {
  return { hero: `${label} hero`, walk: `${label} walk`, rock: `${label} rock`, cover: `${label} cover` };
}

export const PACK: Kind = {
  ask(name) {
    const { hero, walk, rock, cover } = labelsOf(name);
    const animations = { [walk]: { description: walk, frames: 4, directions: DIRECTIONS } };
    const assets = {
      [hero]: { kind: "character", description: hero, mode: "standard", directions: 4, animations },
      [rock]: { kind: "map_object", description: rock, width: 32, height: 32 },
      [cover]: { kind: "painting", description: cover, size: "1K" },
    };
    const args = { manifest: JSON.stringify({ name, assets }), max_generations: 50, max_images: 1 };
    return { tool: "build_pack", args: { ...args, wait_seconds: 0 }, most: 0 };
  },
  made: () => [],
  bills: () => [],
  parts(label) {
    const { hero, walk, rock, cover } = labelsOf(label);
    return [
      { label: hero, kind: KINDS.character, most: 1 },
      { label: walk, kind: KINDS.animation, most: DIRECTIONS.length },
      { label: rock, kind: KINDS.object, most: 1 },
      { label: cover, kind: KINDS.images, most: 1 },
    ];
  },
};
