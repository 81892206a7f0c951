import { z } from "zod";
import { quotaOutput, viewQuota } from "../../core/seedream/quota.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "get_quota",
  title: "Seedream usage",
  description: "Call when asked how many Seedream images were made, what they cost or how many are left, " +
    "or after a quota error. Counts this workspace's own calls; Ark offers no balance. Free.",
  input: z.object({}),
  output: quotaOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: workspaceAccess,
  run: (_args, context, workspace) => viewQuota(context, workspace),
});
