import { z } from "zod";
import { viewAssets } from "../../core/library/viewing.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { assetId } from "./_arguments.ts";

export default defineTool({
  name: "view_asset",
  title: "Look at assets",
  description: "Call this to see assets yourself, as one labelled picture: one asset whole (rotations, " +
    "animations, numbered candidates, a tileset as a map), or several side by side. Free.",
  input: z.object({
    ids: z.array(assetId).min(1).max(20),
    animation: z.string().max(200).optional().describe("Shows this animation's frames in every direction."),
    direction: z.string().max(40).optional().describe(
      "Shows only this direction, or this candidate's number.",
    ),
  }),
  output: z.looseObject({}),
  unstructured: true,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: workspaceAccess,
  run: ({ ids, ...choice }, context, workspace) => viewAssets(context, workspace, ids, choice),
});
