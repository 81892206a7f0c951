import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { create1DirectionObject } from "../../core/pixellab/operations/create_object.ts";
import { defineTool } from "../_tool.ts";
import { creating } from "./_shared.ts";

export default defineTool({
  name: "create_1_direction_object",
  title: "Create a 1-direction object",
  description:
    "Call for candidates of a one-view item (64 up to 42 px, 16 to 85, 4 to 170). 10-25 generations. Then " +
    "get_object, select_object_frames.",
  input: create1DirectionObject.args.extend(callOptions.shape),
  ...creating,
  run: (args, context, workspace) => callOperation(context, workspace, create1DirectionObject, args),
});
