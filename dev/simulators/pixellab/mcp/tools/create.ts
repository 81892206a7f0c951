/** The tools that make a character, an object or a state of one. */
import {
  CARDINALS,
  createAsset,
  createPack,
  createState,
  standardCanvas,
  styleSource,
} from "../../assets.ts";
import { demand, refusals } from "../../faults.ts";
import { imageSize, square } from "../../images.ts";
import { type Asset, DIRECTIONS, type Maybe, type Reply, type Size } from "../../model.ts";
import { proAssetPrice, v3CharacterPrice } from "../../prices.ts";
import { TEMPLATES } from "../../templates.ts";
import { ownAsset, type Visit } from "../../world.ts";
import {
  checkImage,
  checkImageUrl,
  checkPalette,
  counted,
  jsonArgument,
  type PaletteArgs,
} from "./inputs.ts";
import { hint, reply, sizeOf } from "./wording.ts";

const SOURCE_WAIT_MS = 30_000;

interface Subject extends PaletteArgs {
  description: string;
  name?: Maybe<string>;
  size: Maybe<number>;
  view: string;
}

const wordsOf = ({ description, name, view }: Subject) => ({ description, name, view });

interface CharacterArgs extends Subject {
  mode: string;
  body_type: string;
  template: Maybe<string>;
  n_directions: number;
  outline: string;
  detail: string;
  proportions: string;
  reference_image_base64: Maybe<string>;
  reference_image_url: Maybe<string>;
  direction_images: Maybe<Record<string, string>>;
  concept_image_base64: Maybe<string>;
  concept_image_url: Maybe<string>;
  style_character_id: Maybe<string>;
}

/** Returns the reference's size, where it is known. */
function checkCharacterImages(visit: Visit, args: CharacterArgs, hasReference: boolean): Size | undefined {
  const { mode, concept_image_base64: concept, concept_image_url: conceptUrl } = args;
  styleSource(visit, args.style_character_id, "character");
  demand(mode === "v3" || !hasReference, "a reference image needs mode='v3'");
  demand(
    mode === "pro" || !(concept || conceptUrl || args.style_character_id),
    "concept and style need mode='pro'",
  );
  demand(!(concept && conceptUrl), "give the concept as base64 or as a URL, not both");
  if (concept && !concept.startsWith("/9j/")) imageSize(concept, Infinity);
  if (conceptUrl) checkImageUrl(visit, conceptUrl);
  for (const [direction, image] of Object.entries(args.direction_images ?? {})) {
    demand(hasReference, "direction_images needs a reference image");
    demand(DIRECTIONS.indexOf(direction) > 0, `direction_images cannot hold '${direction}'`);
    if (image.includes(":")) checkImageUrl(visit, image);
    else imageSize(image);
  }
  return checkImage(visit, args.reference_image_base64, args.reference_image_url);
}

function createCharacter(visit: Visit, args: CharacterArgs): Reply {
  const { mode } = args;
  const hasReference = Boolean(args.reference_image_base64 || args.reference_image_url);
  const reference = checkCharacterImages(visit, args, hasReference);
  const size = args.size ?? reference?.width ?? 48;
  const isQuadruped = args.body_type === "quadruped";
  const body = isQuadruped ? args.template ?? "" : "mannequin";
  checkPalette(args, mode === "pro");
  jsonArgument("proportions", args.proportions);
  demand([4, 8].includes(args.n_directions), "n_directions must be 4 or 8");
  demand(TEMPLATES.has(body), "quadrupeds need a template: bear, cat, dog, horse or lion");
  demand(!isQuadruped || mode !== "v3" || hasReference, "v3 makes quadrupeds only from a reference image");
  demand(mode === "v3" || size <= 128, `size must be at most 128 in ${mode} mode`);
  demand(args.view !== "oblique" || mode === "standard", "the oblique view needs mode='standard'");

  const mayHaveFour = mode === "standard" || hasReference;
  const hasFour = args.view === "oblique" || (mayHaveFour && args.n_directions === 4);
  const directions = hasFour ? CARDINALS : DIRECTIONS;
  const canvas = mode === "standard" ? standardCanvas(square(size)) : square(size);
  const hasEveryView = Object.keys(args.direction_images ?? {}).length === directions.length - 1;
  const v3Price = v3CharacterPrice(canvas, hasEveryView ? "every-view" : hasReference ? "reference" : "text");
  const price = mode === "standard" ? 1 : mode === "pro" ? proAssetPrice(visit.world, canvas) : v3Price;
  const draft = { ...wordsOf(args), ...canvas, directions, body, hasSkeleton: mode !== "standard" };
  const asset = createAsset(visit, { kind: "character", ...draft }, { price });
  if (visit.world.switches.prose) {
    return reply("✅ Character creation started!", "", `Character ID: ${asset.id}`, `Name: ${asset.name}`);
  }
  return reply(
    `id: ${asset.id}`,
    `name: ${asset.name}`,
    `mode: ${mode} (${counted(price, "generation")}, ${directions.length} directions)`,
    `body: ${args.body_type}`,
    sizeOf(visit.world, asset),
    `view: ${asset.view}`,
    `style: ${args.outline}, ${args.detail}`,
    "status: processing (~3-5 min)",
    hint(asset),
  );
}

