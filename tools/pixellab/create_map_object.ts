import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { createMapObject } from "../../core/pixellab/operations/create_map_object.ts";
import { defineTool } from "../_tool.ts";
import { creating } from "./_shared.ts";

export default defineTool({
  name: "create_map_object",
  title: "Create a map object",
  description: "Call for one transparent piece of pixel scenery, such as a tree. About 1 generation. Then " +
    "get_map_object.",
  input: createMapObject.args.extend(callOptions.shape),
  ...creating,
  run: (args, context, workspace) => callOperation(context, workspace, createMapObject, args),
});
