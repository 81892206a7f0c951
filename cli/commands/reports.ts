import type { Command } from "commander";
import { invalidArgument } from "../../common/errors.ts";
import { listed, usingOperations } from "../admin.ts";
import type { AddCommands } from "../command.ts";
import type { Output } from "../output.ts";
import * as tables from "../tables.ts";

const withJobs = usingOperations(() => import("../../core/admin/jobs.ts"));
const withUsage = usingOperations(() => import("../../core/admin/usage.ts"));
const withReports = usingOperations(() => import("../../core/admin/reports.ts"));

function paged(command: Command): Command {
  return command.option("--limit <N>").option("--cursor <TEXT>");
}

function jobs({ open, ...query }: { open?: boolean }): Promise<Output> {
  return withJobs(async (jobs, admin) =>
    listed(await jobs.list(admin, { open: open && "true", ...query }), tables.jobs, "No jobs.")
  );
}

function dailyUsage(options: object): Promise<Output> {
  return withUsage(async (usage, admin) =>
    listed(await usage.list(admin, options), tables.usage, "Nothing was spent in that time.")
  );
}

function monthUsage(month: string | undefined, asCsv = false): Promise<Output> {
  return withUsage(async (usage, admin) => {
    const json = await usage.summary(admin, { month });
    // Printing adds the last line feed.
    if (asCsv) return { json, text: usage.summaryCsv(json).slice(0, -1) };
    if (json.totals.length === 0) return { json, text: "", note: `Nothing was spent in ${json.month}.` };
    return { json, text: tables.usageSummary(json) };
  });
}

function usage({ month, csv, ...rows }: { month?: string; csv?: boolean }): Promise<Output> {
  if (!month && !csv) return dailyUsage(rows);
  if (Object.keys(rows).length === 0) return monthUsage(month, csv);
  throw invalidArgument("--month and --csv give a whole month, so they take no --days, --limit or --cursor.");
}

function audit(options: object): Promise<Output> {
  return withReports(async (reports, admin) =>
    listed(await reports.auditTrail(admin, options), tables.audit, "Nothing has been changed yet.")
  );
}

const addCommands: AddCommands = (program, respond) => {
  paged(program.command("jobs").option("--open").option("--state <STATE>").option("--caller <ID>"))
    .description("List jobs, newest first. A caller is an access key's id, local or studio.")
    .action((options) => respond(jobs(options)));
  paged(program.command("usage").option("--days <N>").option("--month <YYYY-MM>").option("--csv"))
    .description(
      "Show spending by day, access key and tool, or a month's totals by key.",
    )
    .action((options) => respond(usage(options)));
  paged(program.command("audit")).description("List admin changes, newest first.")
    .action((options) => respond(audit(options)));
};

export default addCommands;
