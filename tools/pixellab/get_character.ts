import { z } from "zod";
import { getSprite } from "../../core/pixellab/reading.ts";
import { defineTool } from "../_tool.ts";
import { characterId, getter, getting } from "./_shared.ts";

export default defineTool({
  name: "get_character",
  title: "Get a character",
  description: "Call this to see a character: its progress, a picture and its " +
    "animations. Status completed covers the base sprite only, so go by done, which includes animations that are " +
    "running or queued. Set wait_seconds to wait for that. Free.",
  input: z.object({ character_id: characterId, ...getting }),
  ...getter,
  run: ({ character_id: id, ...options }, context, workspace) =>
    getSprite(context, workspace, { id, kind: "character" }, options),
});
