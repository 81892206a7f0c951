import { z } from "zod";
import { getWallet, PAGE_SIZES } from "../../clients/studio/figures.ts";
import { Row } from "../../clients/studio/rows.ts";
import { parsePeriod } from "../../core/studio/dates.ts";
import { PageFacts, readPage } from "../../core/studio/paging.ts";
import { defineTool } from "../_tool.ts";
import { day, page } from "./_arguments.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

export default defineTool({
  name: "get_wallet_transactions",
  title: "Get wallet transactions",
  description:
    "Call for payouts, withdrawals, refunds and fees, newest first. The wallet is not revenue: it " +
    "leaves out cash and vouchers, so use get_revenue_summary for earnings. Rows do not add up to a balance.",
  input: z.object({ from: day, to: day, limit: z.int().min(1).max(PAGE_SIZES.wallet).default(10), page }),
  output: PageFacts.extend({
    truncated: z.boolean().describe("There are, or may be, rows besides these."),
    transactions: z.array(Row).optional(),
  }),
  hints: READS,
  access: readAccess,
  async run(args, _context, { account }) {
    const [from, to] = parsePeriod({ from: args.from, to: args.to });
    const { limit } = args;
    const { rows, ...facts } = await readPage(
      args.page,
      (page) => getWallet(account, { from, to, limit, page }),
    );
    const { total, returned = limit, totalPages = facts.page } = facts;
    const truncated = total === undefined ? returned >= limit || totalPages > 1 : total > (rows?.length ?? 0);
    return { ...facts, truncated, transactions: rows };
  },
});
