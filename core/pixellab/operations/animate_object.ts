import { z } from "zod";
import { DEFAULT_FRAMES } from "../../../clients/pixellab/vocabulary.ts";
import { briefly } from "../../../common/listing.ts";
import { PRICES } from "../../../clients/pixellab/prices.ts";
import { objectAnimation } from "../../../clients/pixellab/requests.ts";
import { directionsOfSprite } from "../sprite.ts";
import { defineAnimation } from "./animation.ts";
import { canvasSide, checkDirections, checkKeyFrames, checkV3Frames, targetOf } from "./animation_plan.ts";
import * as a from "./arguments.ts";
import { refuseIf } from "./arguments.ts";
import { spriteFit } from "./images.ts";
import { sourceSprite } from "./sources.ts";

/** The frame counts that pro draws, by the longest side that they hold for. */
const PRO_FRAMES: [number, number[]][] = [[64, [16]], [128, [4, 9, 16]], [170, [9]]];

const mode = z.enum(["pro", "v3"]);

const motion = z.object({
  animation_description: briefly(a.text(1000, "The motion. Needed for a new animation."), "Needed if new."),
  frame_count: briefly(
    a.integer(4, 16, "v3 takes an even number, 8 unless set. Pro takes 4, 9 or 16, by size."),
    "v3: even, default 8. pro: 4, 9 or 16.",
  ),
  display_name: briefly(a.text(100, "A name for the animation.")),
  replace_existing: briefly(a.flag("Redo directions that the animation already has."), "Redo directions."),
  keep_first_frame: briefly(
    a.flag("v3: keep the starting pose as a further frame. On unless set."),
    "v3. Default true: one more frame.",
  ),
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
    mode: briefly(mode.optional().describe("v3 unless set."), "Default v3."),
    directions: briefly(
      a.directions(
        "Not for a 1-direction object. Unless set: all 8, or those that the animation lacks.",
      ),
      "8-direction objects. Default: all missing.",
    ),
    animation_group_id: briefly(
      a.id.optional().describe("An existing animation to add directions to."),
      "Add directions to this one.",
    ),
    ...motion.shape,
    confirm_cost: briefly(
      a.flag("Pro only gives a quote until this is true."),
      "pro only quotes until true.",
    ),
    custom_start_frame_base64: briefly(
      a.image("v3: the first frame. One direction only."),
      "Image. v3, one direction.",
    ),
    end_frame_base64: briefly(
      a.image("v3: the last frame. One direction only."),
      "Image. v3, one direction.",
    ),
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
