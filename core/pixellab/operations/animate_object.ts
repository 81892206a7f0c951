import { z } from "zod";
import { PRICES } from "../../../clients/pixellab/prices.ts";
import { objectAnimation } from "../../../clients/pixellab/requests.ts";
import { directionsOfSprite } from "../sprite.ts";
import { defineAnimation } from "./animation.ts";
import { canvasSide, checkDirections, checkKeyFrames, checkV3Frames, targetOf } from "./animation_plan.ts";
import * as a from "./arguments.ts";
import { refuseIf } from "./arguments.ts";
import { spriteFit } from "./images.ts";
import { sourceSprite } from "./sources.ts";

const DEFAULT_FRAMES = 8;
/** The frame counts that pro draws, by the longest side that they hold for. */
const PRO_FRAMES: [number, number[]][] = [[64, [16]], [128, [4, 9, 16]], [170, [9]]];

const mode = z.enum(["pro", "v3"]);

const motion = z.object({
  animation_description: a.text(1000, "The motion. Needed for a new animation."),
  frame_count: a.integer(4, 16, "v3 takes an even number, 8 unless set. Pro takes 4, 9 or 16, by size."),
  display_name: a.text(100, "A name for the animation."),
  replace_existing: a.flag("Redo directions that the animation already has."),
  keep_first_frame: a.flag("v3: keep the starting pose as a further frame. On unless set."),
  ...a.palette,
});

function checkProFrames(side: number, frames: number | undefined): void {
  const choices = PRO_FRAMES.find(([upTo]) => side <= upTo)?.[1];
  refuseIf(!choices, 'Pro animates objects up to 170 px. Use mode "v3".');
  refuseIf(
    frames && !choices?.includes(frames),
    `At ${side} px, pro's frame_count is ${choices?.join(" or ")}.`,
  );
}

export const animateObject = defineAnimation({
  name: "pixellab_object_animation",
  kind: "object",
  args: z.object({
    object_id: a.objectId,
    mode: mode.optional().describe("v3 unless set."),
    directions: a.directions(
      "Not for a 1-direction object. Unless set: all 8, or those that the animation lacks.",
    ),
    animation_group_id: a.id.optional().describe("An existing animation to add directions to."),
    ...motion.shape,
    confirm_cost: a.flag("Pro only gives a quote until this is true."),
    custom_start_frame_base64: a.image("v3: the first frame. One direction only."),
    end_frame_base64: a.image("v3: the last frame. One direction only."),
  }),
  request: motion.extend({ mode }),
  async design(given, images, planning) {
    const sprite = await sourceSprite(planning, given.object_id, "object");
    const { mode = "v3", animation_description: words, frame_count: frames } = given;
    const notes = a.dropUnused(given, mode === "v3" ? a.PALETTE_ARGUMENTS : ["keep_first_frame"], mode);
    const { custom_start_frame_base64: start, end_frame_base64: end } = given;
    refuseIf(mode === "pro" && (start || end), 'A start or end frame works only with mode "v3".');
    await images.add("custom_start_frame", "custom_start_frame_base64", start, spriteFit());
    await images.add("end_frame", "end_frame_base64", end, spriteFit());
    const target = targetOf(sprite, given.animation_group_id);
    refuseIf(!words && !target, "Give animation_description, or the animation_group_id of one to add to.");
    const all = directionsOfSprite(sprite);
    refuseIf(given.directions && all.length === 1, "This object has one direction, so leave directions out.");
    const directions = checkDirections(sprite, given.directions ?? all);
    checkKeyFrames(images, directions);

    const side = canvasSide(sprite, images);
    if (mode === "v3") checkV3Frames(sprite, images, frames ?? DEFAULT_FRAMES);
    else if (sprite.width) checkProFrames(side, frames);
    return {
      sprite,
      request: { ...given, mode },
      name: given.display_name ?? (target?.name || undefined) ?? words ?? "animation",
      directions,
      price: mode === "pro" ? PRICES.pro : PRICES.v3Animation(side, frames ?? DEFAULT_FRAMES),
      target,
      replace: given.replace_existing,
      notes,
    };
  },
  submission: objectAnimation,
});
