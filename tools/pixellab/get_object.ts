import { z } from "zod";
import { includePreview, objectId } from "./_fields.ts";
import { getterTool } from "./_getter.ts";

export default getterTool({
  name: "get_object",
  title: "Get an object",
  description: "Call this to see an object: its progress, pictures and animations, or in status review the " +
    "candidates to pick from with select_object_frames. Go by done, which includes animations that are running " +
    "or queued. Set wait_seconds to wait for that. Free.",
  kind: "object",
  input: z.object({ object_id: objectId, include_preview: includePreview }),
});
