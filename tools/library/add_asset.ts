import { z } from "zod";
import { addedAsset, addToLibrary } from "../../core/library/adding.ts";
import { attachment } from "../../core/library/attachment.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { assetName } from "./_arguments.ts";

export default defineTool({
  name: "add_asset",
  title: "Add an image",
  description:
    "Call this to bring in the user's own image and get an id that any tool takes. With no source or " +
    "file it gives an upload_url for the user to open: use that for an attachment that you cannot pass on. Free.",
  input: z.object({
    source: z.string().optional().describe(
      "An https or data URL. Over stdio also a path, or the id or ZIP of something made on PixelLab's website.",
    ),
    file: attachment.optional().describe("An attachment, in place of source."),
    name: assetName.trim().optional(),
  }),
  fileParams: ["file"],
  output: addedAsset,
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  run: (addition, context, workspace) => addToLibrary(context, workspace, addition),
});
