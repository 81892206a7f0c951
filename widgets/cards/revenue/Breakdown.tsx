import type { ReactNode } from "react";
import { SERIES_COLORS } from "../../shared/BarChart.tsx";
import { formatNumber, say } from "../kit/language.ts";
import type { Figures } from "./schema.ts";
import { words } from "./words.ts";

export const CHANNELS = ["gatewayRevenue", "cashVoucherRevenue", "discountVoucherRevenue"] as const;
const ROWS = [
  "revenue",
  ...CHANNELS,
  "reprintRevenue",
  "aiEffectRevenue",
  "paidSessions",
  "completedPaidSessions",
] as const;

const SWATCHES: Partial<Record<keyof Figures, string>> = {
  revenue: "var(--color-border-strong)",
  ...Object.fromEntries(CHANNELS.map((channel, index) => [channel, SERIES_COLORS[index]])),
};

export interface Column {
  title: string;
  figures: Figures | undefined;
}

/** The chart's legend and its numbers. Every figure is Studio's; none is added up here. */
export function Breakdown({ currency, columns }: { currency: string; columns: Column[] }): ReactNode {
  const rows = ROWS.filter((row) => columns.some(({ figures }) => figures?.[row] !== undefined));
  return (
    <table className="w-full text-xs tabular-nums xs:text-sm">
      <thead className="text-secondary">
        <tr>
          <td>{currency}</td>
          {columns.map(({ title }) => (
            <th key={title} scope="col" className="w-1/4 py-1 ps-3 text-end font-normal whitespace-nowrap">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row} className="border-t border-subtle first:font-semibold">
            <th scope="row" className="py-1 text-start [font-weight:inherit]">
              <span className="flex items-center gap-2">
                <span className="size-2.5 shrink-0 rounded-2xs" style={{ background: SWATCHES[row] }} />
                {say(words[row])}
              </span>
            </th>
            {columns.map(({ title, figures }) => {
              const value = figures?.[row];
              const minimumFractionDigits = Number.isInteger(value) ? 0 : 2;
              return (
                <td key={title} className="ps-3 text-end whitespace-nowrap">
                  {value === undefined ? "–" : formatNumber(value, { minimumFractionDigits })}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
