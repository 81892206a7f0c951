import { z } from "zod";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { listing } from "./_fields.ts";
import { LIST_HINTS, listAssets } from "./_list.ts";
import { listedAsset, page } from "../../core/pixellab/output.ts";

export default defineTool({
  name: "list_objects",
  title: "List objects",
  description:
    "Call this to find the id of an object or map object made through this server, newest first. " +
    "For its pictures and animations, follow it with get_object.",
  input: z.object({
    ...listing,
    status_filter: z.enum(["completed", "review", "pending", "processing", "failed"]).optional(),
  }),
  output: z.object({ ...page, objects: z.array(listedAsset) }),
  hints: LIST_HINTS,
  access: workspaceAccess,
  async run(filters, { app }, workspace) {
    const { rows, ...position } = await listAssets(app, { workspace, kind: "object" }, filters);
    return { ...position, objects: rows };
  },
});
