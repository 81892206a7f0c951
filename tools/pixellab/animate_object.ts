import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { animateObject } from "../../core/pixellab/operations/animate_object.ts";
import { defineTool } from "../_tool.ts";
import { IMAGES, paid } from "./_shared.ts";

export default defineTool({
  name: "animate_object",
  title: "Animate an object",
  description: "Call this to make an object move, such as a flickering torch. Unlike a character's custom " +
    "animation, which is south only by default, it covers every direction that the object has. What cannot start " +
    "yet is queued. Each direction is billed: from 1 generation in v3, 10-25 in pro. Follow it with get_object." +
    IMAGES,
  input: animateObject.args.extend(callOptions.shape),
  ...paid,
  run(args, context, workspace) {
    const isUnconfirmed = args.mode === "pro" && !args.confirm_cost;
    const quote = isUnconfirmed ? "Call again with confirm_cost true to go ahead." : undefined;
    return callOperation(context, workspace, animateObject, args, quote);
  },
});
