/** The cheapest route for each paid edit of a picture of some size. */
import { z } from "zod";
import { DEFAULT_FRAMES, MAX_V3_PIXELS } from "../../../clients/pixellab/vocabulary.ts";
import { longerOf, type Size, sizeText } from "../../../common/geometry.ts";
import { briefly } from "../../../common/listing.ts";
import type { EditRoute } from "../../../clients/pixellab/art_requests.ts";
import { type Price, PRICES } from "../../../clients/pixellab/prices.ts";
import { invalidArgument } from "../../../common/errors.ts";

const PAID_EDITS = ["edit", "inpaint", "pixelate", "remove_background", "rotate", "animate"] as const;
export const FREE_EDITS = ["recolor", "mirror", "crop", "scale"] as const;

const place = briefly(z.number().int().min(0).max(4096));
const length = briefly(z.number().int().min(1).max(4096));
export const region = z.object({ x: place, y: place, width: length, height: length });

export const editSettings = z.object({
  operation: z.enum([...PAID_EDITS, ...FREE_EDITS]),
  description: z.string().optional(),
  region: region.optional(),
  width: z.number().optional(),
  height: z.number().optional(),
  factor: z.number().optional(),
  frames: z.number().optional(),
  palette: z.array(z.string()).optional(),
  /** What a whole source held when the edit was asked for, so that one which has grown is edited anew. */
  version: z.string().optional(),
});

export type EditSettings = z.output<typeof editSettings>;

const PIXEN_WORDS = 500;

export interface EditChoice {
  route: EditRoute;
  price: Price;
  /** What the route takes. A picture that is smaller is padded to it, which is cheaper than a route that takes any. */
  canvas: Size;
}

function canvasFor({ width, height }: Size, smallest: number, step = 1): Size {
  const side = (length: number): number => Math.max(smallest, Math.ceil(length / step) * step);
  return { width: side(width), height: side(height) };
}

function animationRoute(canvas: Size, frames: number): EditChoice {
  const choices: EditChoice[] = [];
  if (frames <= 16 && frames % 2 === 0 && canvas.width * canvas.height * frames <= MAX_V3_PIXELS) {
    choices.push({ route: "animate-with-text-v3", price: PRICES.frames(canvas, frames), canvas });
  }
  if (frames % 4 === 0) {
    choices.push({ route: "animate-pixminimax", price: PRICES.pixminimax(longerOf(canvas), frames), canvas });
  }
  const [cheapest] = choices.sort((a, b) => a.price.max - b.price.max);
  if (cheapest) return cheapest;
  throw invalidArgument(`${frames} frames cannot be drawn at ${sizeText(canvas)}. Give a multiple of 4.`);
}

export function chooseEditRoute(
  { operation, description = "", frames }: EditSettings,
  size: Size,
): EditChoice {
  if (operation === "pixelate") {
    return { route: "image-to-pixelart", price: PRICES.plain, canvas: canvasFor(size, 16) };
  }
  if (operation === "remove_background") {
    return { route: "remove-background", price: PRICES.plain, canvas: size };
  }
  if (operation === "rotate") {
    return { route: "generate-8-rotations-v3", price: PRICES.frames(size, 8), canvas: size };
  }
  if (operation === "animate") return animationRoute(size, frames ?? DEFAULT_FRAMES);
  const isInpaint = operation === "inpaint";
  if (longerOf(size) > 256) {
    const canvas = canvasFor(size, 32);
    return { route: isInpaint ? "inpaint-v3" : "edit-images-v2", price: PRICES.proImage(canvas), canvas };
  }
  const canvas = canvasFor(size, 16, 4);
  if (!isInpaint && description.length <= PIXEN_WORDS) {
    return { route: "edit-image-pixen", price: PRICES.plain, canvas };
  }
  const route = isInpaint ? "inpaint-image-pro-flash" : "edit-image-pro-flash";
  return { route, price: PRICES.flash(longerOf(canvas)), canvas };
}
