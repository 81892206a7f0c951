import { z } from "zod";
import { flag, id, list, maybe, number, picture, text } from "./fields.ts";

const tile = z.object({
  id,
  name: text,
  kind: text,
  status: text,
  picture,
  pixelated: flag,
  width: number,
  height: number,
  box: maybe(z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() })),
  error: text,
});

export const tiles = list(tile);

/** What the server puts in `_meta.card` of a result that has assets. */
export const assetFields = { tiles, assetIds: list(z.string()) };

export type Tile = z.infer<typeof tile>;
