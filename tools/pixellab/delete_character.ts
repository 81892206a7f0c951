import { z } from "zod";
import { changeTool, forget } from "./_changes.ts";
import { characterId } from "./_fields.ts";

export default changeTool({
  name: "delete_character",
  title: "Delete a character",
  description:
    "Call this only when asked to delete a character and its animations for good. Its other variants stay.",
  kind: "character",
  destructive: true,
  input: z.object({ character_id: characterId }),
  record: forget,
});
