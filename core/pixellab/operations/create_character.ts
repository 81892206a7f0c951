import { z } from "zod";
import { briefly, jsonText, unlisted } from "../../../common/listing.ts";
import { PRICES } from "../../../clients/pixellab/prices.ts";
import { newCharacter } from "../../../clients/pixellab/requests.ts";
import { BODIES, DIRECTIONS, directionsOf, HUMANOID } from "../../../clients/pixellab/vocabulary.ts";
import type { Price } from "../../jobs/item.ts";
import { directionsOfSprite } from "../sprite.ts";
import * as a from "./arguments.ts";
import { refuseIf } from "./arguments.ts";
import { defineCreation } from "./creation.ts";
import { type ImageArguments, spriteFit } from "./images.ts";
import { sourceSprite } from "./sources.ts";

const DEFAULT_SIZE = 48;
const LARGEST_SIZE = 256;
const CONCEPT_FIT = { formats: ["png", "jpeg"], maxSide: 1024 };
const OTHER_VIEWS = DIRECTIONS.slice(1).map((direction) => [direction, z.string().optional()] as const);
const PRESETS = [
  "default",
  "chibi",
  "cartoon",
  "stylized",
  "realistic_male",
  "realistic_female",
  "heroic",
] as const;

const mode = z.enum(["standard", "pro", "v3"]);
const factor = z.number().min(0.5).max(2).optional();
const proportions = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("preset"), name: z.enum(PRESETS).optional() }),
  z.strictObject({
    type: z.literal("custom"),
    head_size: factor,
    arms_length: factor,
    legs_length: factor,
    shoulder_width: factor,
    hip_width: factor,
  }),
]);

const style = {
  size: briefly(
    a.integer(16, LARGEST_SIZE, "Side in pixels, 48 unless set. Only v3 goes above 128."),
    "Default 48. Over 128: v3.",
  ),
  view: briefly(
    z.enum([...a.view.options, "oblique"]).optional().describe("Camera angle, low top-down unless set."),
    "Default low top-down.",
  ),
  outline: z.enum(["single color black outline", "single color outline", "selective outline", "lineless"])
    .optional(),
  shading: a.shading.optional().describe("Standard only."),
  detail: a.detail.optional(),
  text_guidance_scale: briefly(
    z.number().min(1).max(20).optional().describe("Standard: how closely to follow the words."),
    "Standard only.",
  ),
  ...a.palette,
};

const args = z.object({
  description: a.description,
  name: a.assetName,
  mode: briefly(
    mode.optional().describe("standard is cheapest and pro is finest. v3 unless set."),
    "Default v3.",
  ),
  body_type: briefly(
    z.enum(["humanoid", "quadruped"]).optional()
      .describe("A quadruped needs a template, and in v3 a reference image too."),
    "quadruped needs template, and in v3 a reference.",
  ),
  template: briefly(
    a.text(100, "For a quadruped: bear, cat, dog, horse or lion."),
    "bear, cat, dog, horse or lion.",
  ),
  n_directions: briefly(
    a.integer(4, 8, "4 or 8. Pro always draws 8, as does v3 without a reference image."),
    "4 or 8. Always 8 in pro, or v3 with no reference.",
  ),
  ...style,
  proportions: jsonText(a.text(
    1000,
    `Standard humanoids, as JSON text: {"type":"preset","name":"chibi"} (${PRESETS.join(", ")}), or ` +
      '{"type":"custom"} with head_size, arms_length, legs_length, shoulder_width, hip_width, each 0.5-2.',
  )),
  reference_image_base64: unlisted(a.image("The same as reference_image_url.")),
  reference_image_url: briefly(
    a.image("v3: a front-facing sprite to rotate, up to 256x256."),
    "v3: front sprite (id, path, URL) to rotate, to 256 px.",
  ),
  direction_images: briefly(
    z.strictObject(Object.fromEntries(OTHER_VIEWS)).optional()
      .describe("v3 with a reference: ready-made views of its size."),
    "v3: the reference's other views.",
  ),
  concept_image_url: briefly(
    a.image("Pro: artwork of any style and size to base the character on."),
    "pro: any artwork to base it on.",
  ),
  concept_image_base64: unlisted(a.image("The same as concept_image_url.")),
  style_character_id: briefly(
    a.id.optional().describe("Pro: an 8-direction character whose style to match."),
    "pro; 8-direction.",
  ),
});

type Args = z.output<typeof args>;
type Mode = z.output<typeof mode>;

const UNUSED = {
  standard: a.PALETTE_ARGUMENTS,
  v3: ["shading", "proportions", "text_guidance_scale", ...a.PALETTE_ARGUMENTS],
  pro: ["outline", "shading", "detail", "proportions", "text_guidance_scale"],
} as const;

