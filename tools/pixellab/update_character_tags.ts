import { z } from "zod";
import { retagSprite } from "../../core/pixellab/changes.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { tags } from "../library/_arguments.ts";
import { changeOutput, characterId } from "./_shared.ts";

export default defineTool({
  name: "update_character_tags",
  title: "Tag a character",
  description: "Call to replace all of a character's tags.",
  input: z.object({ character_id: characterId, tags }),
  output: changeOutput,
  hints: { readOnly: false, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ character_id: id, tags }, context, workspace) =>
    retagSprite(context, workspace, { id, kind: "character" }, tags),
});
