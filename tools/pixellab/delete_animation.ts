import { z } from "zod";
import { refreshRecord } from "../../core/pixellab/assets.ts";
import { changeTool } from "./_changes.ts";
import { animationGroupId, characterId, direction, text } from "./_fields.ts";

export default changeTool({
  name: "delete_animation",
  title: "Delete an animation",
  description:
    "Call this to delete an animation of a character or an object for good, or one direction of it " +
    "before making that again. Name it by animation_group_id or animation_type.",
  destructive: true,
  input: z.object({
    character_id: characterId.describe("The id of the character, or of the object."),
    animation_type: text("The animation's type or name, as the getter shows it."),
    animation_group_id: animationGroupId.describe("The animation's group_id, which is never ambiguous."),
    direction: direction.optional().describe("Every direction unless set."),
  }),
  record: refreshRecord,
});