function objectReceipt({ world }: Visit, asset: Asset, lines: string[], getter?: string): Reply {
  const header = [`id: ${asset.id}`, `description: ${asset.description}`, sizeOf(world, asset)];
  return reply(...header, `view: ${asset.view}`, ...lines, hint(asset, getter));
}

interface MapObjectArgs extends Subject {
  width: Maybe<number>;
  height: Maybe<number>;
  background_image: Maybe<string>;
  inpainting: Maybe<string>;
}

function createMapObject(visit: Visit, args: MapObjectArgs): Reply {
  demand(visit.account.status !== "trial", "map tools need a subscription");
  const background = args.background_image
    ? imageSize(String(jsonArgument("background_image", args.background_image).base64), 192)
    : undefined;
  if (args.inpainting) jsonArgument("inpainting", args.inpainting);
  demand(background || !args.inpainting, "inpainting needs a background_image");
  const { width, height } = background ?? args;
  demand(width && height, "width and height are required without a background_image");
  const draft = { ...wordsOf(args), width, height, directions: ["unknown"] };
  const asset = createAsset(visit, { kind: "object", ...draft }, { price: 1 });
  const lines = [`mode: ${background ? "inpainting" : "basic"}`, "status: processing (~30-90s)"];
  return objectReceipt(visit, asset, lines, "get_map_object");
}

interface FlatObjectArgs extends Subject {
  style_images: Maybe<{ base64: string }[]>;
  item_descriptions: Maybe<string[]>;
}

function createFlatObject(visit: Visit, args: FlatObjectArgs): Reply {
  checkPalette(args);
  const asset = createPack(visit, args, (args.style_images ?? []).map(({ base64 }) => imageSize(base64)));
  const lines = [
    `candidates: ${asset.candidates?.length ?? 1}`,
    `cost: ${asset.job.price} generations`,
    "status: processing (~2-3 min)",
  ];
  return objectReceipt(visit, asset, lines);
}

interface RotatedObjectArgs extends Subject {
  reference_image_base64: Maybe<string>;
  style_image_base64: Maybe<string>;
  style_object_id: Maybe<string>;
}

function createRotatedObject(visit: Visit, args: RotatedObjectArgs): Reply {
  styleSource(visit, args.style_object_id, "object");
  const image = args.reference_image_base64 ?? args.style_image_base64;
  demand(
    !(args.reference_image_base64 && args.style_image_base64),
    "give a reference or a style image, not both",
  );
  demand(!(args.size && image), "size cannot be combined with an image");
  checkPalette(args);
  const size = image ? imageSize(image) : square(args.size ?? 64);
  const draft = { ...wordsOf(args), ...size, directions: DIRECTIONS };
  const asset = createAsset(visit, { kind: "object", ...draft }, { price: proAssetPrice(visit.world, size) });
  return objectReceipt(visit, asset, [
    "directions: 8",
    "cost: ~10-25 generations",
    "status: processing (~2-4 min)",
  ]);
}

interface StateArgs extends PaletteArgs {
  edit_description: string;
  state_name: Maybe<string>;
  use_color_palette_from_reference?: boolean;
  override_width?: Maybe<number>;
  override_height?: Maybe<number>;
}

function addState(visit: Visit, source: Asset, args: StateArgs): Reply {
  const { world } = visit;
  const { kind, group, job } = source;
  const width = args.override_width ?? source.width;
  const height = args.override_height ?? source.height;
  checkPalette(args);
  demand(
    !(args.use_color_palette_from_reference && args.palette),
    "palette excludes the reference's palette",
  );
  demand(!args.override_width === !args.override_height, "override_width and override_height go together");
  // The service waits a little for its source. Here the state's job starts when the source's ends.
  const isReady = job.endsAt - world.now() <= SOURCE_WAIT_MS && !job.failure && !source.candidates;
  if (!isReady && kind === "character") throw refusals.notReady();
  demand(isReady, `source object must be completed (status: ${world.statusOf(source)})`);

  const state = createState(visit, source, args, { width, height });
  const ids = world.switches.idInStateReceipt
    ? [`id: ${state.id}`, `source: ${source.id}`]
    : [`source: ${source.id}`, `new ${kind}: ${state.id}`];
  return reply(
    ...ids,
    `group: ${group.id}`,
    `state_name: ${state.stateName}`,
    `edit: ${args.edit_description}`,
    "cost: ~10-25 generations",
    "status: processing (~1-5 min)",
    hint(state),
  );
}

export const tools = {
  create_character: createCharacter,
  create_map_object: createMapObject,
  create_1_direction_object: createFlatObject,
  create_8_direction_object: createRotatedObject,
  create_character_state: (visit: Visit, args: StateArgs & { character_id: string }): Reply =>
    addState(visit, ownAsset(visit, args.character_id, "character"), args),
  create_object_state: (visit: Visit, args: StateArgs & { object_id: string }): Reply =>
    addState(visit, ownAsset(visit, args.object_id, "object"), args),
};
