import { z } from "zod";
import { listSprites } from "../../core/pixellab/reading.ts";
import { listedSprite } from "../../core/pixellab/view.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { listing, page } from "./_shared.ts";

export default defineTool({
  name: "list_characters",
  title: "List characters",
  description: "Call to list characters with their status.",
  input: z.object(listing),
  output: z.object({ ...page, characters: z.array(listedSprite) }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  async run(options, context, workspace) {
    const { rows, ...position } = await listSprites(context, workspace, "character", options);
    return { ...position, characters: rows };
  },
});
