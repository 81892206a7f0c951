import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Download } from "@openai/apps-sdk-ui/components/Icon";
import { type ReactNode, useState } from "react";
import { type Bar, BarChart } from "../../shared/BarChart.tsx";
import { Choice } from "../../shared/Choice.tsx";
import { download, read } from "../api/client.ts";
import { useLoad, useTask } from "../api/hooks.ts";
import {
  type Provider,
  type Status,
  type UsageSummary,
  usageSummary,
  type UsageTotal,
} from "../api/schema.ts";
import { Select } from "../ui/forms.tsx";
import { Await, Empty, Lines, Page, Panel, Stat, Stats } from "../ui/layout.tsx";
import { type Column, Table } from "../ui/Table.tsx";
import { announceFailure } from "../ui/Toast.tsx";
import { ALL_PROVIDERS, capitalised, costs, counted, number, PROVIDERS, providersOf } from "../words.ts";

/** Totals are kept for 400 days, which hold this many whole months. */
const MONTHS_KEPT = 13;

function dayName(day: string): string {
  return new Date(day).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}

function monthName(month: string): string {
  return new Date(month).toLocaleDateString("en", { month: "long", year: "numeric", timeZone: "UTC" });
}

/** A UTC date, counted from the month that `time` is in. */
function dateFrom(time: string, months: number, day: number): Date {
  const from = new Date(time);
  return new Date(Date.UTC(from.getUTCFullYear(), from.getUTCMonth() + months, day));
}

function daysOf(month: string): string[] {
  const length = dateFrom(month, 1, 0).getUTCDate();
  return Array.from({ length }, (_, index) => dateFrom(month, 0, index + 1).toISOString().slice(0, 10));
}

function barOf(day: string, unit: string, total?: UsageTotal): Bar {
  const { billed = 0, perhapsBilled = 0, reserved = 0, used = 0 } = total ?? {};
  const description = [
    `${dayName(day)}: ${counted(billed, unit)}`,
    perhapsBilled > 0 && `${number(perhapsBilled)} perhaps billed`,
    reserved > 0 && `${number(reserved)} reserved`,
  ];
  return {
    key: day,
    tick: dayName(day),
    description: description.filter(Boolean).join(", "),
    whole: used,
    parts: [billed],
  };
}

type Share = UsageTotal & { name: string; monthlyLimit?: number };

const COLUMNS: Column<Share>[] = [
  { title: "Name", cell: ({ name }) => <bdi className="font-medium">{name}</bdi> },
  { title: "Requests", end: true, cell: ({ requests }) => number(requests) },
  {
    title: "Billed",
    end: true,
    cell: ({ billed, billedCost, tokens }) => (
      <Lines
        below={[costs(billedCost), tokens > 0 && counted(tokens, "token")].filter(Boolean).join(" and ")}
      >
        {number(billed)}
      </Lines>
    ),
  },
  {
    title: "Perhaps billed",
    end: true,
    cell: (row) => <Lines below={costs(row.perhapsBilledCost)}>{number(row.perhapsBilled)}</Lines>,
  },
  { title: "Reserved", end: true, cell: ({ reserved }) => number(reserved) },
  {
    title: "Used",
    end: true,
    cell: ({ used, monthlyLimit }) => (
      <span className="font-medium">
        {number(used)}
        {monthlyLimit !== undefined && ` of ${number(monthlyLimit)}`}
      </span>
    ),
  },
];

function Shares({ by, detail, rows }: { by: string; detail?: string; rows: Share[] }): ReactNode {
  return (
    <Panel title={`By ${by}`} detail={detail}>
      <Table label={`Usage by ${by}`} columns={COLUMNS} rows={rows} empty="Nothing was spent that day." />
    </Panel>
  );
}

function Totals({ provider, total }: { provider: Provider; total?: UsageTotal }): ReactNode {
  const billed = (
    <Stat label={`${capitalised(PROVIDERS[provider].unit)}s billed`} value={number(total?.billed ?? 0)} />
  );
  if (!total) return <Stats>{billed}</Stats>;
  const [cost, perhapsCost] = [costs(total.billedCost), costs(total.perhapsBilledCost)];
  return (
    <Stats>
      {billed}
      {cost && <Stat label={provider === "ark" ? "At list prices" : "Paid from credits"} value={cost} />}
      {total.tokens > 0 && <Stat label="Description tokens, not priced" value={number(total.tokens)} />}
      {total.perhapsBilled > 0 && (
        <Stat
          label={`Perhaps billed${perhapsCost && `, ${perhapsCost}`}`}
          value={number(total.perhapsBilled)}
        />
      )}
      {total.reserved > 0 && <Stat label="Reserved" value={number(total.reserved)} />}
      <Stat label="Requests" value={number(total.requests)} />
      {total.refused > 0 && <Stat label="Refused, not billed" value={number(total.refused)} />}
    </Stats>
  );
}

