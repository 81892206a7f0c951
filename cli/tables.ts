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
    state: ({ state, disabledReason, cooldownUntil }) =>
      state + (disabledReason === "rejected" ? " (rejected by the provider)" : "") +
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

const spending = (provider: View.Provider) => ({ usedToday, dailyLimits }: View.AccessKeyView): string =>
  [usedToday[provider], dailyLimits[provider] ?? []].flat().join(" of ");

export const accessKeys = (keys: View.AccessKeyView[]): string =>
  table(keys, {
    id: (key) => key.id,
    name: (key) => key.name,
    state: (key) => key.state,
    workspace: (key) => key.workspace,
    toolsets: (key) => key.toolsets.join(","),
    "generations today": spending("pixellab"),
    "images today": spending("ark"),
    "last used": (key) => shortTime(key.lastUsedAt),
    expires: (key) => shortTime(key.expiresAt),
  });

export const grants = (rows: View.GrantView[]): string =>
  table(rows, {
    id: (grant) => grant.id,
    "access key": (grant) => grant.accessKeyName,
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
    state: (job) => job.state,
    by: (job) => job.accessKeyName ?? job.workspace,
    spent: (job) => job.spent,
    error: (job) => job.error?.code,
  });

export const usage = (rows: View.UsageView[]): string =>
  table(rows, {
    day: (row) => row.day,
    by: (row) => row.accessKeyName ?? row.workspace,
    tool: (row) => row.tool,
    requests: (row) => row.calls,
    refused: (row) => row.refused,
    spent: (row) => row.count,
    "maybe spent": (row) => row.unknownCount,
    cost: (row) =>
      Object.entries(row.cost).map(([currency, amount]) => `${amount} ${currency}`).join(", ") || undefined,
  });

export const audit = (entries: View.AuditView[]): string =>
  table(entries, {
    at: (entry) => shortTime(entry.at),
    action: (entry) => entry.action,
    via: (entry) => entry.via,
    target: (entry) => entry.target,
    detail: (entry) => entry.detail,
  });
