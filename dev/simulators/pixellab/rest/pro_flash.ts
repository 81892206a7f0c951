/** The Pro Flash routes: images, edits, characters, objects and their quote. */
import { z } from "zod";
import { coloursOf, inPalette, pixelated, tinted } from "../art/edits.ts";
import type { Pixels } from "../art/pixels.ts";
import { drawScene } from "../art/scenes.ts";
import { hostFile, lazy, startWork, type Work } from "../artworks.ts";
import { createAsset } from "../assets.ts";
import { demand } from "../faults.ts";
import { isSameSize, jobImage, square } from "../images.ts";
import { type Asset, DIRECTIONS, type Maybe, type Size } from "../model.ts";
import { Picture } from "../pictures.ts";
import { flashPrice, longestSide, pixelPrice } from "../prices.ts";
import type { Visit } from "../world.ts";
import { bodyOf } from "./characters.ts";
import { pickedSize, redrawn } from "./edits.ts";
import * as f from "./fields.ts";
import { variantOf } from "./images.ts";
import { jobReceipt, receipt } from "./replies.ts";
import { route } from "./route.ts";

const Base = f.body({ seed: z.int().min(0).default(0), project_id: z.string().nullish() });
const style = {
  style_image: f.reference.nullish(),
  style_options: f.styleOptions.optional(),
  target_palette: f.palette,
};

const Create = Base.extend({
  description: f.description,
  image_size: f.sizeInFours(16, 256),
  no_background: f.flag(true),
  ...style,
});

const Edit = Base.extend({
  image: f.image,
  method: z.enum(["text", "reference"]).default("text"),
  description: z.string().max(2000).nullish(),
  reference_image: f.image.nullish(),
  no_background: f.flag(false),
  use_color_palette_correction: f.flag(false),
});

const Inpaint = Base.extend({
  image: f.image,
  mask_image: f.image,
  description: f.description,
  context_image: f.image.nullish(),
  bounding_box: f.boundingBox.nullish(),
  no_background: f.flag(false),
  background_removal_task: f.removalTask,
  output_method: z.enum([
    "Modify current layer",
    "New layer with changes",
    "Modify current layer, only changes",
  ]).optional(),
  crop_to_mask: z.literal(true).optional(),
});

const Pixelate = Base.extend({
  image: f.image,
  description: f.description.nullish(),
  target_palette: f.palette,
});

const FlashObject = Base.omit({ project_id: true }).extend({
  description: f.description,
  name: z.string().max(200).default(""),
  view: f.view.default("low top-down"),
  image_size: f.sizeInFours(16, 256).default(square(64)),
  n_directions: z.literal([1, 8]).default(8),
  first_frame_direction: z.literal("south").optional(),
  first_frame: f.image.nullish(),
  source_image_id: z.string().nullish(),
  ...style,
});

const FlashCharacter = FlashObject.extend({
  n_directions: z.literal(8).default(8),
  template_id: z.string().default("mannequin"),
});

const Quote = z.object({
  operation: z.enum(["create", "edit", "inpaint", "character", "object"]),
  width: z.coerce.number().int().min(16).max(256),
  height: z.coerce.number().int().min(16).max(256),
  n_directions: z.coerce.number().int().default(8),
});

const rotationPrice = (size: Size, directions: number): number =>
  directions === 1 ? 0 : pixelPrice(square(longestSide(size)), 8);

function checkFits(image: Maybe<Size>, canvas: Size): void {
  demand(
    !image || (image.width <= canvas.width && image.height <= canvas.height),
    "the reference must fit the canvas",
  );
}

function checkStyle(given: Maybe<z.output<typeof f.reference>>, canvas: Size): void {
  if (given) f.checkStatedSize(given.image, given.size);
  checkFits(given?.size, canvas);
}

function canvasOf(image: f.Image): Pixels {
  const pixels = f.pixelsOf(image);
  demand(
    [pixels.width, pixels.height].every((side) => side >= 16 && side % 4 === 0),
    "sides must be 16-256, in fours",
  );
  return pixels;
}

function flashJob(visit: Visit, work: Work, { width, height }: Size, draw: () => Pixels) {
  const { world, account } = visit;
  const job = startWork(visit, work);
  const id = crypto.randomUUID();
  const picture = lazy(() => new Picture(draw()));
  const image_url = hostFile(visit, job, "image.png", () => picture().png);
  world.references.set(`gallery:${id}`, { account, width, height });
  job.result = () => ({ images: [jobImage(world, picture())], image_url, source_image_id: id });
  return {
    ...jobReceipt(job),
    image_id: id,
    source_image_id: id,
    output_count: 1,
    image_size: { width, height },
    estimated_generations: work.price,
    pricing_provisional: false,
  };
}

