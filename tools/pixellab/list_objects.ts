import { z } from "zod";
import { listSprites } from "../../core/pixellab/reading.ts";
import { listedSprite } from "../../core/pixellab/view.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { listing, page } from "./_shared.ts";

export default defineTool({
  name: "list_objects",
  title: "List objects",
  description: "Call to list objects and map objects by status.",
  input: z.object({
    ...listing,
    status_filter: z.enum(["completed", "review", "pending", "processing", "failed"]).optional(),
  }),
  output: z.object({ ...page, objects: z.array(listedSprite) }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  async run(options, context, workspace) {
    const { rows, ...position } = await listSprites(context, workspace, "object", options);
    return { ...position, objects: rows };
  },
});
