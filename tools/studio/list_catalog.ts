import { z } from "zod";
import {
  CatalogItem,
  FRAMES_PER_PAGE,
  listEffects,
  listFilters,
  listFrames,
} from "../../clients/studio/catalog.ts";
import { defineTool } from "../_tool.ts";
import { page } from "./_arguments.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "list_catalog",
  title: "List frames, filters or effects",
  description: "Call to choose what goes on a new booth: frames (the operator's own, then Studio's by " +
    "popularity), official filters, or AI effects. Pass ids as frameIds or filterIds, an effect's name as aiEffectTitle.",
  input: z.object({ what: z.enum(["frames", "filters", "effects"]), page: page.describe("For frames.") }),
  output: z.object({
    what: z.string(),
    items: z.array(CatalogItem.extend({ own: z.boolean().optional() })),
    nextPage: z.number().optional().describe("Present when there may be more."),
  }),
  hints: READS,
  access: readAccess,
  async run({ what, page = 1 }, _context, { account }) {
    if (what !== "frames") {
      const list = what === "filters" ? listFilters : listEffects;
      return { what, items: page === 1 ? await list(account) : [] };
    }
    const { mine, shared } = await listFrames(account, page);
    const own = page === 1 ? mine.map((frame) => ({ ...frame, own: true })) : [];
    return {
      what,
      items: [...own, ...shared],
      nextPage: shared.length >= FRAMES_PER_PAGE ? page + 1 : undefined,
    };
  },
});
