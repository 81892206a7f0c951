import { z } from "zod";
import { createFilter, previewFilter } from "../../clients/studio/filters.ts";
import { SECOND } from "../../common/clock.ts";
import { defineTool } from "../_tool.ts";
import { adjustments, isPublic, line } from "./_arguments.ts";
import { CREATES } from "./_hints.ts";
import { writeAccess } from "../../core/studio/session.ts";
import { lookFirst } from "../../core/studio/writes.ts";

const PREVIEW_MS = 10 * SECOND;

export default defineTool({
  name: "create_filter",
  title: "Create a photo filter",
  description:
    "Call to save a filter that the operator has agreed to. Each call makes another, and none can be " +
    "changed or deleted from here.",
  input: z.object({ name: line(1, 80), adjustments, isPublic }),
  output: z.object({
    kind: z.enum(["filter"]),
    id: z.string().optional(),
    name: z.string().optional(),
    isPublic: z.boolean().optional(),
    adjustments: z.looseObject({}).optional(),
    previewUrl: z.string().optional(),
    dashboardUrl: z.string(),
    note: z.string().optional(),
  }),
  hints: CREATES,
  access: writeAccess,
  card: { name: "generation", invoking: "Saving the filter…", invoked: "Filter saved" },
  async run(args, _context, { account }) {
    const filter = await createFilter(account, args).catch(lookFirst(account.urls.filter()));
    const preview = await previewFilter(account, args.adjustments, PREVIEW_MS).catch(() => undefined);
    return {
      kind: "filter" as const,
      ...filter,
      previewUrl: preview?.previewUrl,
      dashboardUrl: account.urls.filter(filter.id),
      note: preview ? undefined : "The filter is saved, but Studio gave no preview of it.",
    };
  },
});
