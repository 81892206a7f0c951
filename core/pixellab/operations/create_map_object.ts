import { z } from "zod";
import { sizeText } from "../../../common/geometry.ts";
import { briefly, jsonText } from "../../../common/listing.ts";
import { PRICES } from "../../../clients/pixellab/prices.ts";
import { newMapObject } from "../../../clients/pixellab/requests.ts";
import { invalidArgument } from "../../../common/errors.ts";
import * as a from "./arguments.ts";
import { refuseIf } from "./arguments.ts";
import { defineCreation } from "./creation.ts";
import { spriteFit } from "./images.ts";

const SMALLEST_SIDE = 32;
const LARGEST_SIDE = 400;
const BACKGROUND_FIT = { ...spriteFit(LARGEST_SIDE), maxPixels: 192 * 192 };
/** What PixelLab's own tool draws in, where REST would take half of that. */
const DEFAULT_FRACTION = 0.6;

const wrappedImage = z.object({ base64: z.string() }).transform(({ base64 }) => base64);
const area = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.enum(["oval", "rectangle"]),
    fraction: z.number().min(0.05).max(0.95).default(DEFAULT_FRACTION),
  }),
  z.strictObject({ type: z.literal("mask"), mask_image: z.union([z.string().min(1), wrappedImage]) }),
]);

const look = z.object({
  description: a.description,
  view: briefly(
    a.view.optional().describe("Camera angle, high top-down unless set."),
    "Default high top-down.",
  ),
  outline: z.enum(["single color outline", "selective outline", "lineless"]).optional(),
  shading: a.shading.optional(),
  detail: a.detail.optional(),
});

/** The image by itself, or wrapped in JSON as PixelLab's own tool takes it. */
function unwrap(background: string): string {
  if (!background.trimStart().startsWith("{")) return background;
  return a.jsonArgument("background_image", background, wrappedImage, '{"type":"base64","base64":"..."}');
}

export const createMapObject = defineCreation({
  name: "pixellab_map_object",
  kind: "object",
  args: look.extend({
    name: a.assetName,
    width: briefly(
      a.integer(SMALLEST_SIDE, LARGEST_SIDE, "In pixels. Needed unless there is a background_image."),
      "Needed if no background.",
    ),
    height: briefly(
      a.integer(SMALLEST_SIDE, LARGEST_SIDE, "In pixels. Needed unless there is a background_image."),
      "Needed if no background.",
    ),
    background_image: jsonText(a.image(
      'Map to match, to 192 px: an image, or JSON text {"base64":"..."}.',
    )),
    inpainting: jsonText(a.image(
      'Where to draw, as JSON: {"type":"oval","fraction":0.6}, the same with "rectangle", ' +
        'or {"type":"mask","mask_image":"<image, white where to draw>"}.',
    )),
  }),
  request: look.extend({
    width: z.number(),
    height: z.number(),
    inpainting: z.object({ type: z.string(), fraction: z.number().optional() }).optional(),
  }),
  async design(given, images) {
    const { background_image: background, width, height } = given;
    refuseIf(given.inpainting && !background, "inpainting needs a background_image to draw on.");
    await images.add(
      "background_image",
      "background_image",
      background && unwrap(background),
      BACKGROUND_FIT,
    );
    const inpainting = background &&
      a.jsonArgument(
        "inpainting",
        given.inpainting ?? '{"type":"oval"}',
        area,
        '{"type":"oval","fraction":0.6}',
      );
    if (inpainting && inpainting.type === "mask") {
      await images.add("mask_image", "inpainting.mask_image", inpainting.mask_image, BACKGROUND_FIT);
      images.requireSameSize("mask_image", "background_image");
    }
    const size = images.sizeOf("background_image") ?? (width && height ? { width, height } : undefined);
    if (!size) throw invalidArgument("Give width and height, or a finished background_image.");
    refuseIf(Math.min(size.width, size.height) < SMALLEST_SIDE, "background_image must be at least 32x32.");
    const isOverruled = (width ?? size.width) !== size.width || (height ?? size.height) !== size.height;
    return {
      request: { ...given, ...size, inpainting },
      price: PRICES.mapObject,
      prompt: given.description,
      details: { direction_count: 1 },
      size,
      notes: isOverruled ? [`The background sets the size, ${sizeText(size)}.`] : [],
    };
  },
  submission: newMapObject,
});
