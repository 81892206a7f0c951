import { z } from "zod";
import { characterId, includePreview } from "./_fields.ts";
import { getterTool } from "./_getter.ts";

export default getterTool({
  name: "get_character",
  title: "Get a character",
  description:
    "Call this to see a character: its progress, a picture for each direction, and the frames of its " +
    "animations. Status completed covers the base sprite only, so go by done, which includes animations that are " +
    "running or queued. Set wait_seconds to wait for that. Free.",
  kind: "character",
  input: z.object({ character_id: characterId, include_preview: includePreview }),
});
