import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { createObjectState } from "../../core/pixellab/operations/create_state.ts";
import { defineTool } from "../_tool.ts";
import { creating } from "./_shared.ts";

export default defineTool({
  name: "create_object_state",
  title: "Create an object variant",
  description: "Call for an object's variant (open, lit), with a new id. 10-25 generations.",
  input: createObjectState.args.extend(callOptions.shape),
  ...creating,
  run: (args, context, workspace) => callOperation(context, workspace, createObjectState, args),
});
