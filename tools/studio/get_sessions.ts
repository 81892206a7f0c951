import { z } from "zod";
import { getSessions } from "../../clients/studio/figures.ts";
import { Row } from "../../clients/studio/rows.ts";
import { defineTool } from "../_tool.ts";
import { day, page, projectId } from "./_arguments.ts";
import { parsePeriod } from "./_dates.ts";
import { READS } from "./_hints.ts";
import { PageFacts, readPage } from "./_paging.ts";
import { readAccess } from "./_session.ts";

const projectIds = z.string().max(5000)
  .transform((list): string[] => list.match(/[^\s,;"[\]]+/g) ?? [])
  .pipe(z.array(projectId).min(1))
  .transform((ids) => ids.join(","));

/** Studio's values are not all known, so only a known one is respelt. */
function status(known: string[]): z.ZodOptional<z.ZodType<string, string>> {
  const respell = (value: string): string =>
    known.find((name) => name === value.toLowerCase().replace(/[\s_]+/g, "-")) ?? value;
  return z.string().trim().max(40).overwrite(respell).optional().describe(`Such as ${known.join(", ")}.`);
}

export default defineTool({
  name: "get_sessions",
  title: "Get photo sessions",
  description:
    "Call to count or list guests' photo sessions, for chosen booths or all. Count with total, not " +
    "returned. Never add rows up as revenue: use get_revenue_summary.",
  input: z.object({
    startDate: day,
    endDate: day,
    projectIds: projectIds.optional().describe("Comma-separated booth ids."),
    transactionStatus: status(["settlement", "pending"]),
    sessionStatus: status(["completed"]),
    paymentSource: status(["gateway", "cash-voucher", "discount-voucher"]),
    limit: z.int().min(1).max(100).default(20),
    page,
  }),
  output: PageFacts.extend({ sessions: z.array(Row).optional() }),
  hints: READS,
  access: readAccess,
  async run(args, _context, { account }) {
    const [startDate, endDate] = parsePeriod({ startDate: args.startDate, endDate: args.endDate });
    const { rows, ...facts } = await readPage(
      args.page,
      (page) => getSessions(account, { ...args, startDate, endDate, page }),
    );
    return { ...facts, sessions: rows };
  },
});
