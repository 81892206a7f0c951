/** Pieces of reply text. */
import type { Asset, Reply } from "../../model.ts";
import type { World } from "../../world.ts";

/** One line per string; anything else is a line that does not apply. */
export function reply(...lines: (string | false | null | undefined)[]): Reply {
  return { text: lines.filter((line) => typeof line === "string").join("\n") };
}

export function sizeOf(world: World, { width, height }: Asset): string {
  return `size: ${width}${world.switches.sizeSign}${height}px`;
}

export function hint({ kind, id }: Asset, getter = `get_${kind}`): string {
  return `\nhint: ${getter}(${kind}_id="${id}")`;
}
