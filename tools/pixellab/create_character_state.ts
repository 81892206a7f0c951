import { callOperation, callOptions } from "../../core/pixellab/calls.ts";
import { createCharacterState } from "../../core/pixellab/operations/create_state.ts";
import { defineTool } from "../_tool.ts";
import { creating } from "./_shared.ts";

export default defineTool({
  name: "create_character_state",
  title: "Create a character variant",
  description: "Call for a character's variant (armoured, seated), with a new id. 10-25 generations.",
  input: createCharacterState.args.extend(callOptions.shape),
  ...creating,
  run: (args, context, workspace) => callOperation(context, workspace, createCharacterState, args),
});
