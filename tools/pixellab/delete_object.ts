import { z } from "zod";
import { deleteSprite } from "../../core/pixellab/changes.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { changeOutput, objectId } from "./_shared.ts";

export default defineTool({
  name: "delete_object",
  title: "Delete an object",
  description: "Call only when asked to delete an object for good. Its variants stay.",
  input: z.object({ object_id: objectId }),
  output: changeOutput,
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ object_id: id }, context, workspace) => deleteSprite(context, workspace, { id, kind: "object" }),
});
