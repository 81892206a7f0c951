import type { ReactNode } from "react";
import { LIVE_MS } from "../api/hooks.ts";
import { type Job, job } from "../api/schema.ts";
import { Lines, Page, Panel, Time } from "../ui/layout.tsx";
import { type Look, StateBadge } from "../ui/StateBadge.tsx";
import { type Column, RemoteTable } from "../ui/Table.tsx";
import { duration, number } from "../words.ts";

const STATES: Record<Job["state"], Look> = {
  queued: { label: "Queued", color: "secondary" },
  running: { label: "Running", color: "info" },
  done: { label: "Done", color: "success" },
  failed: { label: "Failed", color: "danger" },
  unknown: { label: "Outcome unknown", color: "warning" },
};

function elapsed({ createdAt, endedAt }: Job): string {
  return duration((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(createdAt));
}

const COLUMNS: Column<Job>[] = [
  {
    title: "Job",
    cell: ({ what, tool, id }) => (
      <Lines
        below={
          <code>
            {tool} · <span className="select-all">{id}</span>
          </code>
        }
      >
        <p dir="auto" className="line-clamp-2 max-w-md font-medium">{what}</p>
      </Lines>
    ),
  },
  {
    title: "State",
    cell: ({ state, error, progress, endedAt }) => (
      <div className="lg:w-44">
        <Lines below={endedAt ? error?.message : progress}>
          <StateBadge look={STATES[state]} />
        </Lines>
      </div>
    ),
  },
  {
    title: "Caller",
    cell: ({ accessKeyName, workspace }) => (
      <bdi className="block lg:min-w-24">{accessKeyName ?? workspace ?? "Studio user"}</bdi>
    ),
  },
  { title: "Started", cell: (row) => <Time at={row.createdAt} /> },
  { title: "Time", end: true, cell: (row) => <span className="whitespace-nowrap">{elapsed(row)}</span> },
  // A Studio job is paid for by its own account, and we are not told how much.
  { title: "Spent", end: true, cell: ({ workspace, spent }) => workspace && number(spent) },
];

export function JobsPage(): ReactNode {
  const shared = { item: job, columns: COLUMNS, everyMs: LIVE_MS };
  return (
    <Page title="Jobs" detail="Slow and paid work, as it happens. Spending is in generations or images.">
      <Panel title="Under way">
        <RemoteTable
          {...shared}
          label="Jobs under way"
          path="/jobs?open=true"
          empty="Nothing is running or queued."
        />
      </Panel>
      <Panel title="All jobs of the last 7 days">
        <RemoteTable
          {...shared}
          label="Recent jobs"
          path="/jobs"
          empty="No jobs yet. One appears when a client makes something."
        />
      </Panel>
    </Page>
  );
}
