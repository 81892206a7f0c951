import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { create8DirectionObject } from "../../core/pixellab/operations/create_object.ts";
import { defineTool } from "../_tool.ts";
import { creating } from "./_shared.ts";

export default defineTool({
  name: "create_8_direction_object",
  title: "Create an 8-direction object",
  description: "Call for a prop that turns, such as a cart. 10-25 generations. Then get_object.",
  input: create8DirectionObject.args.extend(callOptions.shape),
  ...creating,
  run: (args, context, workspace) => callOperation(context, workspace, create8DirectionObject, args),
});
