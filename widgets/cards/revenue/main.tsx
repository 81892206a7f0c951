import { Button } from "@openai/apps-sdk-ui/components/Button";
import { BarChart as ChartIcon, ChevronLeft, ChevronRight } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useState } from "react";
import { type Bar, BarChart } from "../../shared/BarChart.tsx";
import { Choice } from "../../shared/Choice.tsx";
import { Card, Header } from "../kit/Card.tsx";
import { formatMoney, formatNumber, locale, say } from "../kit/language.ts";
import { mount } from "../kit/mount.tsx";
import { Breakdown, CHANNELS } from "./Breakdown.tsx";
import { isBreak, periodLabel, timeline } from "./periods.ts";
import { type Bucket, type Figures, type RevenueSummary, revenueSummary } from "./schema.ts";
import { words } from "./words.ts";

const BARS_PER_PAGE = 31;

const fullLabel = (period: string): string => periodLabel(period, locale(), "full");

function revenueOf(figures: Figures | undefined): string {
  return figures?.revenue === undefined
    ? say(words.notReported)
    : formatMoney(figures.revenue, figures.currency);
}

function rangeOf(summary: RevenueSummary): string {
  const [from, to] = [summary.from, summary.to].map((date) => date && fullLabel(date.slice(0, 10)));
  if (from) return to ? `${from} – ${to}` : say(words.since, { from });
  if (to) return say(words.until, { to });
  return say(summary.reconciliation?.coversLifetimeTotal === false ? words.notAllTime : words.allTime);
}

function barOf(period: string, bucket: Bucket | undefined): Bar {
  if (isBreak(period)) {
    return { key: period, tick: "", description: say(words.gap), whole: 0, parts: [], isBreak: true };
  }
  return {
    key: period,
    tick: periodLabel(period, locale(), "short"),
    description: `${fullLabel(period)}: ${bucket ? revenueOf(bucket) : say(words.noActivity)}`,
    whole: bucket?.revenue ?? 0,
    parts: CHANNELS.map((channel) => bucket?.[channel] ?? 0),
  };
}

function Periods(
  { currency, buckets, total }: { currency: string; buckets: Bucket[]; total?: Figures },
): ReactNode {
  const byPeriod = new Map(buckets.flatMap((bucket) => bucket.period ? [[bucket.period, bucket]] : []));
  const periods = timeline([...byPeriod.keys()]);
  const [end, setEnd] = useState(periods.length);
  const [picked, setPicked] = useState<string>();
  const shown = periods.slice(Math.max(0, end - BARS_PER_PAGE), end);
  const selected = shown.find((period) => period === picked) ?? shown.findLast((period) => !isBreak(period));
  const periodColumn = selected ? [{ title: fullLabel(selected), figures: byPeriod.get(selected) }] : [];
  const quiet = { color: "secondary", variant: "ghost", size: "xs", uniform: true } as const;
  const pager = periods.length > BARS_PER_PAGE && (
    <span className="flex gap-1">
      <Button
        {...quiet}
        aria-label={say(words.earlier)}
        disabled={end <= BARS_PER_PAGE}
        onClick={() => setEnd(end - BARS_PER_PAGE)}
      >
        <ChevronLeft />
      </Button>
      <Button
        {...quiet}
        aria-label={say(words.later)}
        disabled={end >= periods.length}
        onClick={() => setEnd(end + BARS_PER_PAGE)}
      >
        <ChevronRight />
      </Button>
    </span>
  );
  return (
    <>
      {selected && (
        <BarChart
          label={say(words.byPeriod)}
          bars={shown.map((period) => barOf(period, byPeriod.get(period)))}
          selected={selected}
          onSelect={setPicked}
          formatTick={(value) => formatNumber(value, { notation: "compact" })}
        />
      )}
      <Breakdown
        corner={pager || currency}
        columns={[...periodColumn, { title: say(words.total), figures: total }]}
      />
    </>
  );
}

function Revenue({ data }: { data: RevenueSummary }): ReactNode {
  const currencies = [...new Set([...data.totals, ...data.buckets].map((row) => row.currency ?? ""))];
  const [currency, setCurrency] = useState(currencies[0]);
  if (currency === undefined) {
    const title = say(data.found === false ? words.none : words.notReported);
    return (
      <Card>
        <Header icon={<ChartIcon />} kind={say(words.heading)} title={title} detail={rangeOf(data)} />
      </Card>
    );
  }
  const inCurrency = (row: Figures): boolean => (row.currency ?? "") === currency;
  const total = data.totals.find(inCurrency);
  return (
    <Card>
      <header className="grid grid-cols-[1fr_fit-content(60%)] items-center gap-x-2">
        <h1 className="text-sm leading-4 text-secondary">{say(words.heading)}</h1>
        {currencies.length > 1 && (
          <Choice
            label={say(words.currency)}
            options={currencies.map((value) => ({ value, label: value || say(words.notReported) }))}
            value={currency}
            onChange={setCurrency}
          />
        )}
        <div aria-live="polite" className="col-span-full">
          <p className="heading-lg tabular-nums">{revenueOf(total)}</p>
          <p className="text-sm text-secondary">{rangeOf(data)}</p>
        </div>
      </header>
      <Periods key={currency} currency={currency} buckets={data.buckets.filter(inCurrency)} total={total} />
    </Card>
  );
}

mount(revenueSummary, Revenue, { readOnly: true });