function checkMode(given: Args, mode: Mode): void {
  const needs = (other: Mode, ...names: (keyof Args)[]): void => {
    const name = names.find((name) => given[name] !== undefined);
    refuseIf(name && mode !== other, `${name} works only with mode "${other}". Set that, or leave it out.`);
  };
  needs("pro", "style_character_id", "concept_image_url", "concept_image_base64");
  needs("v3", "reference_image_url", "reference_image_base64", "direction_images");
  refuseIf(mode !== "v3" && (given.size ?? 0) > 128, `size is at most 128 in ${mode} mode. v3 goes to 256.`);
  refuseIf(![undefined, 4, 8].includes(given.n_directions), "n_directions must be 4 or 8.");
  refuseIf(
    given.view === "oblique" && (mode !== "standard" || given.n_directions === 8),
    'The oblique view needs mode "standard" and has 4 directions.',
  );
}

/** An animal's body, or `undefined` for a humanoid. */
function animalOf({ body_type, template }: Args): string | undefined {
  const named = template?.toLowerCase();
  const isHumanoid = named === undefined || named === HUMANOID || named === "humanoid";
  if (isHumanoid && body_type !== "quadruped") return undefined;
  const body = BODIES.find((body) => body === named);
  refuseIf(!body, `A quadruped's template must be one of ${BODIES.join(", ")}.`);
  refuseIf(body_type === "humanoid", `The template ${body} needs body_type "quadruped".`);
  return body;
}

async function addViews(
  images: ImageArguments,
  views: Partial<Record<string, string>>,
  count: number,
): Promise<void> {
  const allowed = directionsOf(count).filter((direction) => direction !== "south");
  for (const [direction, given] of Object.entries(views)) {
    if (given === undefined) continue;
    refuseIf(
      !images.has("reference_image"),
      "direction_images needs a reference image, which is the south view.",
    );
    refuseIf(!allowed.includes(direction), `direction_images takes only ${allowed.join(", ")}.`);
    const name = `direction_images.${direction}`;
    await images.addOrPassOn(name, name, given, spriteFit());
    images.requireSameSize(name, "reference_image");
  }
}

function priceOf(mode: Mode, side: number, hasReference: boolean): Price {
  if (mode === "standard") return PRICES.standardCharacter;
  if (mode === "pro") return PRICES.pro;
  return hasReference ? PRICES.v3FromReference(side) : PRICES.v3Character(side);
}

/** How much larger than the figure each mode draws its canvas, at most. */
const CANVAS_GROWTH = { standard: 1.44, v3: 1, pro: 2 };

export const createCharacter = defineCreation({
  name: "pixellab_character",
  kind: "character",
  args,
  request: z.object({
    description: z.string(),
    mode,
    template: z.string().optional(),
    n_directions: z.number(),
    proportions: proportions.optional(),
    ...style,
  }),
  async design(given, images, planning) {
    const { description, mode = "v3" } = given;
    checkMode(given, mode);
    const notes = a.dropUnused(given, UNUSED[mode], mode);
    const template = animalOf(given);
    if (template) notes.push(...a.dropUnused(given, ["proportions"], "quadruped"));
    await images.addEither(
      "reference_image",
      given.reference_image_base64,
      given.reference_image_url,
      spriteFit(),
    );
    await images.addEither("concept_image", given.concept_image_base64, given.concept_image_url, CONCEPT_FIT);
    const hasReference = images.has("reference_image");
    refuseIf(
      template && mode === "v3" && !hasReference,
      'v3 draws a quadruped only from a reference image. Give one, or use mode "standard" or "pro".',
    );
    const wantsFour = given.n_directions === 4 || given.view === "oblique";
    const count = wantsFour && (mode === "standard" || hasReference) ? 4 : 8;
    if (wantsFour && count === 8) {
      notes.push(`${mode} mode draws all 8 directions, at the same price. Mode "standard" can draw 4.`);
    }
    await addViews(images, given.direction_images ?? {}, count);
    const source = given.style_character_id
      ? await sourceSprite(planning, given.style_character_id, "character")
      : undefined;
    refuseIf(
      source && directionsOfSprite(source).length !== 8,
      "The style character must have 8 directions.",
    );

    // A reference image sets the size, whatever is asked for.
    if (hasReference) notes.push(...a.dropUnused(given, ["size"], "reference"));
    const size = hasReference ? undefined : given.size ?? DEFAULT_SIZE;
    const side = size ?? images.sideOf("reference_image") ?? LARGEST_SIZE;
    const shape = given.proportions &&
      a.jsonArgument("proportions", given.proportions, proportions, '{"type":"preset","name":"chibi"}');
    const expectedSide = Math.min(LARGEST_SIZE, Math.floor(side * CANVAS_GROWTH[mode]));
    return {
      request: { ...given, mode, template, n_directions: count, size, proportions: shape },
      price: priceOf(mode, side, hasReference),
      prompt: description,
      details: { direction_count: count, mode, body: template ?? HUMANOID, expectedSide },
      source,
      notes,
    };
  },
  submission: (request, pictures, styleId) =>
    newCharacter({ ...request, style_character_id: styleId }, pictures),
});
