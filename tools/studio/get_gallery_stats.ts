import { z } from "zod";
import { GalleryStats, getGalleryStats } from "../../clients/studio/figures.ts";
import { defineTool } from "../_tool.ts";
import { projectId } from "./_arguments.ts";
import { unknownBoothNote } from "../../core/studio/booths.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "get_gallery_stats",
  title: "Count gallery media",
  description: "Call to count photos and videos, for one booth or all. Expired ones have passed normal " +
    "retention. None at all from a booth that had sessions points to an upload problem.",
  input: z.object({ projectId: projectId.optional(), includeExpired: z.boolean().default(false) }),
  output: GalleryStats.extend({ note: z.string().optional() }),
  hints: READS,
  access: readAccess,
  async run(args, _context, { account }) {
    const stats = await getGalleryStats(account, args);
    if (stats.totalCount !== 0 || !args.projectId) return stats;
    return { ...stats, note: await unknownBoothNote(account, [args.projectId]) };
  },
});
