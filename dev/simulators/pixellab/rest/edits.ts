/** The routes that make loose images from a picture. */
import { z } from "zod";
import { checkFrameCount, checkKeyFrames } from "../animations.ts";
import {
  inpainted,
  inPalette,
  pixelated,
  resized,
  swayed,
  tinted,
  turned,
  withoutBackground,
} from "../art/edits.ts";
import type { Pixels } from "../art/pixels.ts";
import { terrainOf, texel } from "../art/terrain.ts";
import { chargeNow } from "../artworks.ts";
import { demand } from "../faults.ts";
import { areaOf, inlineImage, isSameSize } from "../images.ts";
import { DIRECTIONS, type Size } from "../model.ts";
import {
  directionPrice,
  ENHANCE_PROMPT_PRICE,
  longestSide,
  pixelPrice,
  proImagePrice,
  step,
} from "../prices.ts";
import type { Visit } from "../world.ts";
import * as f from "./fields.ts";
import { enhancement, imageJob } from "./replies.ts";
import { route } from "./route.ts";

const Pixelate = f.body({
  image: f.image,
  image_size: f.size(16, 2048),
  output_size: f.size(16, 512),
  text_guidance_scale: f.guidance.nullish(),
  init_image_strength: f.int(0, 999).optional(),
  fixer: f.flag(false),
  seed: f.seed,
});

const PixelatePro = f.body({
  image: f.image,
  description: f.description.nullish(),
  seed: f.seed,
  target_palette: f.palette,
});

const EditPixen = f.body({
  image: f.image,
  description: f.text(1, 500),
  width: z.int().min(4).multipleOf(4).nullish(),
  height: z.int().min(4).multipleOf(4).nullish(),
  seed: f.seed,
  no_background: f.flag(true),
});

const EditPro = f.body({
  method: z.enum(["edit_with_text", "edit_with_reference"]).default("edit_with_text"),
  edit_images: z.array(f.flatImage).min(1).max(16),
  image_size: f.size(32, 512),
  description: f.description.nullish(),
  reference_image: f.flatImage.nullish(),
  seed: f.seed,
  no_background: z.boolean().nullish(),
});

const Inpaint = f.body({
  description: f.description,
  inpainting_image: f.sizedImage,
  mask_image: f.sizedImage,
  context_image: f.sizedImage.nullish(),
  bounding_box: f.boundingBox.nullish(),
  seed: f.seed,
  no_background: z.boolean().nullish(),
  crop_to_mask: z.boolean().nullish(),
});

const RemoveBackground = f.body({
  image: f.image,
  image_size: f.size(1, 400),
  background_removal_task: f.removalTask,
  text: z.string().max(500).nullish(),
  seed: f.seed,
});

const Rotate = f.body({
  first_frame: f.image,
  first_frame_direction: f.direction.default("south"),
  view: f.view.nullish(),
  direction_images: z.partialRecord(f.direction, f.image).nullish(),
  description: z.string().max(2000).nullish(),
  no_background: z.boolean().nullish(),
  seed: f.seed,
});

const Animate = f.body({
  first_frame: f.image,
  last_frame: f.image.nullish(),
  frame_count: f.int(4, 16).default(8),
  seed: f.seed,
  no_background: z.boolean().nullish(),
  drift_threshold: z.number().min(0).nullish(),
  enhance_prompt: f.flag(false),
});

const Minimax = Animate.extend({
  description: f.text(1, 1000),
  frame_count: f.int(4, 40).multipleOf(4).default(8),
  direction: f.direction.nullish(),
  view: f.view.nullish(),
  subject_description: f.text(1, 300).nullish(),
  initial_pose: f.text(1, 300).nullish(),
});

/** Where PixelLab picks the size of a pixelated picture. */
export function pickedSize(size: Size): Size {
  const scale = Math.min(1, 128 / longestSide(size));
  return { width: Math.ceil(size.width * scale), height: Math.ceil(size.height * scale) };
}

export function redrawn(image: Pixels, mask: Pixels, description: string): Pixels {
  const terrain = terrainOf(description);
  return inpainted(image, mask, (x, y) => texel(terrain, x, y));
}

function pixelate(visit: Visit, request: z.output<typeof Pixelate>): object {
  const source = f.pixelsOf(request.image, 2048);
  demand(isSameSize(source, request.image_size), "image_size does not match the image", 400);
  const usage = chargeNow(visit, { description: "", price: 1 });
  return { usage, image: inlineImage(pixelated(source, request.output_size)) };
}

function pixelatePro(visit: Visit, request: z.output<typeof PixelatePro>): object {
  const source = f.pixelsOf(request.image, 2048);
  const draw = () => [inPalette(pixelated(source, pickedSize(source)), request.target_palette?.colors)];
  return imageJob(
    visit,
    { description: request.description ?? "", price: 20 },
    draw,
    visit.world.switches.singleImageKey,
  );
}

