import { z } from "zod";
import { deleteSprite } from "../../core/pixellab/changes.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { changeOutput, characterId } from "./_shared.ts";

export default defineTool({
  name: "delete_character",
  title: "Delete a character",
  description: "Call only when asked to delete a character, here and at PixelLab. Its variants stay.",
  input: z.object({ character_id: characterId }),
  output: changeOutput,
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ character_id: id }, context, workspace) =>
    deleteSprite(context, workspace, { id, kind: "character" }),
});
