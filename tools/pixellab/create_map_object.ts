import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { createMapObject } from "../../core/pixellab/operations/create_map_object.ts";
import { defineTool } from "../_tool.ts";
import { IMAGES, paid } from "./_shared.ts";

export default defineTool({
  name: "create_map_object",
  title: "Create a map object",
  description:
    "Call this for one cheap piece of scenery on a transparent background, such as a tree or a barrel, " +
    "optionally painted to match a piece of your map. It takes 30-90 seconds: follow it with get_map_object. " +
    "Costs about 1 generation." + IMAGES,
  input: createMapObject.args.extend(callOptions.shape),
  ...paid,
  run: (args, context, workspace) => callOperation(context, workspace, createMapObject, args),
});
