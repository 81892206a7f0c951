import { z } from "zod";
import { getSprite } from "../../core/pixellab/reading.ts";
import { defineTool } from "../_tool.ts";
import { getter, getting, objectId } from "./_shared.ts";

export default defineTool({
  name: "get_map_object",
  title: "Get a map object",
  description: "Call after create_map_object only, for its progress and picture.",
  input: z.object({ object_id: objectId, ...getting }),
  ...getter,
  run: ({ object_id: id, ...options }, context, workspace) =>
    getSprite(context, workspace, { id, kind: "object" }, options),
});
