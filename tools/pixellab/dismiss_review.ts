import { z } from "zod";
import { dismissReview } from "../../core/pixellab/changes.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { changeOutput, objectId } from "./_shared.ts";

export default defineTool({
  name: "dismiss_review",
  title: "Discard an object's candidates",
  description: "Call to delete an object's unpicked candidates for good.",
  input: z.object({ object_id: objectId }),
  output: changeOutput,
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ object_id }, context, workspace) => dismissReview(context, workspace, object_id),
});
