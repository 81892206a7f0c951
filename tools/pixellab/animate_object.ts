import { z } from "zod";
import { directionCost } from "../../clients/pixellab/costs.ts";
import {
  animationGroupId,
  direction,
  flag,
  integer,
  keepFirstFrame,
  objectId,
  palette,
  text,
} from "./_fields.ts";
import { paidTool } from "./_paid.ts";

export default paidTool({
  name: "animate_object",
  title: "Animate an object",
  description: "Call this to make an object move, such as a flickering torch. Unlike a character's custom " +
    "animation, which is south only by default, it covers every direction that the object has. What cannot start " +
    "yet is queued. Each direction is billed: from 1 generation in v3, 10-25 in pro. Follow it with get_object.",
  kind: "object",
  action: "animate",
  input: z.object({
    object_id: objectId,
    mode: z.enum(["pro", "v3"]).optional().describe("v3 unless set."),
    animation_description: z.string().max(1000).optional().describe(
      "The motion. Needed for a new animation.",
    ),
    directions: z.array(direction).optional()
      .describe("Leave out for a 1-direction object. Unless set: all 8, or those that the animation lacks."),
    frame_count: integer(4, 16, "v3 takes an even number, 8 unless set. Pro takes 4, 9 or 16, by size."),
    animation_group_id: animationGroupId.describe("An existing animation to add directions to."),
    display_name: text("A name for the animation."),
    replace_existing: flag("Redo directions that the animation already has."),
    confirm_cost: flag("Pro only gives a quote until this is true."),
    custom_start_frame_base64: text("v3: the first frame, as PNG. One direction only."),
    end_frame_base64: text("v3: the last frame, as PNG. One direction only."),
    keep_first_frame: keepFirstFrame,
    ...palette,
  }),
  plan: ({ mode = "v3", directions, frame_count, confirm_cost, replace_existing }, sprite) => ({
    directions: directions ??
      sprite.directions.filter((name) => replace_existing || !sprite.animated.includes(name)),
    price: directionCost({ mode, side: sprite.side, frames: frame_count }),
    inquiry: mode === "pro" && !confirm_cost,
  }),
});
