/** Arguments that the art operations share. Their tools' descriptions explain them, so they say little. */
import { z } from "zod";
import { briefly } from "../../../common/listing.ts";
import type { Price } from "../../../clients/pixellab/prices.ts";
import { invalidArgument } from "../../../common/errors.ts";
import type { NewAsset } from "../../library/asset.ts";
import { palette as paletteArguments } from "../operations/arguments.ts";
import type { Design } from "./operation.ts";

export const palette = briefly(paletteArguments.palette.describe("Hex colours to keep to."));

export function words(max: number): z.ZodOptional<z.ZodString> {
  return z.string().trim().max(max).optional();
}

export function pixels(min: number, max: number): z.ZodOptional<z.ZodNumber> {
  return z.number().int().min(min).max(max).optional();
}

export function required<T>(value: T | undefined, message: string): T {
  if (value === undefined) throw invalidArgument(message);
  return value;
}

/** The part of a design that makes one asset from one request. */
export function oneAsset(
  price: Price,
  draft: Pick<NewAsset, "kind" | "name" | "width" | "height" | "details"> & { description: string },
): Pick<Design<unknown>, "what" | "items" | "creates"> {
  const id = crypto.randomUUID();
  return {
    what: draft.name ?? draft.description,
    items: [{ name: draft.kind, assetId: id, price }],
    creates: [{ id, ...draft }],
  };
}
