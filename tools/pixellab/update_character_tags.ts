import { z } from "zod";
import { changeTool, retag } from "./_changes.ts";
import { characterId, tags } from "./_fields.ts";

export default changeTool({
  name: "update_character_tags",
  title: "Tag a character",
  description: "Call this to replace all the tags of a character, by which list_characters can filter. Free.",
  kind: "character",
  destructive: false,
  input: z.object({ character_id: characterId, tags }),
  record: retag,
});
