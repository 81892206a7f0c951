import { z } from "zod";
import { getSprite } from "../../core/pixellab/reading.ts";
import { defineTool } from "../_tool.ts";
import { getter, getting, objectId } from "./_shared.ts";

export default defineTool({
  name: "get_map_object",
  title: "Get a map object",
  description:
    "Call this after create_map_object for its progress and then its picture. Set wait_seconds to wait " +
    "for it. Free.",
  input: z.object({ object_id: objectId, ...getting }),
  ...getter,
  run: ({ object_id: id, ...options }, context, workspace) =>
    getSprite(context, workspace, { id, kind: "object" }, options),
});
