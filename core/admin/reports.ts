import { z } from "zod";
import { DAY, isoTime, utcDay } from "../../common/clock.ts";
import { getAccessKey } from "../accounts/access_keys.ts";
import { listAudit } from "./audit.ts";
import { countOf } from "../jobs/item.ts";
import { sumOf } from "../spending/amounts.ts";
import { listJobs } from "../jobs/records.ts";
import { listLedger, listUsage } from "../spending/ledger.ts";
import { type Admin, optionalTime, viewPage } from "./admin.ts";
import { fields, paging, parseInput, wholeNumber } from "./input.ts";
import type { AuditView, JobView, LedgerView, PageOf, UsageView } from "./views.ts";

const jobsQuery = fields({ ...paging, open: z.stringbool("must be true or false").optional() });
const usageQuery = fields({ ...paging, days: wholeNumber(1, 400).default(30) });

/** Reads each key once, however many rows name it. */
function keyNames({ db }: Admin): (id: string | undefined) => Promise<string | undefined> | undefined {
  const names = new Map<string, Promise<string | undefined>>();
  return (id) => {
    if (id === undefined) return undefined;
    if (!names.has(id)) names.set(id, getAccessKey(db, id).then((key) => key?.name));
    return names.get(id);
  };
}

export function jobs(admin: Admin, input: unknown): Promise<PageOf<JobView>> {
  const nameOf = keyNames(admin);
  return viewPage(listJobs(admin.db, parseInput(jobsQuery, input)), async (job) => ({
    id: job.id,
    kind: job.kind,
    tool: job.tool,
    state: job.state,
    what: job.what,
    progress: job.progress,
    workspace: admin.workspaceJobs.includes(job.kind) ? job.owner : undefined,
    accessKeyId: job.accessKeyId,
    accessKeyName: await nameOf(job.accessKeyId),
    spent: sumOf(job.items, (item) => item.state === "waiting" ? 0 : countOf(item)),
    error: job.error,
    createdAt: isoTime(job.createdAt),
    endedAt: optionalTime(job.endedAt),
  }));
}

export function usage(admin: Admin, input: unknown): Promise<PageOf<UsageView>> {
  const { days, ...page } = parseInput(usageQuery, input);
  const nameOf = keyNames(admin);
  return viewPage(
    listUsage(admin.db, utcDay(admin.db.clock.now() - (days - 1) * DAY), page),
    async (total) => ({ ...total, accessKeyName: await nameOf(total.accessKeyId) }),
  );
}

export function ledger({ db }: Admin, input: unknown): Promise<PageOf<LedgerView>> {
  return viewPage(
    listLedger(db, parseInput(fields(paging), input)),
    (row) => ({ ...row, at: isoTime(row.at) }),
  );
}

export function auditTrail({ db }: Admin, input: unknown): Promise<PageOf<AuditView>> {
  return viewPage(
    listAudit(db, parseInput(fields(paging), input)),
    (entry) => ({ ...entry, at: isoTime(entry.at) }),
  );
}
