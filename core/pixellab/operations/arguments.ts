/** Arguments that several PixelLab operations take. None has a default, so that only what was given is sent. */
import { z } from "zod";
import { briefly } from "../../../common/listing.ts";
import { DIRECTIONS } from "../../../clients/pixellab/vocabulary.ts";
import { invalidArgument } from "../../../common/errors.ts";
import { parseJson } from "../../../common/json.ts";

export const id = z.string().trim().toLowerCase().min(1).max(100);
export const characterId = briefly(id.describe("The character's id."));
export const objectId = briefly(id.describe("The object's id."));

export const description = briefly(z.string().trim().min(1).max(2000).describe("What to draw."));
export const assetName = briefly(z.string().trim().max(200).optional().describe("A name to find it by."));
export const direction = z.enum(DIRECTIONS);
export const view = z.enum(["low top-down", "high top-down", "side"]);
export const shading = z.enum(["flat shading", "basic shading", "medium shading", "detailed shading"]);
export const detail = z.enum(["low detail", "medium detail", "high detail"]);

export function text(max: number, meaning: string): z.ZodOptional<z.ZodString> {
  return z.string().trim().max(max).optional().describe(meaning);
}

export function image(meaning: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().describe(meaning);
}

export function flag(meaning: string): z.ZodOptional<z.ZodBoolean> {
  return z.boolean().optional().describe(meaning);
}

export function integer(min: number, max: number, meaning: string): z.ZodOptional<z.ZodNumber> {
  return z.number().int().min(min).max(max).optional().describe(meaning);
}

export function directions(meaning: string): z.ZodOptional<z.ZodArray<typeof direction>> {
  return z.array(direction).min(1, "name at least one, or leave the list out").optional().describe(meaning);
}

const colour = z.string().trim().regex(/^#?([0-9a-fA-F]{3}){1,2}$/, "must be a hex colour such as #081820")
  .overwrite((hex) => hex.replace(/^#?/, "#").replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3"));

export const palette = {
  palette: briefly(
    z.array(colour).min(2).max(256).optional().describe("Hex colours to keep to, such as #081820."),
  ),
  palette_name: briefly(text(100, "A named palette to keep to.")),
  max_colors: briefly(integer(2, 64, "The most colours to use.")),
};

export const PALETTE_ARGUMENTS = ["palette", "palette_name", "max_colors"] as const;

export function refuseIf(condition: unknown, message: string): void {
  if (condition) throw invalidArgument(message);
}

/** An argument that is JSON in a string, as on PixelLab's own tools. */
export function jsonArgument<T>(name: string, given: string, schema: z.ZodType<T>, example: string): T {
  const parsed = schema.safeParse(parseJson(given.trim()));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const fault = issue?.path.length ? ` (${issue.path.join(".")}: ${issue.message})` : "";
  throw invalidArgument(`${name} must be JSON text such as ${example}${fault}.`);
}

/** Empty text counts as unset, since some clients send every argument. */
export function withoutBlanks<Args extends object>(args: Args): Args {
  const kept = { ...args };
  for (const [name, value] of Object.entries(kept)) if (value === "") Reflect.deleteProperty(kept, name);
  return kept;
}

/** Takes out the arguments that this mode has no use for, and says so. */
export function dropUnused<Args extends object>(
  args: Args,
  names: readonly (keyof Args & string)[],
  mode: string,
): string[] {
  const given = names.filter((name) => args[name] !== undefined);
  for (const name of given) Reflect.deleteProperty(args, name);
  return given.length > 0 ? [`Ignored in ${mode} mode: ${given.join(", ")}.`] : [];
}
