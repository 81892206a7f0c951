import { callOptions, keepCandidates, selectionOutput } from "../../core/pixellab/calls.ts";
import { selectionArguments } from "../../core/pixellab/operations/select_frames.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "select_object_frames",
  title: "Choose an object's candidates",
  description:
    "Call to keep candidates in review as objects. The rest stay in review, under the same numbers.",
  input: selectionArguments.extend(callOptions.shape),
  output: selectionOutput,
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  cardsMayCall: true,
  run: (args, context, workspace) => keepCandidates(context, workspace, args),
});
