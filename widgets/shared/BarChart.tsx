import { type ReactNode, useId } from "react";

export interface Bar {
  key: string;
  /** Under the bar, where there is room. */
  tick: string;
  /** What a screen reader says. */
  description: string;
  /** Drawn in grey behind the parts, which need not add up to it. */
  whole: number;
  /** Stacked from the bottom, coloured by `SERIES_COLORS`. */
  parts: number[];
  /** It marks a stretch of the axis that is left out, and cannot be selected. */
  isBreak?: boolean;
}

interface BarChartProps {
  label: string;
  bars: Bar[];
  selected: string | undefined;
  onSelect: (key: string) => void;
  formatTick: (value: number) => string;
}

const MAX_TICKS = 5;

export const SERIES_COLORS = ["var(--series-1)", "var(--series-2)", "var(--series-3)"];

/** The least round number, with a round half, that is at least `value`. */
function axisTop(value: number): number {
  if (value <= 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8].find((step) => step * unit >= value) ?? 10);
}

/** The bars to label, with room between them. A break is about as wide as that room. */
function labelled(bars: Bar[], breakWidth: number): Set<Bar> {
  const widthOf = ({ isBreak }: Bar): number => isBreak ? breakWidth : 1;
  const every = Math.ceil(bars.reduce((sum, bar) => sum + widthOf(bar), 0) / MAX_TICKS);
  const chosen = new Set<Bar>();
  let untilNext = bars.some(({ isBreak }) => isBreak) ? 0 : Math.floor((every - 1) / 2);
  for (const bar of bars) {
    if (!bar.isBreak && untilNext <= 0) {
      chosen.add(bar);
      untilNext = every;
    }
    untilNext -= widthOf(bar);
  }
  return chosen;
}

/** Stacked bars. Each is a radio button, so the arrow keys walk through them. */
export function BarChart({ label, bars, selected, onSelect, formatTick }: BarChartProps): ReactNode {
  const group = useId();
  const top = axisTop(Math.max(...bars.flatMap((bar) => [bar.whole, bar.parts.reduce((a, b) => a + b, 0)])));
  const height = (value: number): string => `${Math.max(0, value) / top * 100}%`;
  const breakWidth = Math.ceil(bars.length / (MAX_TICKS - 1));
  const ticks = labelled(bars, breakWidth);
  return (
    <div className="flex gap-2 pt-2 pb-6 text-xs whitespace-nowrap text-secondary tabular-nums">
      <div aria-hidden="true" className="flex flex-col items-end justify-between leading-0">
        {[top, top / 2, 0].map((value) => <span key={value}>{formatTick(value)}</span>)}
      </div>
      <div
        role="radiogroup"
        aria-label={label}
        className="relative flex h-26 min-w-0 flex-1 justify-around border-y border-default xs:h-32"
      >
        <div className="absolute inset-x-0 top-1/2 border-t border-subtle" />
        {bars.map((bar) =>
          bar.isBreak
            ? (
              <span
                key={bar.key}
                role="img"
                aria-label={bar.description}
                title={bar.description}
                className="relative min-w-0 basis-0"
                style={{ flexGrow: breakWidth }}
              >
                <span className="absolute -inset-y-1.5 start-1/2 w-2 -skew-x-6 border-x border-dashed border-strong bg-surface" />
              </span>
            )
            : (
              <label
                key={bar.key}
                className="relative flex max-w-24 min-w-0 flex-1 cursor-pointer justify-center hover:bg-primary-surface has-checked:bg-primary-surface"
              >
                <input
                  type="radio"
                  className="sr-only"
                  name={group}
                  aria-label={bar.description}
                  checked={bar.key === selected}
                  onChange={() => onSelect(bar.key)}
                />
                <span className="relative flex w-2/3 max-w-12 flex-col-reverse">
                  <span
                    className="absolute bottom-0 w-full rounded-t-xs bg-(--color-border-strong)"
                    style={{ height: height(bar.whole) }}
                  />
                  {bar.parts.map((part, series) => (
                    <span
                      key={series}
                      className="relative last:rounded-t-xs"
                      style={{ height: height(part), background: SERIES_COLORS[series] }}
                    />
                  ))}
                </span>
                {ticks.has(bar) && (
                  <span aria-hidden="true" className="absolute top-full mt-1.5 max-xs:text-2xs">
                    {bar.tick}
                  </span>
                )}
              </label>
            )
        )}
      </div>
    </div>
  );
}
