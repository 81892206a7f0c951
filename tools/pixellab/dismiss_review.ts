import { z } from "zod";
import { changeTool, forget } from "./_changes.ts";
import { objectId } from "./_fields.ts";

export default changeTool({
  name: "dismiss_review",
  title: "Discard an object's candidates",
  description:
    "Call this when none of the remaining candidates of an object in review is wanted. They are deleted for " +
    "good, while those already kept with select_object_frames stay.",
  kind: "object",
  destructive: true,
  input: z.object({ object_id: objectId }),
  record: forget,
});