function editPixen(visit: Visit, request: z.output<typeof EditPixen>): object {
  const { description } = request;
  const source = f.pixelsOf(request.image, Infinity);
  const size = { width: request.width ?? source.width, height: request.height ?? source.height };
  const isUsable = longestSide(source) <= 256 && source.width % 4 === 0 && source.height % 4 === 0 &&
    areaOf(source) >= 256;
  demand(isUsable, "the image must be 16x16 to 256x256, with sides in fours", 400);
  demand(areaOf(size) >= 256 && areaOf(size) <= 65_536, "the output area must be from 16x16 to 256x256", 400);
  return imageJob(
    visit,
    { description, price: 1 },
    () => [tinted(resized(source, size), description)],
    visit.world.switches.singleImageKey,
  );
}

function editPro(visit: Visit, request: z.output<typeof EditPro>): object {
  const { image_size: size, reference_image: reference, edit_images: given } = request;
  const byReference = request.method === "edit_with_reference";
  demand(
    byReference ? reference : request.description,
    `${request.method} needs ${byReference ? "reference_image" : "description"}`,
  );
  const most = Math.max(1, step(longestSide(size), [[64, 16], [80, 9], [128, 4]], 1) - (byReference ? 1 : 0));
  demand(given.length <= most, `at most ${most} images at this size`);
  for (const one of reference ? [...given, reference] : given) f.checkStatedSize(one.image, one);
  const sources = given.map(({ image }) => f.pixelsOf(image, 512));
  const description = request.description ?? "";
  const draw = () => sources.map((source) => tinted(resized(source, size), description));
  return imageJob(visit, { description, price: proImagePrice(size) }, draw, "images", {
    generation_mode: "edit_images",
  });
}

function inpaint(visit: Visit, request: z.output<typeof Inpaint>): object {
  const { description, inpainting_image: given, mask_image: givenMask } = request;
  for (const one of [given, givenMask]) f.checkStatedSize(one.image, one.size);
  const [source, mask] = [f.pixelsOf(given.image, 512), f.pixelsOf(givenMask.image, 512)];
  demand(Math.min(source.width, source.height) >= 32, "the image must be at least 32x32");
  demand(isSameSize(source, mask), "the mask must have the size of the image");
  const draw = () => [redrawn(source, mask, description)];
  return imageJob(visit, { description, price: proImagePrice(source) }, draw, "image", {
    generation_mode: "inpainting_v3",
  });
}

function removeBackground(visit: Visit, request: z.output<typeof RemoveBackground>): object {
  f.checkStatedSize(request.image, request.image_size);
  const source = f.pixelsOf(request.image, 400);
  const usage = chargeNow(visit, { description: request.text ?? "", price: 1 });
  return { usage, image: inlineImage(withoutBackground(source)) };
}

function rotate(visit: Visit, request: z.output<typeof Rotate>): object {
  const source = f.pixelsOf(request.first_frame);
  const views = Object.values(request.direction_images ?? {});
  demand(views.length <= 6, "at most 6 direction_images");
  demand(views.length === 0 || request.view, "direction_images needs view");
  for (const view of views) if (view) f.checkStatedSize(view, source);
  const work = { description: request.description ?? "", price: pixelPrice(source, 8) };
  return imageJob(visit, work, () => DIRECTIONS.map((_, eighths) => turned(source, eighths)));
}

function animate(visit: Visit, mode: string, request: z.output<typeof Animate>, description: string): object {
  const { frame_count: frames, enhance_prompt } = request;
  const source = f.pixelsOf(request.first_frame);
  checkKeyFrames(mode, ["south"], source, f.sizeOfImage(request.last_frame));
  checkFrameCount(mode, source, frames);
  const price = directionPrice(visit.world, mode, source, frames);
  const draw = () => [
    source,
    ...Array.from({ length: frames }, (_, frame) => swayed(source, (frame + 1) / (frames + 1))),
  ];
  const work = { description, price, fee: enhance_prompt ? ENHANCE_PROMPT_PRICE : 0 };
  return {
    ...imageJob(visit, work, draw, "images", { frame_count: frames + 1 }),
    ...enhancement(enhance_prompt, description),
  };
}

export const editRoutes = [
  route("POST /image-to-pixelart", "image_to_pixelart", Pixelate, pixelate),
  route("POST /image-to-pixelart-pro 202", "image_to_pixelart_pro", PixelatePro, pixelatePro),
  route("POST /edit-image-pixen 202", "edit_image_pixen", EditPixen, editPixen),
  route("POST /edit-images-v2 202", "edit_image", EditPro, editPro),
  route("POST /inpaint-v3 202", "inpaint_image", Inpaint, inpaint),
  route("POST /remove-background", "remove_background", RemoveBackground, removeBackground),
  route("POST /generate-8-rotations-v3", "rotate_image", Rotate, rotate),
  route(
    "POST /animate-with-text-v3",
    "animate_image",
    Animate.extend({ action: f.text(1, 1000) }),
    (visit, request) => animate(visit, "v3", request, request.action),
  ),
  route(
    "POST /animate-pixminimax",
    "animate_image",
    Minimax,
    (visit, request) => animate(visit, "pixminimax", request, request.description),
  ),
];
