import { z } from "zod";
import { DIRECTIONS } from "../../clients/pixellab/vocabulary.ts";

/** Arguments that several PixelLab tools take. None has a default, so that only what was given is sent. */

const id = z.string().trim().toLowerCase().min(1).max(100);

export const characterId = id.describe("The character's id, from create_character or list_characters.");
export const objectId = id.describe("The object's id, from a create tool or list_objects.");
export const styleId = id.optional();
export const animationGroupId = id.optional();

export const description = z.string().min(1).max(2000).describe("What to draw.");
export const assetName = z.string().optional().describe("A name to find it by.");
export const direction = z.enum(DIRECTIONS);
export const view = z.enum(["low top-down", "high top-down", "side"]);
export const shading = z.enum(["flat shading", "basic shading", "medium shading", "detailed shading"]);
export const detail = z.enum(["low detail", "medium detail", "high detail"]);

export function text(meaning: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().describe(meaning);
}

export function flag(meaning: string): z.ZodOptional<z.ZodBoolean> {
  return z.boolean().optional().describe(meaning);
}

export function integer(min: number, max: number, meaning: string): z.ZodOptional<z.ZodNumber> {
  return z.number().int().min(min).max(max).optional().describe(meaning);
}

export const palette = {
  palette: z.array(z.string()).min(2).max(256).optional().describe(
    "Hex colours to keep to, such as #081820.",
  ),
  palette_name: z.string().max(100).optional().describe("A named palette to keep to."),
  max_colors: integer(2, 64, "The most colours to use."),
};

export const stateEdit = {
  edit_description: z.string().min(1).max(1000).describe("What changes, such as 'wearing a red cloak'."),
  state_name: z.string().max(100).optional().describe("A short name for the variant."),
  seed: z.number().int().min(0).optional().describe("Repeats an earlier result."),
};

export const keepFirstFrame = flag("v3: also keep the starting pose, which adds a frame. On unless set.");
export const includePreview = flag("Attach a preview image. On unless set.");

export const tags = z.array(z.string().max(50)).max(20).describe(
  "The full new set of tags. An empty list clears them.",
);

export const listing = {
  limit: z.number().int().min(1).max(50).default(10).describe("How many to return."),
  offset: z.number().int().min(0).default(0).describe("How many to skip."),
  tags: z.string().max(1100).optional().describe("Comma-separated tags. An asset with any of them matches."),
  search: text("Words in the name or description, in any case."),
};
