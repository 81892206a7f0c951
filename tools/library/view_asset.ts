import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { viewAssets } from "../../core/library/viewing.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { assetId } from "./_arguments.ts";

export default defineTool({
  name: "view_asset",
  title: "Look at assets",
  description:
    "Call to see assets yourself: one whole (rotations, animations, candidates) or up to 20 side by side.",
  input: z.object({
    ids: z.array(assetId).min(1).max(20),
    animation: briefly(
      z.string().max(200).optional().describe("Shows this animation's frames in every direction."),
      "Show its frames.",
    ),
    direction: briefly(
      z.string().max(40).optional().describe(
        "Shows only this direction, or this candidate's number.",
      ),
      "Or a candidate's number.",
    ),
  }),
  output: z.looseObject({}),
  unstructured: true,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: workspaceAccess,
  card: { name: "assets" },
  cardsMayCall: true,
  run: ({ ids, ...choice }, context, workspace) => viewAssets(context, workspace, ids, choice),
});
