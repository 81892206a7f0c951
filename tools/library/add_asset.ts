import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { addedAsset, addToLibrary } from "../../core/library/adding.ts";
import { attachment } from "../../core/library/attachment.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { assetName } from "./_arguments.ts";

export default defineTool({
  name: "add_asset",
  title: "Add an image",
  description:
    "Call to bring in the user's own image. With no arguments it gives an upload_url for the user, for an " +
    "attachment you cannot pass on.",
  input: z.object({
    source: briefly(
      z.string().optional().describe(
        "An https or data URL. Over stdio also a path, or the id or ZIP of something made on PixelLab's website.",
      ),
      "An image. Stdio: also an id or ZIP from PixelLab's website.",
    ),
    file: briefly(attachment.optional().describe("An attachment, in place of source."), "Or an attachment."),
    name: assetName.trim().optional(),
  }),
  fileParams: ["file"],
  output: addedAsset,
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  run: (addition, context, workspace) => addToLibrary(context, workspace, addition),
});
