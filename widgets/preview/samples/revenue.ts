import { type Data, type Sample, samplesOf } from "./sample.ts";

export function revenueSamples(): Sample[] {
  const sample = samplesOf("revenue", "get_revenue_summary");
  const figures = (currency: string, price: number, sessions: number, seed: number): Data => {
    const [cash, discount] = [.24 + .08 * Math.sin(seed), .07].map((share) =>
      Math.round(sessions * share)
    ) as [number, number];
    return {
      currency,
      revenue: sessions * price,
      gatewayRevenue: (sessions - cash - discount) * price,
      cashVoucherRevenue: cash * price,
      discountVoucherRevenue: discount * price,
      reprintRevenue: Math.round(sessions / 20) * price,
      aiEffectRevenue: Math.round(sessions / 9) * price,
      paidSessions: sessions,
      completedPaidSessions: Math.round(sessions * .97),
    };
  };
  const series = (
    currency: string,
    price: number,
    periods: [string, number][],
  ): { buckets: Data[]; total: Data } => {
    const rows = periods.map(([, sessions], index) => figures(currency, price, sessions, index));
    const sums = Object.keys(rows[0] ?? {}).map((
      key,
    ) => [key, rows.reduce((sum, row) => sum + Number(row[key]), 0)]);
    const buckets = rows.map((row, index) => ({ period: periods[index]?.[0], ...row })).reverse();
    return { buckets, total: { ...Object.fromEntries(sums), currency } };
  };
  const months = [212, 188, 264, 301, 356, 420, 388, 472, 410, 455, 538, 642]
    .map((sessions, index): [string, number] => [`2026-${String(index + 1).padStart(2, "0")}`, sessions]);
  const days = Array.from({ length: 45 }, (_, index): [string, number] => [
    new Date(Date.UTC(2026, 10, 1 + index)).toJSON().slice(0, 10),
    Math.round(14 + 9 * Math.cos(index * 2 * Math.PI / 7) + index / 5),
  ]).filter((_, index) => index % 11 !== 5);
  const [rupiah, dollars, daily] = [
    series("IDR", 35_000, months),
    series("USD", 4.5, months.slice(8)),
    series("IDR", 35_000, days),
  ];
  const twoSeasons = series("IDR", 35_000, [["2026-06-10", 12], ["2026-06-12", 7], ["2026-12-01", 21], [
    "2026-12-09",
    16,
  ]]);
  const summary = { scope: "account", note: "The whole account.", found: true, groupBy: "month" };
  return [
    sample("by month, two currencies", {
      ...summary,
      from: "2026-01-01",
      to: "2026-12-31",
      buckets: [...rupiah.buckets, ...dollars.buckets],
      totals: [rupiah.total, dollars.total],
    }),
    sample("by day", {
      ...summary,
      groupBy: "day",
      from: "2026-11-01",
      buckets: daily.buckets,
      totals: [daily.total],
    }),
    sample("by day, with a long silence", {
      ...summary,
      groupBy: "day",
      buckets: twoSeasons.buckets,
      totals: [twoSeasons.total],
    }),
    sample("figures missing", {
      ...summary,
      buckets: [{ period: "2026-08", currency: "USD", revenue: 1250.5 }],
    }),
    sample("short of the lifetime total", {
      ...summary,
      buckets: dollars.buckets,
      totals: [dollars.total],
      reconciliation: { coversLifetimeTotal: false, unaccounted: 310 },
    }),
    sample("none", { ...summary, found: false, buckets: [], totals: [] }),
  ];
}
