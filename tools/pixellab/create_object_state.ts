import { z } from "zod";
import { PRO_COST } from "../../clients/pixellab/costs.ts";
import { objectId, palette, stateEdit } from "./_fields.ts";
import { paidTool } from "./_paid.ts";

export default paidTool({
  name: "create_object_state",
  title: "Create a variant of an object",
  description:
    "Call this for another look of an existing object, such as a chest that is open or a lamp that is " +
    "lit. The variant is a new object with its own id: follow it with get_object. Costs 10-25 generations.",
  kind: "object",
  action: "create",
  input: z.object({ object_id: objectId, ...stateEdit, ...palette }),
  plan: (_args, { directions }) => ({ price: PRO_COST, directions }),
});
