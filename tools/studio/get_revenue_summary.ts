import { z } from "zod";
import { getRevenue, Revenue } from "../../clients/studio/figures.ts";
import { parsePeriod } from "../../core/studio/dates.ts";
import { defineTool } from "../_tool.ts";
import { day } from "./_arguments.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

const NOTE = "These figures cover the whole account: Studio has no revenue per booth. " +
  "For one booth, give its session count from get_sessions and its dashboard link.";
const OUTSIDE_DATES =
  "With dates given, unaccounted is not lost money: it includes what was earned outside them.";

export default defineTool({
  name: "get_revenue_summary",
  title: "Get revenue",
  description:
    "Call for any question about earnings: the only source that includes cash and vouchers. Covers " +
    "the whole account, never one booth. Never add currencies together. aiEffectRevenue is on top of revenue. " +
    "An absent period had no sales; an absent figure is unknown. Without dates it covers all time.",
  input: z.object({ groupBy: z.enum(["month", "day"]).default("month"), from: day, to: day }),
  output: z.object({ scope: z.enum(["account"]), ...Revenue.shape, note: z.string() }),
  hints: READS,
  access: readAccess,
  card: { name: "revenue", invoking: "Reading revenue…", invoked: "Revenue" },
  async run(args, _context, { account }) {
    const [from, to] = parsePeriod({ from: args.from, to: args.to });
    const revenue = await getRevenue(account, { groupBy: args.groupBy, from, to });
    const isPartial = (from || to) && revenue.reconciliation?.unaccounted;
    return { scope: "account" as const, ...revenue, note: isPartial ? `${NOTE} ${OUTSIDE_DATES}` : NOTE };
  },
});
