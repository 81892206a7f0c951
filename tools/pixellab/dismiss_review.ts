import { z } from "zod";
import { dismissReview } from "../../core/pixellab/changes.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { changeOutput, objectId } from "./_shared.ts";

export default defineTool({
  name: "dismiss_review",
  title: "Discard an object's candidates",
  description:
    "Call this when none of the remaining candidates of an object in review is wanted. They are deleted for " +
    "good, while those already kept with select_object_frames stay.",
  input: z.object({ object_id: objectId }),
  output: changeOutput,
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: ({ object_id }, context, workspace) => dismissReview(context, workspace, object_id),
});
