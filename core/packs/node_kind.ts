/** A kind of node is declared beside its operation. It says what a manifest may write, and which call that stands for. */
import { z } from "zod";
import type { OperationKind } from "../jobs/engine.ts";
import type { Asset } from "../library/asset.ts";

export type Fields = Record<string, unknown>;

export const packStyle = z.strictObject({
  size: z.int().min(16).max(256).optional().describe("The side of a sprite, in pixels."),
  view: z.enum(["low top-down", "high top-down", "side"]).optional(),
  prompt: z.string().trim().max(500).optional().describe("Added after each description."),
  palette: z.array(z.string()).optional().describe('Hex colours in quotes, such as "#081820".'),
  image: z.string().trim().min(1).optional().describe("A picture whose style to match."),
});

export type PackStyle = z.output<typeof packStyle>;

export const styleOf = z.string().trim().min(1).optional().describe("Another asset, whose style to match.");

export interface OperationCall {
  operation: OperationKind;
  args: Fields;
}

export interface NodeKind<Schema extends z.ZodObject = z.ZodObject> {
  /** What a manifest writes as `kind`. It is part of a node's identity, so it never changes. */
  name: string;
  toolset: "pixellab" | "seedream";
  /** Every operation that `call` and `choice` may give. */
  operations: OperationKind[];
  fields: Schema;
  /** The fields that name another node, a file or an asset. Each holds one name, or a list or map of them. */
  inputs?: string[];
  /** A field that maps names to descriptions. Each is a node, and one call draws all those that are missing. */
  list?: string;
  /** The kind of its `animations`, if it takes any. */
  animation?: NodeKind;
  /** About how long it takes, which orders the work. Default 120. */
  seconds?: number;
  /** The manifest's words for the operation's arguments, where they differ. Messages use them too. */
  renamed?: Record<string, string>;
  /** Adds the defaults, and what it takes of the pack's style. The result is the node's identity. */
  complete?(fields: z.output<Schema>, style: PackStyle): z.input<Schema>;
  /** By default, the first operation with the fields as its arguments. Inputs are asset ids by now. */
  call?(fields: z.output<Schema>, assetOf: (id: string) => Asset | undefined): OperationCall;
  /** The input whose animations go into its result too, so that it waits for them. */
  copiesAnimationsOf?(fields: z.output<Schema>): string | undefined;
  /** For an operation that leaves its asset in review: the free call that keeps one candidate. */
  choice?(review: Asset, index: number): OperationCall;
}

export function defineNodeKind<Schema extends z.ZodObject>(kind: NodeKind<Schema>): NodeKind<Schema> {
  return kind;
}

/** The subject comes first, since a model draws what it reads first. */
export function withPrompt(description: string, { prompt }: PackStyle): string {
  return prompt ? `${description}, ${prompt}` : description;
}
