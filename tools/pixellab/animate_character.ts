import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { animateCharacter, poseInstructions } from "../../core/pixellab/operations/animate_character.ts";
import { defineTool } from "../_tool.ts";
import { IMAGES, paid } from "./_shared.ts";

export default defineTool({
  name: "animate_character",
  title: "Animate a character",
  description:
    "Call this to give a character an animation, from a template or from your own words. A template " +
    "covers every direction, but a custom animation is made for south only unless you list directions. It can be " +
    "called straight after create_character and many times in a row: what cannot start yet is queued. Each " +
    "direction is billed, from 1 generation. Follow it with get_character." + IMAGES,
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
