import { Button } from "@openai/apps-sdk-ui/components/Button";
import { type ReactNode, useState } from "react";
import { type Bar, BarChart } from "../../shared/BarChart.tsx";
import { Choice } from "../../shared/Choice.tsx";
import { readAll } from "../api/client.ts";
import { useLoad } from "../api/hooks.ts";
import { type Provider, type Status, type Usage, usage } from "../api/schema.ts";
import { Await, Empty, Lines, Page, Panel, Stat, Stats } from "../ui/layout.tsx";
import { type Column, Table } from "../ui/Table.tsx";
import { counted, money, number, PROVIDERS, providersOf } from "../words.ts";
import { lastDays, type Share, shares, sum, type Total } from "./totals.ts";

const PERIODS = ["7", "30", "90"].map((value) => ({ value, label: `${value} days` }));

function dayName(day: string): string {
  return new Date(day).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}

function costOf({ cost }: Total): string {
  return Object.entries(cost).map(([currency, amount]) => money(amount, currency)).join(" + ");
}

function barOf(day: string, rows: Usage[], unit: string): Bar {
  const { count, unknownCount } = sum(rows);
  const perhaps = unknownCount > 0 ? `, and ${number(unknownCount)} that may have been billed` : "";
  const description = `${dayName(day)}: ${counted(count, unit)}${perhaps}`;
  return { key: day, tick: dayName(day), description, whole: count + unknownCount, parts: [count] };
}

function Shares({ by, rows, units }: { by: string; rows: Share[]; units: string }): ReactNode {
  const columns: Column<Share>[] = [
    { title: "Name", cell: ({ name }) => <bdi className="font-medium">{name}</bdi> },
    { title: "Requests", end: true, cell: ({ calls }) => number(calls) },
    { title: units, end: true, cell: (share) => <Lines below={costOf(share)}>{number(share.count)}</Lines> },
  ];
  return (
    <Panel title={`By ${by}`}>
      <Table
        narrow
        label={`Usage by ${by}`}
        columns={columns}
        rows={rows}
        empty="Nothing was spent that day."
      />
    </Panel>
  );
}

function Report({ provider, days, rows }: { provider: Provider; days: string[]; rows: Usage[] }): ReactNode {
  const [day, setDay] = useState<string>();
  const { name, unit } = PROVIDERS[provider];
  const units = `${unit.charAt(0).toUpperCase()}${unit.slice(1)}s`;
  if (rows.length === 0) {
    return (
      <Panel title={`${name} ${unit}s`}>
        <Empty>Nothing was spent on {name} in the last {days.length} days.</Empty>
      </Panel>
    );
  }
  const byDay = Map.groupBy(rows, (row) => row.day);
  const shown = day ? byDay.get(day) ?? [] : rows;
  const total = sum(shown);
  const byKey = shares(shown, (row) => ({
    id: row.accessKeyId ?? row.workspace,
    name: row.accessKeyName ?? row.workspace,
  }));
  return (
    <>
      <Panel
        title={`${name} ${unit}s`}
        detail={day
          ? `${dayName(day)} (UTC)`
          : `The last ${days.length} days (UTC). Choose a bar to see one day.`}
        actions={day && (
          <Button color="secondary" variant="soft" size="sm" onClick={() => setDay(undefined)}>
            Show all days
          </Button>
        )}
      >
        <div className="grid grid-cols-1 gap-5 px-5 pb-4">
          <Stats>
            <Stat label={units} value={number(total.count)} />
            {costOf(total) && <Stat label="Estimated cost" value={costOf(total)} />}
            <Stat label="Requests" value={number(total.calls)} />
            {total.refused > 0 && <Stat label="Refused, not billed" value={number(total.refused)} />}
            {total.unknownCount > 0 && (
              <Stat label="Perhaps billed (grey)" value={number(total.unknownCount)} />
            )}
          </Stats>
          <BarChart
            label={`${units} by day`}
            bars={days.map((each) => barOf(each, byDay.get(each) ?? [], unit))}
            selected={day}
            onSelect={setDay}
            formatTick={(value) => Number.isInteger(value) ? number(value) : ""}
          />
        </div>
      </Panel>
      <div className="grid grid-cols-1 items-start gap-5 md:grid-cols-2">
        <Shares by="access key" units={units} rows={byKey} />
        <Shares by="tool" units={units} rows={shares(shown, ({ tool }) => ({ id: tool, name: tool }))} />
      </div>
    </>
  );
}

export function UsagePage({ status }: { status: Status }): ReactNode {
  const providers = providersOf(status.toolsets);
  const [period, setPeriod] = useState("30");
  const [chosen, setChosen] = useState("");
  const loaded = useLoad(
    async () => ({ length: Number(period), rows: await readAll(`/usage?days=${period}`, usage) }),
    period,
  );
  const provider = providers.find((each) => each === chosen) ??
    providers.find((each) => loaded.data?.rows.some((row) => row.provider === each)) ?? providers[0] ??
    "pixellab";
  return (
    <Page title="Usage" detail="What the pool has paid for, by day, access key and tool.">
      <div className="flex flex-wrap justify-between gap-3">
        <Choice
          label="Provider"
          options={providers.map((value) => ({ value, label: PROVIDERS[value].name }))}
          value={provider}
          onChange={setChosen}
        />
        <Choice label="Period" options={PERIODS} value={period} onChange={setPeriod} />
      </div>
      <Await loaded={loaded}>
        {({ length, rows }) => (
          <Report
            key={provider + length}
            provider={provider}
            days={lastDays(length, rows)}
            rows={rows.filter((row) => row.provider === provider)}
          />
        )}
      </Await>
    </Page>
  );
}
