/** Arguments that character and object tools have in common. */
import { choice, flag, integer, list, optional, preset, text } from "./dialect.ts";

export const VIEWS = ["low top-down", "high top-down", "side"];
export const OUTLINES = ["single color outline", "selective outline", "lineless"];

export const description = text("What to draw");
export const name = optional(text("Name shown in lists"));
export const shading = choice(
  "Amount of shading",
  ["flat", "basic", "medium", "detailed"].map((s) => `${s} shading`),
);
export const detail = preset(
  choice("Amount of detail", ["low detail", "medium detail", "high detail"]),
  "medium detail",
);
export const includePreview = flag("Attach the sprite as an image", true);
export const keepFirstFrame = flag("Store the starting pose as an extra first frame", true);
export const animationGroupId = optional(text("An existing animation of this asset", { format: "uuid" }));
export const tags = list("The complete new set: at most 20, of 50 characters each", { type: "string" });

export const palette = {
  palette: optional(list("Hex colours such as #081820", { type: "string" }, { minItems: 2, maxItems: 256 })),
  palette_name: optional(text("A named palette", { maxLength: 100 })),
  max_colors: optional(integer("Most colours to use", 2, 64)),
};

export const stateEdit = {
  edit_description: text("What changes in the new state", { minLength: 1, maxLength: 1000 }),
  state_name: optional(text("Name of the new state", { maxLength: 100 })),
  seed: optional(integer("Seed for repeatable results", 0)),
  ...palette,
};

export const paging = {
  limit: preset(integer("Rows to return", 1, 50), 10),
  offset: preset(integer("Rows to skip", 0), 0),
  tags: optional(text("Comma-separated tags; any may match")),
  search: optional(text("Text to find in the name or description")),
};
