/** The routes that make a character or a state of one. */
import { z } from "zod";
import { CARDINALS, createAsset, createState, standardCanvas, styleSource } from "../assets.ts";
import { demand } from "../faults.ts";
import { imageSize, isSameSize, jobImage, square } from "../images.ts";
import { type Asset, DIRECTIONS, type Maybe, type Size } from "../model.ts";
import { pictureOf } from "../pictures.ts";
import { ENHANCE_PROMPT_PRICE, longestSide, proAssetPrice, v3CharacterPrice } from "../prices.ts";
import { rotationUrl, unstamped } from "../storage.ts";
import { TEMPLATES } from "../templates.ts";
import { ownAsset, type Visit, type World } from "../world.ts";
import * as f from "./fields.ts";
import { enhancement, receipt } from "./replies.ts";
import { route } from "./route.ts";

const limb = f.number(0.5, 2).optional();
const Proportions = z.discriminatedUnion("type", [
  f.body({
    type: z.literal("preset"),
    name: z.enum(["default", "chibi", "cartoon", "stylized", "realistic_male", "realistic_female", "heroic"])
      .optional(),
  }),
  f.body({
    type: z.literal("custom"),
    head_size: limb,
    arms_length: limb,
    legs_length: limb,
    shoulder_width: limb,
    hip_width: limb,
  }),
]);

const Standard = f.body({
  description: f.description,
  image_size: f.size(16, 128),
  async_mode: z.boolean().nullish(),
  text_guidance_scale: f.guidance.nullish(),
  outline: z.string().nullish(),
  shading: z.string().nullish(),
  detail: z.string().nullish(),
  view: z.enum([...f.view.options, "oblique"]).nullish(),
  isometric: z.boolean().nullish(),
  color_image: f.image.nullish(),
  force_colors: z.boolean().nullish(),
  proportions: Proportions.nullish(),
  template_id: z.string().nullish(),
  seed: f.seed,
  directions: z.partialRecord(f.direction, f.image).nullish(),
  output_type: z.literal("dict").nullish(),
});

const EightDirections = Standard.extend({
  view: f.view.nullish(),
  mode: z.enum(["standard", "pro"]).nullish(),
  target_palette: f.palette,
});

const V3 = f.body({
  description: f.description,
  reference_image: f.image.nullish(),
  direction_images: z.partialRecord(f.direction, f.image).nullish(),
  n_directions: z.literal([4, 8]).default(8),
  image_size: f.size(32, 256).nullish(),
  view: f.view.default("low top-down"),
  template_id: z.string().default("mannequin"),
  name: z.string().nullish(),
  seed: f.seed,
  no_background: z.boolean().nullish(),
  outline: z.string().nullish(),
  detail: z.string().nullish(),
  enhance_prompt: f.flag(false),
});

const Pro = f.body({
  description: f.description,
  image_size: f.size(32, 168),
  method: z.enum(["create_with_style", "create_from_concept", "rotate_character"]).default(
    "create_with_style",
  ),
  view: f.view.default("low top-down"),
  template_id: z.string().default("mannequin"),
  concept_image: f.image.nullish(),
  reference_image: f.image.nullish(),
  style_character_id: z.string().nullish(),
  style_description: z.string().max(2000).nullish(),
  seed: f.seed,
  no_background: z.boolean().nullish(),
  target_palette: f.palette,
});

const State = f.body({
  character_id: z.string(),
  edit_description: f.text(1, 1000),
  no_background: f.flag(true),
  seed: f.seed,
  override_frame_size: f.sizeInFours(32, 256).nullish(),
  state_name: z.string().max(100).nullish(),
  use_color_palette_from_reference: f.flag(false),
  target_palette: f.palette,
});

export function bodyOf(templateId: Maybe<string>, { takesCustom = true } = {}): string {
  const body = templateId ?? "mannequin";
  const known = [...TEMPLATES.keys(), ...takesCustom ? ["custom"] : []];
  demand(known.includes(body), `Invalid template_id '${body}'. Available: ${known.join(", ")}`);
  return body;
}

function checkViews(views: Partial<Record<string, f.Image>>, allowed: string[], canvas: Size): void {
  for (const [direction, image] of Object.entries(views)) {
    demand(allowed.includes(direction), `an image cannot be given for '${direction}'`);
    demand(isSameSize(imageSize(image?.base64 ?? ""), canvas), `the ${direction} image has the wrong size`);
  }
}

function proCanvas({ switches }: World, size: Size): Size {
  return switches.growCanvases ? square(Math.min(256, Math.ceil(longestSide(size) * 1.5 / 4) * 4)) : size;
}

function standardResult(world: World, asset: Asset): Record<string, unknown> {
  const byDirection = (value: (direction: string) => unknown) =>
    Object.fromEntries(asset.directions.map((direction) => [direction, value(direction)]));
  const images = byDirection((direction) => jobImage(world, pictureOf(asset, { direction })));
  return {
    directions_count: asset.directions.length,
    image_width: asset.width,
    image_height: asset.height,
    images,
    quantized_images: images,
    storage_urls: byDirection((direction) => unstamped(rotationUrl(world, asset, direction))),
  };
}

