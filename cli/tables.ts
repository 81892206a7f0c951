/** The admin operations' results as text for a terminal. */
import type * as View from "../core/admin/views.ts";
import { shortTime, table } from "./output.ts";

function balance(left: { generations: number; credits: number } | undefined): string | undefined {
  return left && `${left.generations} generations, $${left.credits.toFixed(2)}`;
}

const slots = ({ inUse, limit }: View.Slots): string => `${inUse}/${limit}`;

export const providerKeys = (keys: View.ProviderKeyView[]): string =>
  table(keys, {
    id: (key) => key.id,
    provider: (key) => key.provider,
    key: (key) => key.masked,
    from: (key) => key.source,
    slots: (key) => slots(key.slots),
    balance: (key) => balance(key.balance),
    state: ({ state, unverified, disabledReason, cooldownUntil }) =>
      (unverified ? `unverified: ${unverified}` : state) +
      (disabledReason === "rejected" ? " (rejected by the provider)" : "") +
      (cooldownUntil ? ` until ${shortTime(cooldownUntil)}` : ""),
  });

export const addedKeys = (results: View.AddedKey[]): string =>
  table(results, {
    key: (result) => result.masked,
    outcome: (result) => result.outcome,
    id: (result) => result.id,
    why: (result) => result.message,
  });

export const pools = (providers: View.PoolHealth[]): string =>
  table(providers, {
    provider: (pool) => pool.provider,
    keys: ({ states }) =>
      Object.entries(states).filter(([, count]) => count).map(([state, count]) => `${count} ${state}`).join(
        ", ",
      ) ||
      "none",
    slots: (pool) => slots(pool.slots),
    left: (pool) => balance(pool.quota),
    cooldowns: ({ cooldowns }) =>
      cooldowns.map(({ masked, reason, until }) => `${masked} ${reason} until ${shortTime(until)}`).join(
        ", ",
      ) ||
      undefined,
  });

function outOf(used: number, limit: number | undefined): string {
  return limit === undefined ? String(used) : `${used} of ${limit}`;
}

function costs(amounts: View.Costs): string | undefined {
  return Object.entries(amounts).map(([currency, amount]) => `${amount} ${currency}`).join(", ") || undefined;
}

export const accessKeys = (keys: View.AccessKeyView[]): string =>
  table(keys, {
    id: (key) => key.id,
    name: (key) => key.name,
    state: (key) => key.state,
    workspace: (key) => key.workspace,
    toolsets: (key) => key.toolsets.join(","),
    "generations today": (key) => outOf(key.usedToday.pixellab, key.dailyLimits.pixellab),
    "generations this month": (key) => outOf(key.usedThisMonth.pixellab, key.monthlyLimits.pixellab),
    "images today": (key) => outOf(key.usedToday.ark, key.dailyLimits.ark),
    "images this month": (key) => outOf(key.usedThisMonth.ark, key.monthlyLimits.ark),
    "last used": (key) => shortTime(key.lastUsedAt),
    expires: (key) => shortTime(key.expiresAt),
  });

export const grants = (rows: View.GrantView[]): string =>
  table(rows, {
    id: (grant) => grant.id,
    "access key": (grant) => grant.accessKeyLabel,
    client: (grant) => grant.clientName,
    at: (grant) => grant.redirectHost,
    endpoint: (grant) => grant.resource,
    renewed: (grant) => shortTime(grant.lastUsedAt),
  });

export const jobs = (rows: View.JobView[]): string =>
  table(rows, {
    started: (job) => shortTime(job.createdAt),
    id: (job) => job.id,
    tool: (job) => job.tool,
    state: ({ state, made, asked }) => state === "done" && made < asked ? `${made} of ${asked}` : state,
    by: (job) => job.accessKeyLabel ?? job.workspace,
    spent: (job) => job.spent,
    error: (job) => job.error?.code ?? (job.problems.map(({ code }) => code).join(", ") || undefined),
  });

export const usage = (rows: View.UsageView[]): string =>
  table(rows, {
    day: (row) => row.day,
    by: (row) => row.accessKeyLabel ?? row.workspace,
    tool: (row) => row.tool,
    requests: (row) => row.calls,
    refused: (row) => row.refused,
    spent: (row) => row.count,
    "maybe spent": (row) => row.unknownCount,
    cost: (row) => costs(row.cost),
  });

export const usageSummary = ({ byCaller, totals }: View.UsageSummary): string =>
  table<View.CallerUsage>([...byCaller, ...totals.map((total) => ({ ...total, caller: "(total)" }))], {
    by: (row) => row.caller,
    unit: (row) => row.provider === "ark" ? "images" : "generations",
    billed: (row) => row.billed,
    "perhaps billed": (row) => row.perhapsBilled,
    reserved: (row) => row.reserved,
    used: (row) => outOf(row.used, row.monthlyLimit),
    tokens: (row) => row.tokens || undefined,
    cost: (row) => costs(row.billedCost),
    "perhaps cost": (row) => costs(row.perhapsBilledCost),
  });

export const audit = (entries: View.AuditView[]): string =>
  table(entries, {
    at: (entry) => shortTime(entry.at),
    action: (entry) => entry.action,
    via: (entry) => entry.via,
    target: (entry) => entry.target,
    detail: (entry) => entry.detail,
    changes: ({ changes }) =>
      changes?.map(({ field, from = "none", to = "none" }) => `${field}: ${from} -> ${to}`).join("; "),
  });
