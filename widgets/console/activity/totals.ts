import type { Usage } from "../api/schema.ts";

const DAY_MS = 86_400_000;

export type Total = Pick<Usage, "calls" | "refused" | "count" | "unknownCount" | "cost">;
export type Share = Total & { id: string; name: string };

/** Money is summed within each currency, never across them. */
export function sum(rows: Usage[]): Total {
  const total: Total = { calls: 0, refused: 0, count: 0, unknownCount: 0, cost: {} };
  for (const row of rows) {
    for (const field of ["calls", "refused", "count", "unknownCount"] as const) total[field] += row[field];
    for (const [currency, amount] of Object.entries(row.cost)) {
      total.cost[currency] = (total.cost[currency] ?? 0) + amount;
    }
  }
  return total;
}

/** Totals by `id`, largest first. Two that share a name stay apart. */
export function shares(rows: Usage[], identify: (row: Usage) => { id: string; name: string }): Share[] {
  return [...Map.groupBy(rows, (row) => identify(row).id).values()]
    .flatMap((group) => group[0] ? { ...identify(group[0]), ...sum(group) } : [])
    .sort((a, b) => b.count - a.count);
}

/** The last `count` UTC days, oldest first. They reach the newest row even if this machine's clock is behind. */
export function lastDays(count: number, rows: Usage[]): string[] {
  const end = rows.reduce((latest, { day }) => Math.max(latest, Date.parse(day)), Date.now());
  return Array.from(
    { length: count },
    (_, index) => new Date(end - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}
