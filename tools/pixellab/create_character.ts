import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { createCharacter } from "../../core/pixellab/operations/create_character.ts";
import { defineTool } from "../_tool.ts";
import { IMAGES, paid } from "./_shared.ts";

export default defineTool({
  name: "create_character",
  title: "Create a pixel-art character",
  description:
    "Call this to draw a new pixel-art person or animal, facing 4 or 8 directions. It returns an id at " +
    "once and takes 2-5 minutes: follow it with get_character, or go straight on to animate_character. " +
    "Costs 1 generation in standard mode, 2-9 in v3 and 10-25 in pro." + IMAGES,
  input: createCharacter.args.extend(callOptions.shape),
  ...paid,
  run: (args, context, workspace) => callOperation(context, workspace, createCharacter, args),
});
