import { z } from "zod";
import { ART_NODE_KINDS } from "../pixellab/art/node_kinds.ts";
import { SPRITE_NODE_KINDS, spriteAnimation } from "../pixellab/operations/node_kinds.ts";
import { SEEDREAM_NODE_KINDS } from "../seedream/node_kinds.ts";
import type { NodeKind } from "./node_kind.ts";

/** What a manifest needs to know of a kind. */
export type Entry = Pick<NodeKind, "name" | "fields" | "inputs" | "list" | "animation" | "complete">;

export const ASSET = "asset";
export const FILE = "file";

const DRAWN: NodeKind[] = [...SPRITE_NODE_KINDS, ...ART_NODE_KINDS, ...SEEDREAM_NODE_KINDS];

const EXISTING: Entry[] = [
  {
    name: ASSET,
    fields: z.object({
      id: z.string().trim().toLowerCase().min(1).max(100).describe("An id in the library."),
    }),
    animation: spriteAnimation,
  },
  {
    name: FILE,
    fields: z.object({
      path: z.string().trim().min(1).max(1000).describe("An image, from the manifest's folder."),
    }),
  },
];

/** The kinds that an entry of `assets` may have. */
export const ENTRIES = new Map([...DRAWN, ...EXISTING].map((kind): [string, Entry] => [kind.name, kind]));

/** The kinds that are made by an operation, animations included. */
export const KINDS = new Map(
  DRAWN.flatMap((kind) => [kind, ...kind.animation ? [kind.animation] : []]).map((kind) => [kind.name, kind]),
);

export const OPERATIONS = new Map(
  KINDS.values().flatMap(({ operations }) => operations).map((operation) => [operation.name, operation]),
);

export function drawnKind(name: string): NodeKind {
  const kind = KINDS.get(name);
  if (!kind) throw new Error(`No operation makes a node of the kind ${name}`);
  return kind;
}
