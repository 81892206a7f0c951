import { z } from "zod";
import { objectId } from "./_fields.ts";
import { getterTool } from "./_getter.ts";

export default getterTool({
  name: "get_map_object",
  title: "Get a map object",
  description:
    "Call this after create_map_object for its progress and then its picture. Set wait_seconds to wait " +
    "for it. For its animations use get_object. Free.",
  kind: "object",
  input: z.object({ object_id: objectId }),
});
