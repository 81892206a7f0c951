import { z } from "zod";
import { briefly, unlisted } from "../../../common/listing.ts";
import { PRICES } from "../../../clients/pixellab/prices.ts";
import { new1DirectionObject, new8DirectionObject } from "../../../clients/pixellab/requests.ts";
import { candidateCount } from "../../../clients/pixellab/vocabulary.ts";
import { directionsOfSprite } from "../sprite.ts";
import * as a from "./arguments.ts";
import { refuseIf } from "./arguments.ts";
import { defineCreation } from "./creation.ts";
import { spriteFit } from "./images.ts";
import { sourceSprite } from "./sources.ts";

const DEFAULT_SIZE = 64;
const MAX_STYLE_IMAGES = 8;
const LARGEST_TURNING_SIZE = 168;

const oneDirection = z.object({
  description: a.description,
  size: briefly(
    a.integer(
      16,
      256,
      "Side in pixels, 64 unless set. Not together with style_images, which set the size.",
    ),
    "Default 64. Not with style_images.",
  ),
  view: briefly(
    z.enum(["top-down", "sidescroller"]).optional().describe("top-down unless set."),
    "Default top-down.",
  ),
  item_descriptions: briefly(
    z.array(z.string().max(2000)).max(64).optional().describe(
      "A different item for each candidate.",
    ),
    "One per candidate.",
  ),
  ...a.palette,
});

export const create1DirectionObject = defineCreation({
  name: "pixellab_1_direction_object",
  kind: "object",
  args: oneDirection.extend({
    name: a.assetName,
    style_images: z.array(z.object({
      base64: briefly(z.string().describe("The image, up to 256x256."), "Image, to 256 px."),
      type: unlisted(z.string().optional()),
      format: unlisted(z.string().optional()),
    })).max(MAX_STYLE_IMAGES).optional(),
  }),
  request: oneDirection,
  async design(given, images) {
    const { style_images: styles = [], item_descriptions: items = [] } = given;
    refuseIf(
      given.size && styles.length > 0,
      "Give size or style_images, not both: the images set the size.",
    );
    const sides: number[] = [];
    for (const [i, { base64 }] of styles.entries()) {
      await images.add(`style_images.${i}`, `style_images.${i}.base64`, base64, spriteFit());
      sides.push(images.sideOf(`style_images.${i}`) ?? 0);
    }
    const side = given.size ?? (Math.max(0, ...sides) || DEFAULT_SIZE);
    const candidates = candidateCount(side);
    refuseIf(styles.length > candidates, `At ${side} px, give at most ${candidates} style_images.`);
    refuseIf(items.length > candidates, `At ${side} px, give at most ${candidates} item_descriptions.`);
    const details = { direction_count: 1, expectedSide: side };
    return { request: given, price: PRICES.pro, prompt: given.description, details };
  },
  submission: new1DirectionObject,
});

const eightDirections = z.object({
  description: a.description,
  size: briefly(
    a.integer(24, LARGEST_TURNING_SIZE, "Side in pixels, 64 unless set. An image sets it instead."),
    "Default 64, or the image's.",
  ),
  view: briefly(
    a.view.optional().describe("Camera angle, low top-down unless set."),
    "Default low top-down.",
  ),
  ...a.palette,
});

export const create8DirectionObject = defineCreation({
  name: "pixellab_8_direction_object",
  kind: "object",
  args: eightDirections.extend({
    name: a.assetName,
    reference_image_base64: briefly(a.image("A sprite of this very object, to rotate."), "Image to rotate."),
    style_image_base64: briefly(a.image("A sprite whose style to match."), "Image."),
    style_object_id: briefly(
      a.id.optional().describe("An 8-direction object whose style to match."),
      "8-direction.",
    ),
  }),
  request: eightDirections,
  async design(given, images, planning) {
    const { size, reference_image_base64: reference, style_image_base64: style, style_object_id } = given;
    refuseIf(
      [size, reference, style].filter(Boolean).length > 1,
      "Give only one of size, reference_image_base64 and style_image_base64: an image sets the size.",
    );
    await images.add("reference_image", "reference_image_base64", reference, spriteFit(LARGEST_TURNING_SIZE));
    await images.add("style_image", "style_image_base64", style, spriteFit(LARGEST_TURNING_SIZE));
    const source = style_object_id ? await sourceSprite(planning, style_object_id, "object") : undefined;
    refuseIf(source && directionsOfSprite(source).length !== 8, "The style object must have 8 directions.");
    const side = size ?? images.sideOf("reference_image") ?? images.sideOf("style_image") ?? DEFAULT_SIZE;
    // The canvas has been seen to grow by a quarter.
    const details = { direction_count: 8, expectedSide: Math.ceil(side * 1.25) };
    return { request: given, price: PRICES.pro, prompt: given.description, details, source };
  },
  submission: (request, pictures, styleId) =>
    new8DirectionObject({ ...request, style_object_id: styleId }, pictures),
});
