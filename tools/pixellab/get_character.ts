import { z } from "zod";
import { getSprite } from "../../core/pixellab/reading.ts";
import { defineTool } from "../_tool.ts";
import { characterId, getter, getting } from "./_shared.ts";

export default defineTool({
  name: "get_character",
  title: "Get a character",
  description: "Call for a character's progress, picture and animations. Go by done, not status.",
  input: z.object({ character_id: characterId, ...getting }),
  ...getter,
  run: ({ character_id: id, ...options }, context, workspace) =>
    getSprite(context, workspace, { id, kind: "character" }, options),
});
