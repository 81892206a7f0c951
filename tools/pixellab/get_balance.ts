import { z } from "zod";
import { balanceOutput, poolBalance } from "../../core/pixellab/balance.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "get_balance",
  title: "Get the PixelLab balance",
  description:
    "Call this before a large batch, or after a quota error, for what this server's PixelLab accounts " +
    "have left in all, and what is left of your own limit. Free.",
  input: z.object({}),
  output: balanceOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  run: (_args, context) => poolBalance(context),
});
