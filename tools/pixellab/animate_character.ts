import { z } from "zod";
import { directionCost } from "../../clients/pixellab/costs.ts";
import { invalidArgument } from "../../common/errors.ts";
import { animationGroupId, characterId, direction, integer, keepFirstFrame, text } from "./_fields.ts";
import { paidTool } from "./_paid.ts";

export default paidTool({
  name: "animate_character",
  title: "Animate a character",
  description:
    "Call this to give a character an animation, from a template or from your own words. A template " +
    "covers every direction, but a custom animation is made for south only unless you list directions. It can be " +
    "called straight after create_character and many times in a row: what cannot start yet is queued. Each " +
    "direction is billed, from 1 generation. Follow it with get_character.",
  kind: "character",
  action: "animate",
  input: z.object({
    character_id: characterId,
    template_animation_id: text(
      "A ready-made motion, such as walk, running-6-frames, breathing-idle, jumping-1, cross-punch, fireball, " +
        "taking-punch or falling-back-death. get_character lists all that fit the character.",
    ),
    action_description: text(
      "A custom motion, such as 'swinging a sword'. Needed when there is no template.",
    ),
    mode: z.enum(["template", "skeleton-v3", "v3", "pixminimax"]).optional()
      .describe("Unless set: template when one is named, otherwise v3."),
    directions: z.array(direction).optional().describe(
      "Unless set: all for a template, south only for a custom motion.",
    ),
    frame_count: integer(
      3,
      40,
      "Custom motions, 8 unless set. v3 takes an even 4-16, pixminimax a multiple of 4.",
    ),
    animation_name: text("A name for the animation. Give it again when adding directions."),
    animation_group_id: animationGroupId.describe("An existing animation to add these directions to."),
    ai_freedom: integer(0, 900, "How far a template's poses may be departed from."),
    keep_first_frame: keepFirstFrame,
    custom_start_frame_base64: text("The first frame, as PNG. One direction only."),
    custom_start_frame_url: text("The first frame by URL."),
    end_frame_base64: text("The last frame, as PNG. One direction only."),
    end_frame_url: text("The last frame by URL."),
    subject_description: z.string().max(300).optional().describe("pixminimax: what the sprite shows."),
    initial_pose: z.string().max(300).optional().describe("pixminimax: how it stands at first."),
    poses: z.array(z.record(z.string(), z.unknown())).optional()
      .describe("Custom skeleton-v3: a pose for each frame. Leave it out to be told the format, free."),
    scale: z.array(z.number()).optional().describe("Custom skeleton-v3: the scale of the poses."),
  }),
  plan(
    { template_animation_id: template, action_description, directions, frame_count, poses, ...args },
    sprite,
  ) {
    const mode = args.mode ?? (template ? "template" : "v3");
    if (!template && !action_description && !poses && mode !== "skeleton-v3") {
      throw invalidArgument(
        "Give template_animation_id for a ready-made motion, or action_description for your own.",
      );
    }
    const templated = Boolean(template) && (mode === "template" || mode === "skeleton-v3");
    return {
      directions: directions ?? (templated ? sprite.directions : ["south"]),
      price: directionCost({ mode, side: sprite.side, frames: frame_count }),
      inquiry: mode === "skeleton-v3" && !template && !poses,
    };
  },
});
