import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { deleteAnimation } from "../../core/pixellab/changes.ts";
import { direction, id, text } from "../../core/pixellab/operations/arguments.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { changeOutput, characterId } from "./_shared.ts";

export default defineTool({
  name: "delete_animation",
  title: "Delete an animation",
  description: "Call to delete an animation, or one direction of it, for good.",
  input: z.object({
    character_id: briefly(characterId.describe("Or an object's."), "Or an object's."),
    animation_type: briefly(text(1000, "The animation's name or type."), "Its name or type."),
    animation_group_id: briefly(
      id.optional().describe("The animation's group_id, which is never ambiguous."),
      "Or its group_id.",
    ),
    direction: briefly(direction.optional().describe("Every direction unless set."), "Default: all."),
  }),
  output: changeOutput,
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ character_id, ...choice }, context, workspace) =>
    deleteAnimation(context, workspace, character_id, choice),
});