function create(visit: Visit, request: z.output<typeof Create>): object {
  const { description, image_size: size } = request;
  checkStyle(request.style_image, size);
  const draw = () =>
    inPalette(
      drawScene(description, size, !request.no_background, variantOf(request.seed)),
      request.target_palette?.colors,
    );
  return flashJob(visit, { description, price: flashPrice(size) }, size, draw);
}

function edit(visit: Visit, request: z.output<typeof Edit>): object {
  const source = canvasOf(request.image);
  const description = request.description ?? "";
  demand(
    request.method === "text" ? description : request.reference_image,
    `method '${request.method}' lacks its input`,
  );
  checkFits(f.sizeOfImage(request.reference_image), source);
  return flashJob(
    visit,
    { description, price: flashPrice(source) },
    source,
    () => tinted(source, description),
  );
}

function inpaint(visit: Visit, request: z.output<typeof Inpaint>): object {
  const { description } = request;
  const [source, mask] = [canvasOf(request.image), f.pixelsOf(request.mask_image)];
  const colours = coloursOf(mask);
  demand(isSameSize(source, mask), "the mask must have the size of the image");
  demand(
    colours.every((hex) => hex === "000000" || hex === "ffffff"),
    "the mask must be pure black and white",
  );
  demand(colours.includes("ffffff"), "the mask is empty");
  demand(!request.context_image === !request.bounding_box, "context_image and bounding_box go together");
  return flashJob(
    visit,
    { description, price: flashPrice(source) },
    source,
    () => redrawn(source, mask, description),
  );
}

function pixelate(visit: Visit, request: z.output<typeof Pixelate>): object {
  const source = f.pixelsOf(request.image, 2048);
  const size = pickedSize(source);
  const draw = () => inPalette(pixelated(source, size), request.target_palette?.colors);
  return {
    ...flashJob(visit, { description: request.description ?? "", price: 6 }, size, draw),
    image_size: undefined,
  };
}

function sourceImage({ world, account, call }: Visit, id: string): Size {
  const image = world.references.get(`gallery:${id}`);
  if (image && image.account !== account) world.wrongKeyCalls.push(call);
  demand(image?.account === account, "Source image not found", 404);
  return { width: image.width, height: image.height };
}

function createFlashAsset(
  visit: Visit,
  kind: Asset["kind"],
  request: z.output<typeof FlashObject>,
  body: string,
): object {
  const { description, view, source_image_id: sourceId, n_directions } = request;
  demand(!(request.first_frame && sourceId), "give first_frame or source_image_id, not both");
  f.checkPalette(request.target_palette);
  const supplied = sourceId ? sourceImage(visit, sourceId) : f.sizeOfImage(request.first_frame);
  const size = supplied ?? request.image_size;
  checkStyle(request.style_image, size);
  const price = (supplied ? 0 : flashPrice(size)) + rotationPrice(size, n_directions);
  const asset = createAsset(visit, {
    kind,
    description,
    name: request.name || undefined,
    view,
    body,
    hasSkeleton: kind === "character" && body !== "custom",
    directions: n_directions === 1 ? ["unknown"] : DIRECTIONS,
    palette: request.target_palette?.colors,
    ...size,
  }, { price });
  const stages = [...supplied ? [] : ["first_direction"], ...n_directions === 1 ? [] : ["rotations"]];
  const first = { first_direction_generated: !supplied };
  asset.job.result = () => ({
    ...first,
    directions_count: n_directions,
    billing_stages: stages.map((stage) => ({ stage })),
  });
  return { ...receipt(asset), ...first, estimated_generations: price };
}

function quote({ world }: Visit, query: z.output<typeof Quote>): object {
  const isAsset = query.operation === "character" || query.operation === "object";
  const price = flashPrice(query) + (isAsset ? rotationPrice(query, query.n_directions) : 0);
  return { operation: query.operation, [world.switches.flashQuoteKey]: price };
}

export const proFlashRoutes = [
  route("POST /create-image-pro-flash 202", "create_image_pro_flash", Create, create),
  route("POST /edit-image-pro-flash 202", "edit_image_pro_flash", Edit, edit),
  route("POST /inpaint-image-pro-flash 202", "inpaint_image_pro_flash", Inpaint, inpaint),
  route("POST /image-to-pixelart-pro-flash 202", "image_to_pixelart_pro_flash", Pixelate, pixelate),
  route(
    "POST /create-character-pro-flash 202",
    "create_character_pro_flash",
    FlashCharacter,
    (visit, request) => createFlashAsset(visit, "character", request, bodyOf(request.template_id)),
  ),
  route(
    "POST /create-object-pro-flash 202",
    "create_object_pro_flash",
    FlashObject,
    (visit, request) => createFlashAsset(visit, "object", request, "prop"),
  ),
  route("GET /pro-flash/cost", "get_pro_flash_cost", Quote, quote),
];
