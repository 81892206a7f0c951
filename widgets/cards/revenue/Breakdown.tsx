import type { ReactNode } from "react";
import { SERIES_COLORS } from "../../shared/BarChart.tsx";
import { formatNumber, say } from "../kit/language.ts";
import type { Figures } from "./schema.ts";
import { words } from "./words.ts";

export const CHANNELS = ["gatewayRevenue", "cashVoucherRevenue", "discountVoucherRevenue"] as const;
const ROWS = ["revenue", ...CHANNELS, "aiEffectRevenue", "paidSessions"] as const;

const SWATCHES: Partial<Record<keyof Figures, string>> = {
  revenue: "var(--color-border-strong)",
  ...Object.fromEntries(CHANNELS.map((channel, index) => [channel, SERIES_COLORS[index]])),
};

interface Column {
  title: string;
  figures: Figures | undefined;
}

/** The chart's legend and its numbers. Every figure is Studio's; none is added up here. */
export function Breakdown({ corner, columns }: { corner: ReactNode; columns: Column[] }): ReactNode {
  const rows = ROWS.filter((row) => columns.some(({ figures }) => figures?.[row] !== undefined));
  return (
    <table className="w-full text-xs tabular-nums xs:text-sm">
      <thead className="text-secondary">
        <tr>
          <td>{corner}</td>
          {columns.map(({ title }) => (
            <th key={title} scope="col" className="py-1 ps-2 xs:w-1/4 text-end font-normal whitespace-nowrap">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row} className="border-t border-subtle first:font-semibold">
            <th scope="row" className="py-0.5 text-start [font-weight:inherit]">
              <span className="flex items-center gap-1.5 max-xs:leading-3.5 min-h-5">
                <span className="size-2.5 shrink-0 rounded-2xs" style={{ background: SWATCHES[row] }} />
                {say(words[row])}
              </span>
            </th>
            {columns.map(({ title, figures }) => {
              const value = figures?.[row];
              const minimumFractionDigits = Number.isInteger(value) ? 0 : 2;
              return (
                <td key={title} className="ps-2 text-end whitespace-nowrap">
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
