import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { invalidArgument } from "../../common/errors.ts";
import { relabelAsset } from "../../core/library/changes.ts";
import { ownAsset } from "../../core/library/records.ts";
import { assetSummary } from "../../core/library/summary.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { assetId, assetName, tags } from "./_arguments.ts";

export default defineTool({
  name: "update_asset",
  title: "Rename or tag an asset",
  description: "Call to name or tag any asset, which stops an image expiring.",
  input: z.object({
    id: assetId,
    name: assetName.min(0).optional().describe('"" alone removes it.'),
    tags: briefly(
      tags.optional().describe("Replaces all its tags. [] alone removes them."),
      "Replaces all. [] alone clears.",
    ),
  }),
  output: assetSummary.extend({ note: z.string().optional() }),
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: false },
  access: workspaceAccess,
  async run({ id, name, tags }, context, workspace) {
    if (name === undefined && !tags) throw invalidArgument("Give a name, tags or both.");
    // Some clients fill every unused argument with "" or [], so a blank beside a value clears nothing.
    const labels = name || tags?.length
      ? { name: name || undefined, tags: tags?.length ? tags : undefined }
      : { name, tags };
    return await relabelAsset(context, await ownAsset(context, workspace, id), labels);
  },
});
