import { z } from "zod";
import { changeTool, retag } from "./_changes.ts";
import { objectId, tags } from "./_fields.ts";

export default changeTool({
  name: "update_object_tags",
  title: "Tag an object",
  description: "Call this to replace all the tags of an object, by which list_objects can filter. Free.",
  kind: "object",
  destructive: false,
  input: z.object({ object_id: objectId, tags }),
  record: retag,
});
