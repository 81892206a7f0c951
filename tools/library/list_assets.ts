import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { ASSET_KINDS } from "../../core/library/asset.ts";
import { tidyTags } from "../../core/library/changes.ts";
import { findAsset, listAssets } from "../../core/library/records.ts";
import { assetSummary, summaryOf } from "../../core/library/summary.ts";
import { parseTime } from "../../core/library/times.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { assetId, tags } from "./_arguments.ts";

const PAGE = 20;

export default defineTool({
  name: "list_assets",
  title: "Find assets",
  description: "Call to find anything made or added earlier, newest first.",
  input: z.object({
    query: briefly(
      z.string().max(200).optional().describe("Words that must all be in the name, prompt or tags."),
      "Words in name, prompt or tags.",
    ),
    kind: z.enum(ASSET_KINDS).optional(),
    tags: briefly(tags.optional().describe("Any of them.")),
    parent: briefly(
      assetId.optional().describe("Only what was made directly from this asset."),
      "Made from this asset.",
    ),
    since: briefly(
      z.string().max(40).optional().describe("The first UTC day (2027-01-31), or a time."),
      "UTC day or time.",
    ),
    until: briefly(z.string().max(40).optional().describe("The last UTC day, or a time.")),
    cursor: briefly(z.string().trim().max(200).optional().describe("next_cursor of the page before.")),
  }),
  output: z.object({
    assets: z.array(assetSummary),
    next_cursor: z.string().optional(),
    note: z.string().optional(),
  }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: workspaceAccess,
  async run({ query, kind, tags = [], parent, since, until, cursor }, { app: { db } }, workspace) {
    const page = await listAssets(db, workspace, {
      query,
      kinds: kind && [kind],
      tags: tidyTags(tags),
      // What was made from an asset is still found after that has been deleted.
      parent: parent && ((await findAsset(db, workspace, parent))?.id ?? parent.toLowerCase()),
      since: parseTime("since", since, "start"),
      until: parseTime("until", until, "end"),
      limit: PAGE,
      cursor,
    });
    const isCutShort = page.more && page.items.length < PAGE;
    const note = isCutShort
      ? "Older assets are not searched yet. Go on with next_cursor, or add a rarer word."
      : undefined;
    return { assets: page.items.map(summaryOf), next_cursor: page.cursor, note };
  },
});
