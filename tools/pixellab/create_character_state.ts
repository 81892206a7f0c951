import { z } from "zod";
import { PRO_COST } from "../../clients/pixellab/costs.ts";
import { characterId, flag, integer, palette, stateEdit } from "./_fields.ts";
import { paidTool } from "./_paid.ts";

export default paidTool({
  name: "create_character_state",
  title: "Create a variant of a character",
  description:
    "Call this for another look of an existing character, such as armoured, wounded or seated. The " +
    "variant is a new character with its own id and animations: follow it with get_character. Costs 10-25 generations.",
  kind: "character",
  action: "create",
  input: z.object({
    character_id: characterId,
    ...stateEdit,
    use_color_palette_from_reference: flag("Keep to the original's colours. Not together with palette."),
    override_width: integer(32, 256, "A wider canvas, in a multiple of 4. Needs override_height."),
    override_height: integer(32, 256, "A taller canvas, in a multiple of 4. Needs override_width."),
    ...palette,
  }),
  plan: (_args, { directions }) => ({ price: PRO_COST, directions }),
});
