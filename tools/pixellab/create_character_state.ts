import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { createCharacterState } from "../../core/pixellab/operations/create_state.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "create_character_state",
  title: "Create a variant of a character",
  description:
    "Call this for another look of an existing character, such as armoured, wounded or seated. The " +
    "variant is a new character with its own id and animations: follow it with get_character. Costs 10-25 generations.",
  input: createCharacterState.args.extend(callOptions.shape),
  ...paid,
  run: (args, context, workspace) => callOperation(context, workspace, createCharacterState, args),
});
