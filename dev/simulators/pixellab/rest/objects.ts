/** The routes that make an object or a state of one, and those that end a review. */
import { z } from "zod";
import { createAsset, createPack, createState, packInReview, selectFrames, styleSource } from "../assets.ts";
import { demand, problem } from "../faults.ts";
import { imageSize, isSameSize, square } from "../images.ts";
import { DIRECTIONS } from "../model.ts";
import { longestSide, proAssetPrice } from "../prices.ts";
import { rotationUrl } from "../storage.ts";
import { ownAsset, type Visit } from "../world.ts";
import * as f from "./fields.ts";
import { receipt } from "./replies.ts";
import { NO_INPUT, route } from "./route.ts";

/** An 8-direction object comes out at the next of these sizes. */
const CELL_SIZES = [34, 42, 68, 85, 128, 170];

const OneDirection = f.body({
  description: f.description,
  size: f.int(16, 256).nullish(),
  view: z.enum(["top-down", "sidescroller"]).default("top-down"),
  style_images: z.array(f.image).default([]),
  item_descriptions: z.array(z.string()).nullish(),
  target_palette: f.palette,
});

const EightDirections = f.body({
  description: f.description,
  size: f.int(24, 168).nullish(),
  view: f.view.default("low top-down"),
  reference_image: f.image.nullish(),
  style_image: f.image.nullish(),
  style_object_id: z.string().nullish(),
  target_palette: f.palette,
});

const MapObject = f.body({
  description: f.description,
  image_size: f.size(32, 400).default(square(128)),
  view: f.view.default("high top-down"),
  outline: z.enum(["single color outline", "selective outline", "lineless"]).nullish(),
  shading: z.enum(["flat shading", "basic shading", "medium shading", "detailed shading"]).nullish(),
  detail: z.enum(["low detail", "medium detail", "high detail"]).nullish(),
  text_guidance_scale: f.guidance.optional(),
  init_image: f.image.nullish(),
  init_image_strength: f.int(1, 999).optional(),
  color_image: f.image.nullish(),
  background_image: f.image.nullish(),
  inpainting: z.discriminatedUnion("type", [
    f.body({ type: z.literal("mask"), mask_image: f.image }),
    f.body({ type: z.enum(["oval", "rectangle"]), fraction: f.number(0.05, 0.95).optional() }),
  ]).nullish(),
  seed: f.seed,
});

const State = f.body({
  edit_description: f.text(1, 1000),
  seed: f.seed,
  state_name: z.string().max(100).nullish(),
  target_palette: f.palette,
});

const Selection = f.body({ indices: z.array(z.int()).nullable(), common_tag: z.string().nullish() });

function createOneDirection(visit: Visit, request: z.output<typeof OneDirection>): object {
  f.checkPalette(request.target_palette);
  const asset = createPack(visit, request, request.style_images.map(({ base64 }) => imageSize(base64)));
  return { ...receipt(asset, "queued"), n_frames: asset.candidates?.length ?? 1 };
}

function createEightDirections(visit: Visit, request: z.output<typeof EightDirections>): object {
  const { world } = visit;
  const { description, view, reference_image: reference, style_image: style } = request;
  f.checkPalette(request.target_palette);
  const given = [request.size, reference, style].filter(Boolean);
  demand(given.length <= 1, "give at most one of size, reference_image and style_image");
  const size = f.sizeOfImage(reference ?? style) ?? square(request.size ?? 64);
  styleSource(visit, request.style_object_id, "object");
  const cell = world.switches.growCanvases && CELL_SIZES.find((side) => side >= longestSide(size));
  const draft = {
    description,
    view,
    directions: DIRECTIONS,
    palette: request.target_palette?.colors,
    ...cell ? square(cell) : size,
  };
  return receipt(
    createAsset(visit, { kind: "object", ...draft }, { price: proAssetPrice(world, size) }),
    "queued",
  );
}

function createMapObject(visit: Visit, request: z.output<typeof MapObject>): object {
  const { description, view, image_size: size, inpainting } = request;
  demand(visit.account.status !== "trial", "map tools need a subscription", 403);
  demand(!request.color_image, "Internal Server Error", 500);
  f.sizeOfImage(request.init_image, 400);
  const background = f.sizeOfImage(request.background_image, 400);
  demand(!background || isSameSize(background, size), "background_image must match image_size");
  if (inpainting) {
    demand(background, "inpainting needs a background_image");
    demand(size.width * size.height <= 36_864, "inpainting works on at most 192x192");
    const mask = inpainting.type === "mask" ? imageSize(inpainting.mask_image.base64, 400) : size;
    demand(isSameSize(mask, size), "mask_image must match image_size");
  }
  const draft = { description, view, ...size, directions: ["unknown"] };
  return receipt(createAsset(visit, { kind: "object", ...draft }, { price: 1 }));
}

function getMapObject(visit: Visit, id: string): object {
  const { world } = visit;
  const asset = ownAsset(visit, id, "object");
  const { description, width, height, view, job } = asset;
  demand(!world.hasExpired(job), "Map object not found", 404);
  if (world.stateOf(job) === "processing") return world.stillDrawing([job]);
  if (job.failure) return problem(410, job.failure);
  return {
    usage: null,
    status: "completed",
    object_id: id,
    description,
    width,
    height,
    view,
    created_at: world.timestamp(asset.createdAt),
    download_url: rotationUrl(world, asset, asset.directions[0] ?? "unknown"),
  };
}

export const objectRoutes = [
  route("POST /create-1-direction-object", "create_1_direction_object", OneDirection, createOneDirection),
  route(
    "POST /create-8-direction-object",
    "create_8_direction_object",
    EightDirections,
    createEightDirections,
  ),
  route("POST /map-objects", "create_map_object", MapObject, createMapObject),
  route("GET /map-objects/:id", "get_map_object", NO_INPUT, (visit, _, { id }) => getMapObject(visit, id)),
  route("POST /objects/:id/states", "create_object_state", State, (visit, request, { id }) => {
    f.checkPalette(request.target_palette);
    const source = ownAsset(visit, id, "object");
    demand(visit.world.statusOf(source) === "completed", "Source object is not completed", 400);
    return receipt(createState(visit, source, request, source), "queued");
  }),
  route("POST /objects/:id/select-frames", "select_object_frames", Selection, (visit, request, { id }) => ({
    created_object_ids: selectFrames(visit, id, request.indices ?? [], request.common_tag),
    usage: null,
  })),
  route("POST /objects/:id/dismiss-review", "dismiss_review", NO_INPUT, (visit, _, { id }) => {
    visit.world.remove(packInReview(visit, id));
    return { usage: null };
  }),
];
