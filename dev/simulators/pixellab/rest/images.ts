/** The routes that draw loose images from words. */
import { z } from "zod";
import { coloursOf, inPalette } from "../art/edits.ts";
import { drawScene } from "../art/scenes.ts";
import { numberedItems } from "../art/words.ts";
import { chargeNow } from "../artworks.ts";
import { demand } from "../faults.ts";
import { areaOf, inlineImage, square } from "../images.ts";
import type { Maybe, Size } from "../model.ts";
import { ENHANCE_PROMPT_PRICE, longestSide, proImagePrice, step } from "../prices.ts";
import type { Visit } from "../world.ts";
import * as f from "./fields.ts";
import { enhancement, imageJob } from "./replies.ts";
import { route } from "./route.ts";

const Styled = f.body({
  description: z.string(),
  outline: f.outline.nullish(),
  detail: f.detail.nullish(),
  view: f.view.nullish(),
  direction: f.direction.nullish(),
  no_background: f.flag(false),
  background_removal_task: f.removalTask,
  seed: z.int().nullish(),
});

const Pixen = Styled.extend({ image_size: f.sizeInFours(16, 768), enhance_prompt: f.flag(false) });

const Pixflux = Styled.extend({
  negative_description: z.string().optional(),
  image_size: f.size(16, 400),
  text_guidance_scale: f.guidance.optional(),
  shading: f.shading.nullish(),
  isometric: f.flag(false),
  init_image: f.image.nullish(),
  init_image_strength: f.int(1, 999).optional(),
  color_image: f.image.nullish(),
});

const Grid = f.body({
  description: f.description,
  seed: f.seed,
  no_background: z.boolean().nullish(),
  target_palette: f.palette,
});

const Pro = Grid.extend({
  image_size: f.body({ width: f.int(16, 792), height: f.int(16, 688) }),
  reference_images: z.array(f.reference).max(4).nullish(),
  style_image: f.reference.nullish(),
  style_options: f.styleOptions.optional(),
});

const WithStyle = Grid.extend({
  style_images: z.array(f.flatImage).min(1).max(4),
  style_description: z.string().max(500).nullish(),
  image_size: z.record(z.string(), z.int()).nullish(),
});

/** Tells apart the pictures of one description. */
export const variantOf = (seed: Maybe<number>): number => Math.abs(seed ?? 0) % 64;

function drawPixen(visit: Visit, request: z.output<typeof Pixen>): object {
  const { description, image_size: size, no_background, enhance_prompt } = request;
  demand(areaOf(size) <= 262_144, "the area must be at most 512x512");
  demand(
    Math.min(size.width, size.height) >= 32 || size.width === size.height,
    "below 32 px the image must be square",
  );
  demand(!no_background || areaOf(size) <= 65_536, "no_background works up to 256x256");
  const usage = chargeNow(visit, { description, price: 1, fee: enhance_prompt ? ENHANCE_PROMPT_PRICE : 0 });
  const image = inlineImage(drawScene(description, size, !no_background, variantOf(request.seed)));
  return { usage, image, ...enhancement(enhance_prompt, description) };
}

function drawPixflux(visit: Visit, request: z.output<typeof Pixflux>): object {
  const { description, image_size: size } = request;
  demand(areaOf(size) >= 1024, "the area must be at least 32x32");
  f.sizeOfImage(request.init_image, 400);
  const swatch = request.color_image ? f.pixelsOf(request.color_image, Infinity) : undefined;
  demand(!swatch || Math.min(swatch.width, swatch.height) >= 16, "color_image is too small");
  // Above 200x200 the background is only blank, and not transparent.
  const hasBackground = !request.no_background || areaOf(size) > 40_000;
  const draw = () =>
    inPalette(
      drawScene(description, size, hasBackground, variantOf(request.seed)),
      swatch && coloursOf(swatch),
    );
  return imageJob(visit, { description, price: 1 }, () => [draw()], "image");
}

function drawGrid(visit: Visit, request: z.output<typeof Grid>, size: Size): object {
  const { description, target_palette: palette } = request;
  const steps: [number, number][] = [[32, 64], [35, 49], [41, 36], [50, 25], [64, 16], [84, 9], [85, 16], [
    170,
    4,
  ]];
  const count = step(longestSide(size), steps, 1);
  if (count > 1) f.checkPalette(palette);
  const items = numberedItems(description);
  const draw = (index: number) => {
    const words = items[index % items.length] ?? description;
    const variant = items.length ? Math.floor(index / items.length) : index;
    return inPalette(
      drawScene(words, size, request.no_background === false, variant + variantOf(request.seed)),
      palette?.colors,
    );
  };
  return imageJob(
    visit,
    { description, price: proImagePrice(size) },
    () => Array.from({ length: count }, (_, index) => draw(index)),
  );
}

function drawPro(visit: Visit, request: z.output<typeof Pro>): object {
  const { image_size: size } = request;
  f.checkFitsOneOf(size, [[512, 512], [600, 448], [688, 384], [792, 336]]);
  for (const image of [...request.reference_images ?? [], request.style_image]) {
    if (image) f.checkStatedSize(image.image, image.size);
  }
  return drawGrid(visit, request, size);
}

function drawWithStyle(visit: Visit, request: z.output<typeof WithStyle>): object {
  demand(!request.image_size, "image_size is taken from the style images");
  for (const style of request.style_images) f.checkStatedSize(style.image, style);
  return drawGrid(visit, request, square(Math.max(16, ...request.style_images.map(longestSide))));
}

export const imageRoutes = [
  route("POST /create-image-pixen", "create_image_pixen", Pixen, drawPixen),
  route("POST /create-image-pixflux-background 202", "create_image_pixflux", Pixflux, drawPixflux),
  route("POST /generate-image-v2 202", "create_image_pro", Pro, drawPro),
  route("POST /generate-with-style-v2 202", "create_image_with_style", WithStyle, drawWithStyle),
];
