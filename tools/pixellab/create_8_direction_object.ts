import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { create8DirectionObject } from "../../core/pixellab/operations/create_object.ts";
import { defineTool } from "../_tool.ts";
import { IMAGES, paid } from "./_shared.ts";

export default defineTool({
  name: "create_8_direction_object",
  title: "Create an object seen from 8 sides",
  description: "Call this for a prop that turns, such as a cart or a cannon; for people and animals use " +
    "create_character. It takes 2-4 minutes: follow it with get_object. Costs 10-25 generations." + IMAGES,
  input: create8DirectionObject.args.extend(callOptions.shape),
  ...paid,
  run: (args, context, workspace) => callOperation(context, workspace, create8DirectionObject, args),
});
