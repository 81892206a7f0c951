import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { animateCharacter, poseInstructions } from "../../core/pixellab/operations/animate_character.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "animate_character",
  title: "Animate a character",
  description:
    "Call to animate a character by template or description. From 1 generation a direction. Then " +
    "get_character.",
  input: animateCharacter.args.extend(callOptions.shape),
  ...paid,
  async run(args, context, workspace) {
    const text = await poseInstructions(context, workspace, args);
    if (text === undefined) return await callOperation(context, workspace, animateCharacter, args);
    return {
      kind: "character" as const,
      status: "quote",
      text,
      next: "Nothing was started. Call again with poses.",
    };
  },
});
