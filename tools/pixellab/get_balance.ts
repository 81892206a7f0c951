import { z } from "zod";
import { balanceOutput, poolBalance } from "../../core/pixellab/balance.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "get_balance",
  title: "Get the PixelLab balance",
  description: "Call for the PixelLab generations left (pixel art). Seedream: get_quota.",
  input: z.object({}),
  output: balanceOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: (_args, context) => poolBalance(context),
});
