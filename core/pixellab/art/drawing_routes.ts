/** The cheapest route that can draw each kind of pixel art. */
import type { DrawingRoute } from "../../../clients/pixellab/art_requests.ts";
import { type Price, PRICES } from "../../../clients/pixellab/prices.ts";
import { invalidArgument } from "../../../common/errors.ts";
import { longerOf, type Size, sizeText } from "../../../common/geometry.ts";
import { refuseIf } from "../operations/arguments.ts";

/** The cheap routes cut out no picture larger than this. */
export const CUT_OUT_PIXELS = 256 * 256;
const SMALLEST_PANEL = 192;
/** Up to this side, the Pro routes draw a sheet of several pictures. */
const LARGEST_ON_SHEET = 170;

const PANEL_CANVASES = [[512, 512], [600, 448], [688, 384]] as const;
const PRO_CANVASES = [...PANEL_CANVASES, [792, 336]] as const;
const GLYPH_SIZES = [8, 16, 32, 64];
const PORTRAIT_SIZES = [16, 32, 48, 64, 128, 160];

export interface Choice {
  route: DrawingRoute;
  price: Price;
}

function fitsOneOf(size: Size, canvases: readonly (readonly [number, number])[]): boolean {
  return canvases.some(([long, short]) =>
    longerOf(size) <= long && Math.min(size.width, size.height) <= short
  );
}

/** Smaller UI is drawn as a plain image. */
export function isPanelSize({ width, height }: Size): boolean {
  return Math.min(width, height) >= SMALLEST_PANEL;
}

/** Other icons are drawn one at a time. */
export function goOnSheets(icons: number, side: number): boolean {
  return icons > 1 && side <= LARGEST_ON_SHEET;
}

export function imageRoute(size: Size, { isTransparent, hasStyle }: Record<string, boolean>): Choice {
  const { width, height } = size;
  const [area, longer, shorter] = [width * height, longerOf(size), Math.min(width, height)];
  const isInFours = width % 4 === 0 && height % 4 === 0;
  refuseIf(
    shorter < 16,
    "width and height must be at least 16. Draw it at 16, then scale it with edit_pixel_art.",
  );
  // At the same price, a job comes first: its picture survives a lost connection.
  if (!hasStyle && longer <= 400 && area >= 1024 && (!isTransparent || area <= 200 * 200)) {
    return { route: "create-image-pixflux-background", price: PRICES.plain };
  }
  const suitsPixen = isInFours && longer <= 768 && (shorter >= 32 || width === height);
  if (!hasStyle && suitsPixen && area <= (isTransparent ? CUT_OUT_PIXELS : 512 * 512)) {
    return { route: "create-image-pixen", price: PRICES.plain };
  }
  if (isInFours && longer <= 256) return { route: "create-image-pro-flash", price: PRICES.flash(longer) };
  refuseIf(
    longer <= LARGEST_ON_SHEET,
    `${sizeText(size)} cannot be drawn so. Give sides that are multiples of 4.`,
  );
  if (fitsOneOf(size, PRO_CANVASES) && height <= 688) {
    return { route: "generate-image-v2", price: PRICES.proImage(size) };
  }
  throw invalidArgument(`${sizeText(size)} is too large. Keep within 512x512, 600x448, 688x384 or 792x336.`);
}

export function panelRoute(size: Size): Choice {
  refuseIf(!fitsOneOf(size, PANEL_CANVASES), "ui must fit 512x512, 600x448 or 688x384, either way up.");
  return { route: "create-ui-asset", price: PRICES.proImage(size) };
}

export function fontRoute({ width, height }: Size): Choice {
  refuseIf(
    width !== height || !GLYPH_SIZES.includes(height),
    `For a font give only height, the size of a glyph: one of ${GLYPH_SIZES.join(", ")}.`,
  );
  return { route: "generate-font-pro", price: PRICES.font };
}

export function portraitRoute({ width, height }: Size): Choice {
  refuseIf(
    width !== height || !PORTRAIT_SIZES.includes(width),
    `A portrait of style_image is square. Give a width of ${PORTRAIT_SIZES.join(", ")}.`,
  );
  return { route: "portrait-character-pro", price: PRICES.portrait(width) };
}

/** The one route that says which description goes in which place of its sheet. */
export function sheetRoute({ width, height }: Size): Choice {
  refuseIf(width !== height || width < 16, "Icons are square, from 16 px. Give only width.");
  return { route: "create-1-direction-object", price: PRICES.pro };
}
