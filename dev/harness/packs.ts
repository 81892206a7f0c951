/** A pack whose every paid part can be told apart in the simulators' ledgers, to see that none is billed twice. */
import type { Args } from "./client.ts";
import type { World } from "./world.ts";

const DIRECTIONS = ["south", "east", "north", "west"];

export interface TracedPack {
  /** For `build_pack`, with a budget that covers it. */
  args: { manifest: string; max_generations: number; max_images: number };
  nodes: number;
  /** All that it may be billed for, each once. */
  parts: string[];
}

/** `label` is unique, of up to 30 letters, digits and hyphens. Each family is a character and one animation. */
export function tracedPack(label: string, families: number): TracedPack {
  const assets: Args = { cover: { kind: "painting", description: `${label} cover`, size: "1K" } };
  const parts = [`${label} cover`];
  for (let n = 0; n < families; n++) {
    const [description, motion] = [`${label} knight ${n}`, `${label} wave ${n}`];
    const animations = { wave: { description: motion, frames: 4 } };
    assets[`knight${n}`] = {
      kind: "character",
      mode: "standard",
      directions: 4,
      size: 16,
      description,
      animations,
    };
    parts.push(description, ...DIRECTIONS.map((direction) => `${motion} ${direction}`));
  }
  const args = {
    manifest: JSON.stringify({ name: label, assets }),
    max_generations: 10 * families,
    max_images: 1,
  };
  return { args, nodes: 1 + 2 * families, parts };
}

/** The parts that the simulators have billed, as often as they have. */
export function billedParts({ pixellab, ark }: World, label: string): string[] {
  const drawn = pixellab.ledger.filter(({ price }) => price > 0).flatMap(({ description = "", directions }) =>
    directions?.map((direction) => `${description} ${direction}`) ?? description
  );
  return [...drawn, ...ark.ledger.map(({ prompt }) => prompt)].filter((part) => part.startsWith(`${label} `));
}
