import { z } from "zod";
import { retagSprite } from "../../core/pixellab/changes.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { tags } from "../library/_arguments.ts";
import { changeOutput, objectId } from "./_shared.ts";

export default defineTool({
  name: "update_object_tags",
  title: "Tag an object",
  description: "Call to replace all of an object's tags.",
  input: z.object({ object_id: objectId, tags }),
  output: changeOutput,
  hints: { readOnly: false, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ object_id: id, tags }, context, workspace) =>
    retagSprite(context, workspace, { id, kind: "object" }, tags),
});
