import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { create1DirectionObject } from "../../core/pixellab/operations/create_object.ts";
import { defineTool } from "../_tool.ts";
import { IMAGES, paid } from "./_shared.ts";

export default defineTool({
  name: "create_1_direction_object",
  title: "Create an object seen from one side",
  description:
    "Call this for items and props that need a single view. One call draws many candidates (64 up to " +
    "42 px, 16 up to 85, 4 up to 170): see them with get_object after 2-3 minutes, and keep some with " +
    "select_object_frames. Costs 10-25 generations." + IMAGES,
  input: create1DirectionObject.args.extend(callOptions.shape),
  ...paid,
  run: (args, context, workspace) => callOperation(context, workspace, create1DirectionObject, args),
});
