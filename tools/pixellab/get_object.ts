import { z } from "zod";
import { getSprite } from "../../core/pixellab/reading.ts";
import { defineTool } from "../_tool.ts";
import { getter, getting, objectId } from "./_shared.ts";

export default defineTool({
  name: "get_object",
  title: "Get an object",
  description:
    "Call for a 1- or 8-direction object's progress, animations or candidates. Go by done, not status.",
  input: z.object({ object_id: objectId, ...getting }),
  ...getter,
  run: ({ object_id: id, ...options }, context, workspace) =>
    getSprite(context, workspace, { id, kind: "object" }, options),
});
