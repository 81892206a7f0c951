/** What was spent: row by row, and added up for a calendar month. */
import { z } from "zod";
import { DAY, utcDay, utcMonth } from "../../common/clock.ts";
import { toCsv } from "../../common/csv.ts";
import { invalidArgument } from "../../common/errors.ts";
import type { Database } from "../../store/database.ts";
import { countOf } from "../jobs/item.ts";
import { getJob, scanActiveJobs } from "../jobs/records.ts";
import { SPENDING_UNITS } from "../keys/providers.ts";
import { roundAmount, sumOf } from "../spending/amounts.ts";
import { listMonthUsage, listUsage, monthUsage, type Usage } from "../spending/ledger.ts";
import type { Admin } from "./admin.ts";
import { sumBills, sumCosts } from "./bills.ts";
import { fields, paging, parseInput, wholeNumber } from "./input.ts";
import { keyNames, labelledKeys, withKeyNames } from "./key_names.ts";
import type { BillView, PageOf, UsageSummary, UsageTotal, UsageView } from "./views.ts";

const monthError = "must be a month such as 2030-12";
const month = z.string(monthError).regex(/^\d{4}-(0[1-9]|1[0-2])$/, monthError).optional();
const rowsQuery = fields({ ...paging, days: wholeNumber(1, 400).optional(), month });
const summaryQuery = fields({ month, day: z.iso.date("must be a date such as 2030-12-31").optional() });

export async function list({ db }: Admin, input: unknown): Promise<PageOf<UsageView>> {
  const { days, month, ...page } = parseInput(rowsQuery, input);
  if (days && month) throw invalidArgument("Give days or month, not both.");
  const firstDay = utcDay(db.clock.now() - ((days ?? 30) - 1) * DAY);
  const { items, cursor } = await (month ? listMonthUsage(db, month, page) : listUsage(db, firstDay, page));
  return { items: await withKeyNames(db, items), cursor };
}

type Entry =
  & Pick<Usage, "day" | "workspace" | "accessKeyId" | "tool" | "provider">
  & Partial<BillView & Pick<Usage, "calls" | "refused">>;

function entryOf({ count, unknownCount, cost, unknownCost, ...rest }: Usage): Entry {
  return {
    ...rest,
    billed: count,
    perhapsBilled: unknownCount,
    billedCost: sumCosts([cost], unknownCost),
    perhapsBilledCost: unknownCost,
  };
}

/** Work that is not in the ledger yet. As for a limit, it counts on the day it was sent, or today if it is unsent. */
async function reservations(db: Database): Promise<Entry[]> {
  const active = await Array.fromAsync(scanActiveJobs(db));
  const jobs = await Promise.all(active.map(({ id }) => getJob(db, id)));
  return jobs.flatMap((job) => {
    if (!job?.plan || job.plan.free) return [];
    const { owner: workspace, accessKeyId, tool, plan: { provider } } = job;
    return job.items.filter(({ endedAt }) => endedAt === undefined).map((item) => {
      const sentAt = item.state === "waiting" ? undefined : item.request?.sentAt;
      return {
        day: utcDay(sentAt ?? db.clock.now()),
        workspace,
        accessKeyId,
        tool,
        provider,
        reserved: countOf(item),
      };
    });
  });
}

/** One total for each provider and group, largest first. Each provider has units of its own. */
function totalsBy<Names>(
  entries: Entry[],
  groupOf: (entry: Entry) => string,
  namesOf: (entry: Entry) => Names,
): (Names & UsageTotal)[] {
  const groups = Map.groupBy(entries, (entry) => `${entry.provider} ${groupOf(entry)}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const bill = sumBills(group);
    return [{
      ...namesOf(first),
      provider: first.provider,
      requests: sumOf(group, ({ calls }) => calls),
      refused: sumOf(group, ({ refused }) => refused),
      ...bill,
      used: roundAmount(bill.billed + bill.perhapsBilled + bill.reserved),
    }];
  }).sort((a, b) => b.provider.localeCompare(a.provider) || b.used - a.used);
}

export async function summary({ db }: Admin, input: unknown): Promise<UsageSummary> {
  const thisMonth = utcMonth(db.clock.now());
  const { day, month = day?.slice(0, 7) ?? thisMonth } = parseInput(summaryQuery, input);
  if (day && !day.startsWith(month)) throw invalidArgument("day must be in that month.");
  const [rows, reserved] = await Promise.all([monthUsage(db, month), reservations(db)]);
  const whole = [...rows.map(entryOf), ...reserved.filter((entry) => entry.day.startsWith(month))];
  const entries = day ? whole.filter((entry) => entry.day === day) : whole;
  const keys = await labelledKeys(db, entries);
  const byCaller = totalsBy(
    entries,
    ({ accessKeyId, workspace }) => accessKeyId ?? workspace,
    ({ accessKeyId, workspace, provider }) => {
      const key = keys.get(accessKeyId ?? "");
      const monthlyLimit = month === thisMonth && !day ? key?.monthlyLimits[provider] : undefined;
      return { caller: key?.label ?? workspace, ...keyNames(keys, accessKeyId), monthlyLimit };
    },
  );
  return {
    month,
    day,
    totals: totalsBy(entries, () => "", () => ({})),
    byCaller,
    byTool: totalsBy(entries, ({ tool }) => tool, ({ tool }) => ({ tool })),
    byDay: totalsBy(whole, ({ day }) => day, ({ day }) => ({ day })).sort((a, b) =>
      a.day.localeCompare(b.day)
    ),
  };
}

/** One row for each caller and provider, with no row of totals, so that a spreadsheet's own sums are right. */
export function summaryCsv({ month, day, byCaller }: UsageSummary): string {
  const costs = byCaller.flatMap((row) => [row.billedCost, row.perhapsBilledCost]);
  const currencies = Object.keys(sumCosts(costs)).sort();
  const titles = [
    ...["Period (UTC)", "Caller", "Unit", "Billed", "Perhaps billed", "Reserved", "Used", "Monthly limit"],
    ...["Requests", "Refused", "Description tokens"],
    ...currencies.flatMap((currency) => [`Billed ${currency}`, `Perhaps billed ${currency}`]),
  ];
  const rows = byCaller.map((row) => [
    ...[day ?? month, row.caller, SPENDING_UNITS[row.provider]],
    ...[
      row.billed,
      row.perhapsBilled,
      row.reserved,
      row.used,
      row.monthlyLimit,
      row.requests,
      row.refused,
      row.tokens,
    ],
    ...currencies.flatMap((currency) => [row.billedCost[currency], row.perhapsBilledCost[currency]]),
  ]);
  return toCsv([titles, ...rows]);
}