function createStandard(visit: Visit, request: z.output<typeof Standard>, directions: string[]): object {
  const { description, image_size: size } = request;
  const body = bodyOf(request.template_id, { takesCustom: false });
  const view = request.view ?? "low top-down";
  f.sizeOfImage(request.color_image, Infinity);
  if (request.directions) {
    checkViews(request.directions, directions, size);
    const needed = view === "oblique" ? CARDINALS : body === "mannequin" ? ["south"] : ["south", "east"];
    demand(needed.every((one) => request.directions?.[one]), `directions must include ${needed.join(", ")}`);
  }
  const draft = { description, view, body, directions, ...standardCanvas(size) };
  const asset = createAsset(visit, { kind: "character", ...draft }, { price: 1 });
  asset.job.result = () => standardResult(visit.world, asset);
  return receipt(asset);
}

function startPro(
  visit: Visit,
  request: z.output<typeof Pro | typeof EightDirections>,
  failure?: string,
): object {
  const { description, image_size: size } = request;
  const body = bodyOf(request.template_id);
  return receipt(createAsset(visit, {
    kind: "character",
    description,
    view: request.view ?? "low top-down",
    body,
    hasSkeleton: body !== "custom",
    directions: DIRECTIONS,
    palette: request.target_palette?.colors,
    ...proCanvas(visit.world, size),
  }, { price: proAssetPrice(visit.world, size), failure }));
}

function createEightDirections(visit: Visit, request: z.output<typeof EightDirections>): object {
  f.checkPalette(request.target_palette, request.mode === "pro");
  if (request.mode !== "pro") return createStandard(visit, request, DIRECTIONS);
  demand(!request.directions, "directions is for standard mode only");
  bodyOf(request.template_id, { takesCustom: false });
  return startPro(visit, request);
}

function createPro(visit: Visit, request: z.output<typeof Pro>): object {
  const { method, concept_image: concept, reference_image: reference } = request;
  f.checkPalette(request.target_palette);
  demand(method !== "create_from_concept" || concept, "create_from_concept needs concept_image");
  demand(method !== "rotate_character" || reference, "rotate_character needs reference_image");
  demand(
    method !== "rotate_character" || !request.style_character_id,
    "rotate_character takes no style_character_id",
  );
  if (concept) imageSize(concept.base64, 1024, { takesJpeg: true });
  f.sizeOfImage(reference, 168);
  const style = styleSource(visit, request.style_character_id, "character");
  // A character fills about two thirds of its canvas.
  const isTooSmall = style && longestSide(request.image_size) < Math.floor(longestSide(style) * 0.6);
  return startPro(visit, request, isTooSmall ? "image_size is smaller than the style character" : undefined);
}

function createV3(visit: Visit, request: z.output<typeof V3>): object {
  const { description, view, enhance_prompt } = request;
  const body = bodyOf(request.template_id);
  const reference = f.sizeOfImage(request.reference_image);
  const views = request.direction_images ?? {};
  const directions = request.n_directions === 4 ? CARDINALS : DIRECTIONS;
  demand(reference || !request.direction_images, "direction_images needs reference_image");
  demand(reference || request.n_directions === 8, "n_directions=4 needs reference_image");
  demand(reference || ["mannequin", "custom"].includes(body), "animals need reference_image");
  demand(!(reference && enhance_prompt), "enhance_prompt cannot be used with reference_image");
  const size = reference ?? request.image_size ?? square(64);
  checkViews(views, directions.slice(1), size);
  const hasEveryView = Object.keys(views).length === directions.length - 1;
  const price = v3CharacterPrice(size, hasEveryView ? "every-view" : reference ? "reference" : "text");
  const name = request.name ?? description.slice(0, 50);
  const asset = createAsset(
    visit,
    { kind: "character", description, name, view, body, hasSkeleton: body !== "custom", directions, ...size },
    { price, fee: enhance_prompt ? ENHANCE_PROMPT_PRICE : 0 },
  );
  return { ...receipt(asset), ...enhancement(enhance_prompt, description) };
}

function createCharacterState(visit: Visit, request: z.output<typeof State>): object {
  f.checkPalette(request.target_palette);
  const hasBoth = request.use_color_palette_from_reference && request.target_palette?.colors;
  demand(!hasBoth, "target_palette excludes use_color_palette_from_reference");
  const source = ownAsset(visit, request.character_id, "character");
  demand(visit.world.statusOf(source) === "completed", "Source character is not completed", 400);
  return receipt(createState(visit, source, request, request.override_frame_size ?? source), "queued");
}

export const characterRoutes = [
  route(
    "POST /create-character-with-4-directions",
    "create_character",
    Standard,
    (visit, request) => createStandard(visit, request, CARDINALS),
  ),
  route(
    "POST /create-character-with-8-directions",
    "create_character",
    EightDirections,
    createEightDirections,
  ),
  route("POST /create-character-v3", "create_character", V3, createV3),
  route("POST /create-character-pro", "create_character", Pro, createPro),
  route("POST /create-character-state", "create_character_state", State, createCharacterState),
];
