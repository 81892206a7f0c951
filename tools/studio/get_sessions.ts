import { z } from "zod";
import { getSessions, PAGE_SIZES } from "../../clients/studio/figures.ts";
import { Row } from "../../clients/studio/rows.ts";
import { parsePeriod } from "../../core/studio/dates.ts";
import { PageFacts, readPage } from "../../core/studio/paging.ts";
import { defineTool } from "../_tool.ts";
import { day, page, projectIds } from "./_arguments.ts";
import { unknownBoothNote } from "../../core/studio/booths.ts";
import { READS } from "./_hints.ts";
import { readAccess } from "../../core/studio/session.ts";

const KNOWN = {
  transactionStatus: ["settlement", "pending"],
  sessionStatus: [],
  paymentSource: ["gateway", "cash-voucher", "discount-voucher"],
};

/** Studio's values are not all known, so only a known one is respelt. */
function status(known: string[]): z.ZodOptional<z.ZodType<string, string>> {
  const respell = (value: string): string =>
    known.find((name) => name === value.toLowerCase().replace(/[\s_]+/g, "-")) ?? value;
  return z.string().trim().max(40).overwrite(respell).optional().describe(
    known.length > 0 ? `Such as ${known.join(", ")}.` : "As rows spell it.",
  );
}

/** A word that Studio does not use, such as "paid", matches nothing, which would read as no sessions. */
function unknownValueNote(args: Record<string, unknown>): string | undefined {
  const [name] =
    Object.entries<unknown[]>(KNOWN).find(([name, known]) => args[name] && !known.includes(args[name])) ?? [];
  return name &&
    `Studio may not use this ${name}. Before reporting 0, call without it to see how rows spell it.`;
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
    transactionStatus: status(KNOWN.transactionStatus),
    sessionStatus: status(KNOWN.sessionStatus),
    paymentSource: status(KNOWN.paymentSource),
    limit: z.int().min(1).max(PAGE_SIZES.sessions).default(20),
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
    if (facts.total || rows?.length !== 0) return { ...facts, sessions: rows };
    const note = await unknownBoothNote(account, args.projectIds?.split(",") ?? []) ?? unknownValueNote(args);
    return { ...facts, sessions: rows, note };
  },
});
