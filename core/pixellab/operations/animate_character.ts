import { z } from "zod";
import { briefly, unlisted } from "../../../common/listing.ts";
import { PRICES } from "../../../clients/pixellab/prices.ts";
import { characterAnimation } from "../../../clients/pixellab/requests.ts";
import { templatesOf } from "../../../clients/pixellab/templates.ts";
import { customMotionType, DEFAULT_FRAMES, HUMANOID } from "../../../clients/pixellab/vocabulary.ts";
import { Failure, invalidArgument } from "../../../common/errors.ts";
import type { App } from "../../app.ts";
import type { ToolContext } from "../../context.ts";
import type { Price } from "../../jobs/item.ts";
import type { Asset } from "../../library/asset.ts";
import { animationsOf } from "../../library/parts.ts";
import { detailsOf, directionsOfSprite, isSprite, ownSprite, upstreamOf } from "../sprite.ts";
import { pixelLab, pixelLabPool } from "../upstream.ts";
import { defineAnimation } from "./animation.ts";
import { canvasSide, checkDirections, checkKeyFrames, checkV3Frames, targetOf } from "./animation_plan.ts";
import * as a from "./arguments.ts";
import { refuseIf } from "./arguments.ts";
import { type ImageArguments, spriteFit } from "./images.ts";
import { sourceSprite } from "./sources.ts";

const mode = z.enum(["template", "skeleton-v3", "v3", "pixminimax"]);

const motion = z.object({
  template_animation_id: a.text(
    100,
    "A ready-made motion. Humanoids: breathing-idle, walk, running-6-frames, jumping-1, cross-punch, high-kick, " +
      "fireball, throw-object, taking-punch, falling-back-death, crouching, picking-up, drinking and more. " +
      'Animals: walk-6-frames, running-6-frames and more. get_character with detail "full" lists all.',
  ),
  action_description: briefly(
    a.text(1000, "A custom motion, such as 'swinging a sword'. Needed without a template."),
    "Or a custom motion.",
  ),
  frame_count: briefly(
    a.integer(3, 40, "Custom motions, 8 unless set. v3: even, 4-16. pixminimax: a multiple of 4."),
    "Default 8. v3: even, 4-16. pixminimax: by 4s.",
  ),
  animation_name: briefly(a.text(100, "A name for the animation.")),
  ai_freedom: briefly(
    a.integer(0, 900, "How far a template's poses may be departed from."),
    "From the template.",
  ),
  keep_first_frame: briefly(
    a.flag("v3, pixminimax: keep the starting pose as a further frame. On unless set."),
    "Default true: one more frame.",
  ),
  subject_description: briefly(a.text(300, "pixminimax: what the sprite shows."), "pixminimax only."),
  initial_pose: briefly(a.text(300, "pixminimax: how it stands at first."), "pixminimax only."),
  poses: briefly(
    z.array(z.record(z.string(), z.unknown())).max(15).optional()
      .describe("Custom skeleton-v3: a pose for each frame. Leave it out to be told the format, free."),
    "skeleton-v3. Omit to get the format, free.",
  ),
  scale: briefly(
    z.array(z.number()).max(64).optional().describe("Custom skeleton-v3: the scale of the poses."),
    "Of poses.",
  ),
});

const args = z.object({
  character_id: a.characterId,
  mode: briefly(
    mode.optional().describe("Unless set: template when one is named, otherwise v3."),
    "Default: template if named, else v3.",
  ),
  directions: briefly(
    a.directions("Unless set: all for a template, south only for a custom motion."),
    "Default: all for a template, else south only.",
  ),
  animation_group_id: briefly(
    a.id.optional().describe("An existing animation to add these directions to."),
    "Add directions to this one.",
  ),
  ...motion.shape,
  custom_start_frame_base64: unlisted(a.image("The same as custom_start_frame_url.")),
  custom_start_frame_url: briefly(
    a.image("v3, pixminimax: the first frame. One direction only."),
    "Image. v3, pixminimax; one direction.",
  ),
  end_frame_base64: unlisted(a.image("The same as end_frame_url.")),
  end_frame_url: briefly(
    a.image("v3, pixminimax: the last frame. One direction only."),
    "Image. v3, pixminimax; one direction.",
  ),
  repeat: z.boolean().optional(),
});

type Args = z.output<typeof args>;
type Mode = z.output<typeof mode>;

const UNUSED = {
  template: ["frame_count", "keep_first_frame", "subject_description", "initial_pose", "poses", "scale"],
  "skeleton-v3": ["ai_freedom", "keep_first_frame", "subject_description", "initial_pose"],
  v3: ["ai_freedom", "subject_description", "initial_pose", "poses", "scale"],
  pixminimax: ["ai_freedom", "poses", "scale"],
} as const;

/** PixelLab adds templates, and only its MCP getter lists them. Ours serve when it cannot be asked. */
async function listedTemplates(app: App, sprite: Asset): Promise<string[]> {
  const upstream = isSprite(sprite) && upstreamOf(sprite);
  if (!upstream) return [];
  try {
    const read = ({ secret }: { secret: string }) => pixelLab(app).characterNotes(secret, upstream.id);
    return (await pixelLabPool(app).call(upstream.keyId, read)).templates;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return [];
  }
}

