import { z } from "zod";
import { getSprite } from "../../core/pixellab/reading.ts";
import { defineTool } from "../_tool.ts";
import { getter, getting, objectId } from "./_shared.ts";

export default defineTool({
  name: "get_object",
  title: "Get an object",
  description: "Call this to see an object: its progress, pictures and animations, or in status review the " +
    "candidates to pick from with select_object_frames. Go by done, which includes animations that are running " +
    "or queued. Set wait_seconds to wait for that. Free.",
  input: z.object({ object_id: objectId, ...getting }),
  ...getter,
  run: ({ object_id: id, ...options }, context, workspace) =>
    getSprite(context, workspace, { id, kind: "object" }, options),
});
