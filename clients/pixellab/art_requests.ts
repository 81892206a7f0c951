/** The requests for tiles, loose images and edits. A route's name is its path. */
import { type Size, square } from "../../common/geometry.ts";
import { type Picture, wireImage } from "./images.ts";
import type { Arguments } from "./vocabulary.ts";

export const TILE_ROUTES = [
  "create-tileset",
  "create-tileset-sidescroller",
  "create-isometric-tile",
  "create-tiles-pro",
] as const;
export const DRAWING_ROUTES = [
  "create-image-pixflux-background",
  "create-image-pixen",
  "create-image-pro-flash",
  "generate-image-v2",
  "create-1-direction-object",
  "create-ui-asset",
  "generate-font-pro",
  "portrait-character-pro",
] as const;

export type TileRoute = typeof TILE_ROUTES[number];
export type DrawingRoute = typeof DRAWING_ROUTES[number];
export type EditRoute =
  | "edit-image-pixen"
  | "edit-image-pro-flash"
  | "edit-images-v2"
  | "inpaint-image-pro-flash"
  | "inpaint-v3"
  | "image-to-pixelart"
  | "remove-background"
  | "generate-8-rotations-v3"
  | "animate-with-text-v3"
  | "animate-pixminimax";

export interface ArtRequest {
  route: TileRoute | DrawingRoute | EditRoute;
  body: Arguments;
}

/** They answer with the picture, and keep nothing. */
export const SYNCHRONOUS_ROUTES: ArtRequest["route"][] = [
  "create-image-pixen",
  "image-to-pixelart",
  "remove-background",
];

export type SizedPicture = Picture & Size;

const sizeOf = ({ width, height }: Size): Size => ({ width, height });

function sized(picture: SizedPicture | undefined): object | undefined {
  return picture && { image: wireImage(picture), size: sizeOf(picture) };
}

function targetPalette(colors: string[] | undefined): Arguments {
  return { target_palette: colors && { colors } };
}

/** How a terrain is made to look as it does in an earlier set. */
export interface TerrainBase {
  id?: string;
  picture?: Picture;
}

export interface NewTiles {
  side: number;
  isPro?: boolean;
  lower?: string;
  upper?: string;
  transition?: string;
  description?: string;
  grid: "square" | "isometric" | "hex";
  feature?: "roads" | "tileset" | "building";
  palette?: string[];
}

const TILE_TYPES = { square: "square_topdown", isometric: "isometric", hex: "hex" };
const TRANSITION_SIZE = 0.25;

function tilesProBody({ side, description, grid, feature, lower, upper, palette }: NewTiles): Arguments {
  const isKit = feature === "building";
  return {
    description,
    tile_type: TILE_TYPES[grid],
    tile_size: side,
    tile_feature: feature,
    // Ground that is drawn with depth or outlines shows seams.
    tile_view: isKit || grid === "isometric" ? undefined : "top-down",
    outline_mode: isKit ? undefined : "segmentation",
    ...isKit && { building_floor_description: lower, building_wall_description: upper },
    ...targetPalette(palette),
  };
}

export function tilesRequest(
  route: TileRoute,
  tiles: NewTiles,
  [lower, upper]: (TerrainBase | undefined)[],
): ArtRequest {
  const { side, isPro, transition, description } = tiles;
  if (route === "create-tiles-pro") return { route, body: tilesProBody(tiles) };
  if (route === "create-isometric-tile") return { route, body: { description, image_size: square(side) } };
  const common = {
    mode: isPro ? "pro" : "standard",
    tile_size: square(side),
    lower_description: tiles.lower,
    lower_base_tile_id: lower?.id,
    lower_reference_image: wireImage(lower?.picture),
    transition_description: transition,
    transition_size: transition ? TRANSITION_SIZE : 0,
  };
  if (route === "create-tileset-sidescroller") return { route, body: common };
  const body = {
    ...common,
    upper_description: tiles.upper,
    upper_base_tile_id: upper?.id,
    upper_reference_image: wireImage(upper?.picture),
    ...targetPalette(isPro ? tiles.palette : undefined),
  };
  return { route, body };
}

export interface NewDrawing {
  description: string;
  size: Size;
  isTransparent: boolean;
  palette?: string[];
  /** The palette as a picture. */
  swatch?: Picture;
  /** For a portrait, the character. For icons, it sets their size. */
  style?: SizedPicture;
  /** What goes in each place of a sheet of icons. */
  items?: string[];
  name?: string;
  isBold?: boolean;
}

function drawingBody(route: DrawingRoute, drawing: NewDrawing): Arguments {
  const { description, size, style, name } = drawing;
  const plain = { description, image_size: size, no_background: drawing.isTransparent };
  const palette = targetPalette(drawing.palette);
  switch (route) {
    case "create-image-pixflux-background":
      return { ...plain, color_image: wireImage(drawing.swatch) };
    case "create-image-pixen":
      return plain;
    case "create-image-pro-flash":
    case "generate-image-v2": {
      const options = style && drawing.palette && { color_palette: false };
      return { ...plain, ...palette, style_image: sized(style), style_options: options };
    }
    case "create-1-direction-object": {
      const canvas = style ? { style_images: [wireImage(style)] } : { size: size.width };
      return { description, ...canvas, item_descriptions: drawing.items, ...palette };
    }
    case "create-ui-asset":
      return { ...plain, ...palette, style_image: wireImage(style), name };
    case "generate-font-pro":
      return {
        description,
        weight: drawing.isBold ? "Bold" : "Regular",
        glyph_px: size.height,
        font_name: name,
      };
    case "portrait-character-pro":
      return {
        direction: "character_to_portrait",
        image: wireImage(style),
        result_size: size.width,
        ...palette,
      };
  }
}

export function drawingRequest(route: DrawingRoute, drawing: NewDrawing): ArtRequest {
  return { route, body: drawingBody(route, drawing) };
}

export interface NewEdit {
  image: SizedPicture;
  isTransparent: boolean;
  description?: string;
  /** White where to draw. */
  mask?: SizedPicture;
  outputSize?: Size;
  frames?: number;
}

function editBody(route: EditRoute, edit: NewEdit): Arguments {
  const { description, isTransparent: no_background, frames: frame_count } = edit;
  const [image, size] = [wireImage(edit.image), sizeOf(edit.image)];
  switch (route) {
    case "edit-image-pixen":
    case "edit-image-pro-flash":
      return { image, description, no_background };
    case "edit-images-v2":
      return { edit_images: [{ image, ...size }], image_size: size, description, no_background };
    case "inpaint-image-pro-flash":
      return { image, mask_image: wireImage(edit.mask), description, no_background };
    case "inpaint-v3":
      return {
        inpainting_image: sized(edit.image),
        mask_image: sized(edit.mask),
        description,
        no_background,
      };
    case "image-to-pixelart":
      return { image, image_size: size, output_size: edit.outputSize };
    case "remove-background":
      return { image, image_size: size, text: description };
    case "generate-8-rotations-v3":
      return { first_frame: image, description, no_background };
    case "animate-with-text-v3":
      return { first_frame: image, action: description, frame_count, no_background };
    case "animate-pixminimax":
      return { first_frame: image, description, frame_count, no_background };
  }
}

export function editRequest(route: EditRoute, edit: NewEdit): ArtRequest {
  return { route, body: editBody(route, edit) };
}