async function checkTemplate(app: App, sprite: Asset, template: string): Promise<void> {
  const known = templatesOf(detailsOf(sprite).body ?? HUMANOID);
  if (known.includes(template) || (await listedTemplates(app, sprite)).includes(template)) return;
  throw invalidArgument(
    `This character has no template ${
      JSON.stringify(template)
    }. Give action_description for a custom motion` +
      (known.length > 0 ? `, or one of: ${known.join(", ")}.` : "."),
  );
}

function checkMode(given: Args, mode: Mode, sprite: Asset, images: ImageArguments): void {
  const { template_animation_id: template, frame_count: frames = DEFAULT_FRAMES } = given;
  refuseIf(mode === "template" && !template, 'Mode "template" needs template_animation_id.');
  if (mode === "template" || mode === "skeleton-v3") {
    refuseIf(
      images.has("custom_start_frame") || images.has("end_frame"),
      'A start or end frame works only with mode "v3" or "pixminimax".',
    );
  } else {
    refuseIf(template, `Mode "${mode}" takes action_description, not a template. Leave mode out to use one.`);
    refuseIf(
      !given.action_description,
      "Give template_animation_id for a ready-made motion, or action_description for your own.",
    );
  }
  if (mode === "v3") checkV3Frames(sprite, images, frames);
  refuseIf(mode === "pixminimax" && frames % 4, "In pixminimax, frame_count must be a multiple of 4.");
  if (mode !== "skeleton-v3") return;
  refuseIf(!template && !given.poses, 'Mode "skeleton-v3" needs template_animation_id or poses.');
  refuseIf(!template && frames > 15, "In skeleton-v3, frame_count must be from 3 to 15.");
  refuseIf(
    detailsOf(sprite).mode === "standard",
    'A standard character has no skeleton for "skeleton-v3". Use another mode, or a character made in v3.',
  );
}

function priceOf(mode: Mode, side: number, frames: number): Price {
  if (mode === "template") return PRICES.template(side);
  if (mode === "skeleton-v3") return PRICES.skeleton;
  return mode === "v3" ? PRICES.v3Animation(side, frames) : PRICES.pixminimax(side, frames);
}

export const animateCharacter = defineAnimation({
  name: "pixellab_character_animation",
  kind: "character",
  args,
  request: motion.extend({ mode }),
  async design(given, images, planning) {
    const sprite = await sourceSprite(planning, given.character_id, "character");
    const template = given.template_animation_id?.toLowerCase();
    const mode = given.mode ?? (template ? "template" : "v3");
    const notes = a.dropUnused(given, UNUSED[mode], mode);
    if (template) notes.push(...a.dropUnused(given, ["frame_count", "poses", "scale"], "template"));
    const { custom_start_frame_base64: start, custom_start_frame_url: startUrl } = given;
    await images.addEither("custom_start_frame", start, startUrl, spriteFit());
    await images.addEither("end_frame", given.end_frame_base64, given.end_frame_url, spriteFit());
    checkMode(given, mode, sprite, images);
    if (template) await checkTemplate(planning.context.app, sprite, template);
    const directions = checkDirections(
      sprite,
      given.directions ?? (template ? directionsOfSprite(sprite) : ["south"]),
    );
    checkKeyFrames(images, directions);

    const target = targetOf(sprite, given.animation_group_id);
    const action = given.action_description ?? "poses";
    const type = template ?? customMotionType(action);
    const name = given.animation_name ?? (target?.name || undefined) ?? template ?? action;
    // PixelLab does not carry a group's name over to the directions that join it.
    const animation_name = name === template ? undefined : [...name].slice(0, 100).join("");
    const isPlainTemplate = mode === "template" && !given.ai_freedom && !given.action_description &&
      !given.repeat;
    return {
      sprite,
      request: { ...given, mode, template_animation_id: template, animation_name },
      name: animation_name ?? name,
      type,
      directions,
      price: priceOf(mode, canvasSide(sprite, images), given.frame_count ?? DEFAULT_FRAMES),
      target,
      twin: animationsOf(sprite).findLast((one) => isPlainTemplate && one.type === type && one.name === name),
      notes,
    };
  },
  submission: characterAnimation,
});

/** For a custom skeleton animation with no poses yet: PixelLab's free account of how to write them. */
export async function poseInstructions(
  context: ToolContext,
  workspace: string,
  given: Args,
): Promise<string | undefined> {
  if (given.mode !== "skeleton-v3" || given.template_animation_id || given.poses) return undefined;
  const upstream = upstreamOf(await ownSprite(context, workspace, given.character_id, "character"));
  if (!upstream) {
    throw new Failure("resource_not_ready", "Wait for the character with get_character, then ask again.");
  }
  return await pixelLabPool(context.app).call(
    upstream.keyId,
    ({ secret }) => pixelLab(context.app).poseInstructions(secret, upstream.id, given.action_description),
  );
}
