import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { createObjectState } from "../../core/pixellab/operations/create_state.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "create_object_state",
  title: "Create a variant of an object",
  description:
    "Call this for another look of an existing object, such as a chest that is open or a lamp that is " +
    "lit. The variant is a new object with its own id: follow it with get_object. Costs 10-25 generations.",
  input: createObjectState.args.extend(callOptions.shape),
  ...paid,
  run: (args, context, workspace) => callOperation(context, workspace, createObjectState, args),
});
