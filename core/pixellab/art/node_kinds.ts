/** Tilesets, pixel images and edits as kinds of node in a pack. */
import { z } from "zod";
import { defineNodeKind, type NodeKind, type PackStyle, styleOf, withPrompt } from "../../packs/node_kind.ts";
import { createPixelArt } from "./create_pixel_art.ts";
import { createTileset } from "./create_tileset.ts";
import { goOnSheets, isPanelSize } from "./drawing_routes.ts";
import { editPixelArt } from "./edit_pixel_art.ts";
import { FREE_EDITS } from "./edit_routes.ts";

const { width: side, height, transparent, bold, palette } = createPixelArt.args.shape;
const description = z.string().trim().min(1).max(1700);
const size = side.describe("Both sides, in pixels.");
const drawn = {
  toolset: "pixellab" as const,
  operations: [createPixelArt],
  inputs: ["style_of"],
  seconds: 60,
};

/** For a description that says only how a thing looks. */
function lookOf(given: string | undefined, style: PackStyle): string | undefined {
  return given ? withPrompt(given, style) : style.prompt;
}

const tileset = defineNodeKind({
  name: "tileset",
  toolset: "pixellab",
  operations: [createTileset],
  fields: createTileset.args.omit({ name: true }),
  inputs: ["connects_to"],
  complete(fields, style) {
    // Where the description is the subject, the style must not stand in for a missing one.
    const hasSubject = fields.description || fields.lower || fields.upper;
    return {
      palette: style.palette,
      ...fields,
      description: hasSubject && lookOf(fields.description, style),
    };
  },
});

const icons = defineNodeKind({
  ...drawn,
  name: "icons",
  fields: z.object({
    items: z.record(z.string(), z.string().trim().min(1).max(200)).refine(
      (items) => Object.keys(items).length > 0,
      "must name at least one icon",
    ).describe("Each icon's description, by its name."),
    description: description.optional().describe("Their style."),
    size,
    palette,
    style_of: styleOf,
    sheet_style: styleOf.describe("Like style_of, but only where it costs no more."),
  }),
  inputs: ["style_of", "sheet_style"],
  list: "items",
  renamed: { width: "size" },
  complete: (fields, style) => ({
    size: style.size ?? 32,
    palette: style.palette,
    sheet_style: fields.style_of ? undefined : style.image,
    ...fields,
    description: lookOf(fields.description, style),
  }),
  call({ items, style_of, sheet_style, ...fields }) {
    const list = Object.entries(items).map(([name, description]) => ({ name, description }));
    const isSheet = goOnSheets(list.length, fields.size ?? 0);
    const style_image = style_of ?? (isSheet ? sheet_style : undefined);
    return { operation: createPixelArt, args: { ...fields, kind: "icons", items: list, style_image } };
  },
});

function picture(name: "image" | "ui", usualSide: (style: PackStyle) => number): NodeKind {
  return defineNodeKind({
    ...drawn,
    name,
    fields: z.object({ description, size, width: side, height, transparent, palette, style_of: styleOf }),
    renamed: { style_image: "style_of" },
    complete({ size, ...fields }, style) {
      const width = fields.width ?? size ?? fields.height ?? usualSide(style);
      const height = fields.height ?? size ?? width;
      const isPanel = name === "ui" && isPanelSize({ width, height });
      const styled = { palette: style.palette, style_of: isPanel ? style.image : undefined };
      return { ...styled, ...fields, width, height, description: withPrompt(fields.description, style) };
    },
    call: (fields) => ({ operation: createPixelArt, args: { ...fields, kind: name } }),
  });
}

const font = defineNodeKind({
  ...drawn,
  name: "font",
  fields: z.object({ description, size: size.describe("Of a glyph: 8, 16, 32 or 64."), bold }),
  renamed: { height: "size" },
  complete: (fields) => ({ size: 16, ...fields }),
  call: (fields) => ({ operation: createPixelArt, args: { ...fields, kind: "font" } }),
});

const portrait = defineNodeKind({
  ...drawn,
  name: "portrait",
  fields: z.object({
    of: styleOf.describe("The character that it shows, in place of a description."),
    description: description.optional(),
    size,
    palette,
  }),
  inputs: ["of"],
  renamed: { style_image: "of", width: "size" },
  complete: (fields, style) => ({
    size: 64,
    palette: style.palette,
    ...fields,
    description: fields.description && withPrompt(fields.description, style),
  }),
  call: (fields) => ({ operation: createPixelArt, args: { ...fields, kind: "portrait" } }),
});

const edit = defineNodeKind({
  name: "edit",
  toolset: "pixellab",
  operations: [editPixelArt],
  fields: editPixelArt.args.omit({ name: true }),
  inputs: ["image", "mask"],
  seconds: 30,
  complete: (fields, style) => ({
    palette: fields.operation === "recolor" ? style.palette : undefined,
    ...fields,
  }),
  copiesAnimationsOf: ({ operation, image }) =>
    FREE_EDITS.some((free) => free === operation) ? image : undefined,
});

export const ART_NODE_KINDS: NodeKind[] = [
  tileset,
  icons,
  picture("image", ({ size }) => size ?? 64),
  picture("ui", () => 256),
  font,
  portrait,
  edit,
];
