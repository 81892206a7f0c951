import { z } from "zod";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { listing } from "./_fields.ts";
import { LIST_HINTS, listAssets } from "./_list.ts";
import { listedAsset, page } from "../../core/pixellab/output.ts";

export default defineTool({
  name: "list_characters",
  title: "List characters",
  description: "Call this to find the id of a character made through this server, newest first. " +
    "For its pictures and animations, follow it with get_character.",
  input: z.object(listing),
  output: z.object({ ...page, characters: z.array(listedAsset) }),
  hints: LIST_HINTS,
  access: workspaceAccess,
  async run(filters, { app }, workspace) {
    const { rows, ...position } = await listAssets(app, { workspace, kind: "character" }, filters);
    return { ...position, characters: rows };
  },
});
