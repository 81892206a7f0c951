import type { Command } from "commander";
import { listed, usingOperations } from "../admin.ts";
import type { AddCommands } from "../command.ts";
import type { Output } from "../output.ts";
import * as tables from "../tables.ts";

const withReports = usingOperations(() => import("../../core/admin/reports.ts"));

function paged(command: Command): Command {
  return command.option("--limit <N>").option("--cursor <TEXT>");
}

function jobs({ open, ...page }: { open?: boolean }): Promise<Output> {
  return withReports(async (reports, admin) =>
    listed(await reports.jobs(admin, { open: open && "true", ...page }), tables.jobs, "No jobs.")
  );
}

function usage(options: object): Promise<Output> {
  return withReports(async (reports, admin) =>
    listed(await reports.usage(admin, options), tables.usage, "Nothing was spent in that time.")
  );
}

function audit(options: object): Promise<Output> {
  return withReports(async (reports, admin) =>
    listed(await reports.auditTrail(admin, options), tables.audit, "Nothing has been changed yet.")
  );
}

const addCommands: AddCommands = (program, respond) => {
  paged(program.command("jobs").option("--open")).description("List jobs, newest first.")
    .action((options) => respond(jobs(options)));
  paged(program.command("usage").option("--days <N>")).description(
    "Show spending by day, access key and tool.",
  )
    .action((options) => respond(usage(options)));
  paged(program.command("audit")).description("List admin changes, newest first.")
    .action((options) => respond(audit(options)));
};

export default addCommands;
