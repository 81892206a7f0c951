import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { createCharacter } from "../../core/pixellab/operations/create_character.ts";
import { defineTool } from "../_tool.ts";
import { creating } from "./_shared.ts";

export default defineTool({
  name: "create_character",
  title: "Create a pixel-art character",
  description:
    "Call for a pixel-art person or animal in 4 or 8 directions. Generations: standard 1, v3 2-9, pro " +
    "10-25. Then get_character.",
  input: createCharacter.args.extend(callOptions.shape),
  ...creating,
  run: (args, context, workspace) => callOperation(context, workspace, createCharacter, args),
});
