import { z } from "zod";
import { retagSprite } from "../../core/pixellab/changes.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { changeOutput, characterId, tags } from "./_shared.ts";

export default defineTool({
  name: "update_character_tags",
  title: "Tag a character",
  description: "Call this to replace all the tags of a character, by which list_characters can filter. Free.",
  input: z.object({ character_id: characterId, tags }),
  output: changeOutput,
  hints: { readOnly: false, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ character_id: id, tags }, context, workspace) =>
    retagSprite(context, workspace, { id, kind: "character" }, tags),
});
