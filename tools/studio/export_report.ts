import { z } from "zod";
import { parsePeriod } from "../../core/studio/dates.ts";
import { exportReport, Report, ReportKind } from "../../core/studio/reports/report.ts";
import { readAccess } from "../../core/studio/session.ts";
import { defineTool } from "../_tool.ts";
import { day, projectIds } from "./_arguments.ts";

export default defineTool({
  name: "export_report",
  title: "Export a report",
  description:
    "Call for a spreadsheet or a file for the accountant, instead of paging through rows. Gives one CSV of " +
    "the whole period, as a path or a link to pass on. Without dates it covers all time.",
  input: z.object({
    report: ReportKind,
    from: day,
    to: day,
    projectIds: projectIds.optional().describe("Sessions only: comma-separated booth ids."),
  }),
  output: Report,
  hints: { readOnly: false, destructive: false, idempotent: true, openWorld: true },
  access: readAccess,
  // It makes a file, but only reads from Studio.
  inReadOnlyMode: true,
  run(args, context, { account }) {
    const [from, to] = parsePeriod({ from: args.from, to: args.to });
    return exportReport(context, account, { ...args, from, to });
  },
});
