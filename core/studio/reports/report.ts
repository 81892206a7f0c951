/** Sessions, the wallet or revenue as one CSV file. Every figure in it is Studio's own. */
import { z } from "zod";
import type { StudioAccount } from "../../../clients/studio/client.ts";
import { getRevenue, getSessions, getWallet, PAGE_SIZES } from "../../../clients/studio/figures.ts";
import { listProjects } from "../../../clients/studio/projects.ts";
import { LeftOut, leftOutNames, type Row } from "../../../clients/studio/rows.ts";
import { toCsv } from "../../../common/csv.ts";
import { Failure, invalidArgument } from "../../../common/errors.ts";
import { isRecord } from "../../../common/json.ts";
import { retry } from "../../../common/retry.ts";
import type { ToolContext } from "../../context.ts";
import { NO_LIST } from "../booths.ts";
import { allPages } from "./all_pages.ts";
import { deliver } from "./files.ts";
import { tableOf } from "./table.ts";

export const ReportKind = z.enum(["sessions", "wallet", "revenue"]);

export const Report = z.object({
  path: z.string().optional(),
  downloadUrl: z.string().optional(),
  expiresAt: z.string().optional(),
  rows: z.number(),
  leftOut: LeftOut,
  note: z.string(),
});

interface Request {
  report: z.infer<typeof ReportKind>;
  from?: string;
  to?: string;
  /** Comma-separated. */
  projectIds?: string;
}

interface Contents {
  rows: Row[];
  /** The first columns, which a report with no rows has too. */
  leading: string[];
  leftOut?: string[];
  note: string;
}

type Titles = Map<unknown, string | undefined>;

async function boothTitles({ app }: ToolContext, account: StudioAccount): Promise<Titles> {
  const booths = await retry(app.clock, () => listProjects(account));
  if (!booths) throw new Failure("upstream_error", `The booths could not be named. ${NO_LIST}`);
  return new Map(booths.flatMap(({ id, title }) => id ? [[id, title]] : []));
}

/** Studio gives a row's booth as an id, or as an object that holds one. */
function boothOf({ projectId, project, projectName }: Row): { id?: unknown; title?: unknown } {
  const booth = projectId ?? project;
  if (!isRecord(booth)) return { id: booth, title: projectName };
  return { id: booth._id ?? booth.id, title: booth.title ?? booth.name ?? projectName };
}

function withBooths(rows: Row[], titles: Titles): Row[] {
  return rows.map((row) => {
    const { id, title } = boothOf(row);
    return { boothName: titles.get(id) ?? title, ...row };
  });
}

async function sessions(context: ToolContext, account: StudioAccount, request: Request): Promise<Contents> {
  const { from: startDate, to: endDate, projectIds } = request;
  const titles = await boothTitles(context, account);
  const unknown = projectIds?.split(",").find((id) => !titles.has(id));
  if (unknown) throw invalidArgument(`This account has no booth ${unknown}. Take the id from list_projects.`);
  const limit = PAGE_SIZES.sessions;
  const { rows, leftOut } = await allPages(context, {
    size: limit,
    fetch: (page) => getSessions(account, { startDate, endDate, projectIds, limit, page }),
  });
  const note = "Unpaid sessions are included, so the amounts do not add up to revenue.";
  return { rows: withBooths(rows, titles), leading: ["boothName"], leftOut, note };
}

async function wallet(
  context: ToolContext,
  account: StudioAccount,
  { from, to }: Request,
): Promise<Contents> {
  const limit = PAGE_SIZES.wallet;
  const { rows, leftOut } = await allPages(context, {
    size: limit,
    fetch: (page) => getWallet(account, { from, to, limit, page }),
  });
  const titles: Titles = rows.some((row) => boothOf(row).id)
    ? await boothTitles(context, account)
    : new Map();
  const note = "The wallet is not revenue: it leaves out cash and vouchers.";
  return { rows: withBooths(rows, titles), leading: rows.length > 0 ? [] : ["_id"], leftOut, note };
}

async function revenue(
  { app }: ToolContext,
  account: StudioAccount,
  { from, to }: Request,
): Promise<Contents> {
  const { buckets, found } = await retry(app.clock, () => getRevenue(account, { groupBy: "day", from, to }));
  if (!buckets && found !== false) throw new Failure("upstream_error", NO_LIST);
  const note =
    "One row for each day with sales and each currency, for the whole account. aiEffectRevenue is on " +
    "top of revenue. An empty cell is unknown, not 0.";
  return { rows: buckets ?? [], leading: ["period", "currency", "revenue"], note };
}

const READERS = { sessions, wallet, revenue };

export async function exportReport(
  context: ToolContext,
  account: StudioAccount,
  request: Request,
): Promise<z.infer<typeof Report>> {
  const { report, from, to, projectIds } = request;
  if (projectIds && report !== "sessions") {
    throw invalidArgument(
      `Studio has no ${report} per booth. Leave projectIds out, or use report:"sessions".`,
    );
  }
  const { rows, leading, leftOut, note } = await READERS[report](context, account, request);
  const name = [report, from && `from-${from}`, to && `to-${to}`].filter(Boolean).join("-");
  const file = await deliver(context, name, toCsv(tableOf(rows, leading)));
  return { ...file, rows: rows.length, leftOut: leftOutNames(leftOut), note };
}
