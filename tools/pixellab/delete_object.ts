import { z } from "zod";
import { changeTool, forget } from "./_changes.ts";
import { objectId } from "./_fields.ts";

export default changeTool({
  name: "delete_object",
  title: "Delete an object",
  description:
    "Call this only when asked to delete an object and its animations for good. Its other variants stay.",
  kind: "object",
  destructive: true,
  input: z.object({ object_id: objectId }),
  record: forget,
});
