import { z } from "zod";
import { deleteAssets } from "../../core/library/changes.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { assetId } from "./_arguments.ts";

const strings = z.array(z.string());

export default defineTool({
  name: "delete_asset",
  title: "Delete assets",
  description: "Call only when asked to delete library assets for good. A sprite stays at PixelLab: see " +
    "delete_character, delete_object.",
  input: z.object({ ids: z.array(assetId).min(1).max(50) }),
  output: z.object({
    deleted: strings,
    not_found: strings.optional(),
    busy: strings.optional().describe("Not deleted, as a job had just begun on them."),
    left: strings.optional().describe("What remains upstream or in the user's own folders."),
  }),
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: false },
  access: workspaceAccess,
  run: ({ ids }, context, workspace) => deleteAssets(context, workspace, ids),
});
