import { z } from "zod";
import { quotaOutput, viewQuota } from "../../core/seedream/quota.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "get_quota",
  title: "Seedream usage",
  description: "Call for Seedream images made, their cost and how many are left. Pixel art: get_balance.",
  input: z.object({}),
  output: quotaOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: workspaceAccess,
  run: (_args, context, workspace) => viewQuota(context, workspace),
});
