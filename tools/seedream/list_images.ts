import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { historyOutput, listImages } from "../../core/seedream/history.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "list_images",
  title: "List generated images",
  description: "Call to show earlier Seedream images again.",
  input: z.object({
    query: briefly(
      z.string().max(200).optional().describe(
        "Words that must all be in the prompt, name, model or date (2027-01-31).",
      ),
      "Words in prompt, name, model or date.",
    ),
    limit: z.int().min(1).max(50).default(12),
    cursor: briefly(z.string().trim().optional().describe("next_cursor of the page before.")),
  }),
  output: historyOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: workspaceAccess,
  card: { name: "gallery", invoking: "Looking…", invoked: "Your images" },
  run: (search, context, workspace) => listImages(context, workspace, search),
});
