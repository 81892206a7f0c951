import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { animateObject } from "../../core/pixellab/operations/animate_object.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "animate_object",
  title: "Animate an object",
  description: "Call to animate an object. Generations a direction: v3 from 1, pro 10-25. Then get_object.",
  input: animateObject.args.extend(callOptions.shape),
  ...paid,
  run(args, context, workspace) {
    const isUnconfirmed = args.mode === "pro" && !args.confirm_cost;
    const quote = isUnconfirmed ? "Call again with confirm_cost true to go ahead." : undefined;
    return callOperation(context, workspace, animateObject, args, quote);
  },
});
