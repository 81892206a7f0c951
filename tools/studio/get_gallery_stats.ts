import { z } from "zod";
import { GalleryStats, getGalleryStats } from "../../clients/studio/figures.ts";
import { defineTool } from "../_tool.ts";
import { projectId } from "./_arguments.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "./_session.ts";

export default defineTool({
  name: "get_gallery_stats",
  title: "Count gallery media",
  description: "Call to count photos and videos, for one booth or all. Expired ones have passed normal " +
    "retention. None at all from a booth that had sessions points to an upload problem.",
  input: z.object({ projectId: projectId.optional(), includeExpired: z.boolean().default(false) }),
  output: GalleryStats,
  hints: READS,
  access: readAccess,
  run: (args, _context, { account }) => getGalleryStats(account, args),
});