interface ReportProps {
  provider: Provider;
  summary: UsageSummary;
  onDay: (day: string) => void;
}

function Report({ provider, summary, onDay }: ReportProps): ReactNode {
  const { name, unit } = PROVIDERS[provider];
  const { month, day } = summary;
  const isOwn = (row: UsageTotal): boolean => row.provider === provider;
  const byDay = summary.byDay.filter(isOwn);
  if (byDay.length === 0) {
    return (
      <Panel title={`${name} ${unit}s`}>
        <Empty>Nothing was spent on {name} in {monthName(month)}.</Empty>
      </Panel>
    );
  }
  return (
    <>
      <Panel
        title={`${name} ${unit}s`}
        detail={day
          ? `${dayName(day)} (UTC)`
          : `${monthName(month)} (UTC). Choose a bar to see one day. Grey is perhaps billed or reserved.`}
        actions={day && (
          <Button color="secondary" variant="soft" size="sm" onClick={() => onDay("")}>Show all days</Button>
        )}
      >
        <div className="grid grid-cols-1 gap-5 px-5 pb-4">
          <Totals provider={provider} total={summary.totals.find(isOwn)} />
          <BarChart
            label={`${capitalised(unit)}s by day`}
            bars={daysOf(month).map((each) => barOf(each, unit, byDay.find((row) => row.day === each)))}
            selected={day}
            onSelect={onDay}
            formatTick={(value) => Number.isInteger(value) ? number(value) : ""}
          />
        </div>
      </Panel>
      <Shares
        by="access key"
        detail="Perhaps billed: the reply or its bill was lost. Reserved: queued or being drawn. A limit counts both as used."
        rows={summary.byCaller.filter(isOwn).map((row) => ({
          ...row,
          name: row.accessKeyId || row.caller !== "local" ? row.caller : "stdio",
        }))}
      />
      <Shares by="tool" rows={summary.byTool.filter(isOwn).map((row) => ({ ...row, name: row.tool }))} />
    </>
  );
}

export function UsagePage({ status }: { status: Status }): ReactNode {
  const months = Array.from(
    { length: MONTHS_KEPT },
    (_, back) => dateFrom(status.now, -back, 1).toISOString().slice(0, 7),
  );
  const [period, setPeriod] = useState({ month: status.now.slice(0, 7), day: "" });
  const [chosen, setChosen] = useState("");
  const saving = useTask(announceFailure);
  const query = String(new URLSearchParams(period));
  const loaded = useLoad(() => read(`/usage/summary?${query}`, usageSummary), query);
  const hasSpent = (provider: Provider): boolean =>
    loaded.data?.byDay.some((row) => row.provider === provider) ?? false;
  const providers = ALL_PROVIDERS.filter((each) =>
    providersOf(status.toolsets).includes(each) || hasSpent(each)
  );
  const provider = providers.find((each) => each === chosen) ?? providers.find(hasSpent) ?? providers[0] ??
    "pixellab";
  return (
    <Page
      title="Usage"
      detail="What the pool has paid for in a calendar month, by day, access key and tool."
      actions={
        <Button
          color="secondary"
          variant="outline"
          size="lg"
          onClick={() => saving.run(() => download(`/usage/summary.csv?${query}`))}
        >
          <Download aria-hidden="true" />Download CSV
        </Button>
      }
    >
      <div className="flex flex-wrap items-end justify-between gap-3">
        <Choice
          label="Provider"
          options={providers.map((value) => ({ value, label: PROVIDERS[value].name }))}
          value={provider}
          onChange={setChosen}
        />
        <Select
          label="Month"
          options={months.map((value) => ({ value, label: monthName(value) }))}
          value={period.month}
          onChange={(month) => setPeriod({ month, day: "" })}
        />
      </div>
      <Await loaded={loaded}>
        {(summary) => (
          <Report
            provider={provider}
            summary={summary}
            onDay={(day) => setPeriod({ month: summary.month, day })}
          />
        )}
      </Await>
    </Page>
  );
}
