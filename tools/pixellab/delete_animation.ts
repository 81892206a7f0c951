import { z } from "zod";
import { deleteAnimation } from "../../core/pixellab/changes.ts";
import { direction, id, text } from "../../core/pixellab/operations/arguments.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { changeOutput, characterId } from "./_shared.ts";

export default defineTool({
  name: "delete_animation",
  title: "Delete an animation",
  description:
    "Call this to delete an animation of a character or an object for good, or one direction of it " +
    "before making that again. Name it by animation_group_id or animation_type.",
  input: z.object({
    character_id: characterId.describe("The id of the character, or of the object."),
    animation_type: text(1000, "The animation's name or type."),
    animation_group_id: id.optional().describe("The animation's group_id, which is never ambiguous."),
    direction: direction.optional().describe("Every direction unless set."),
  }),
  output: changeOutput,
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ character_id, ...choice }, context, workspace) =>
    deleteAnimation(context, workspace, character_id, choice),
});
