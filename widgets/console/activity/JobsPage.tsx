import { type ReactNode, useState } from "react";
import { LIVE_MS, useOptions } from "../api/hooks.ts";
import { accessKey, type Job, job, type Status } from "../api/schema.ts";
import { Picture } from "../library/Picture.tsx";
import { RowAction, RowActions, Select } from "../ui/forms.tsx";
import { Lines, Page, Panel, Time } from "../ui/layout.tsx";
import { StateBadge } from "../ui/StateBadge.tsx";
import { type Column, RemoteTable } from "../ui/Table.tsx";
import { askToCancel, showJob } from "./JobDialog.tsx";
import { billOf, callerOf, canCancel, causesOf, elapsed, JOB_STATES, lookOf } from "./jobs.ts";

/** The rest are in the job's dialog. */
const CAUSES_LISTED = 2;
const ALL = { value: "", label: "All" };
const STATE_OPTIONS = [
  ALL,
  ...Object.entries(JOB_STATES).map(([value, { label }]) => ({ value, label })),
  { value: "partial", label: "Partly done" },
];

function Subject({ row }: { row: Job }): ReactNode {
  const [first] = row.assetIds;
  return (
    <div className="flex items-center gap-3">
      {first && <Picture id={first} size="thumbnail" version={row.state} className="size-12 rounded-lg" />}
      <Lines below={<code>{row.tool}</code>}>
        <p dir="auto" className="line-clamp-2 max-w-md font-medium">
          {row.prompt?.slice(0, 300) || row.what}
        </p>
      </Lines>
    </div>
  );
}

const COLUMNS: Column<Job>[] = [
  { title: "Job", cell: (row) => <Subject row={row} /> },
  {
    title: "State",
    cell: (row) => (
      <div className="lg:w-44">
        <Lines
          below={causesOf(row).slice(0, CAUSES_LISTED).map((cause) => (
            <p key={cause} className="line-clamp-3">{cause}</p>
          ))}
        >
          <StateBadge look={lookOf(row)} />
        </Lines>
      </div>
    ),
  },
  { title: "Caller", cell: (row) => <bdi className="block lg:min-w-18">{callerOf(row)}</bdi> },
  {
    title: "Started",
    cell: (row) => (
      <Lines below={<span className="whitespace-nowrap">{row.endedAt ? "took" : "for"} {elapsed(row)}</span>}>
        <Time at={row.createdAt} />
      </Lines>
    ),
  },
  {
    title: "Bill",
    cell: (row) =>
      billOf(row).length > 0 && (
        <div className="grid gap-1">
          {billOf(row).map(([label, amount]) => (
            <Lines key={label} below={label !== "Billed" && label.toLowerCase()}>
              <span className="whitespace-nowrap">{amount}</span>
            </Lines>
          ))}
        </div>
      ),
  },
  {
    cell: (row) => (
      <RowActions>
        {canCancel(row) && (
          <RowAction
            danger
            verb="Cancel"
            subject={row.what}
            onClick={() => askToCancel(row)}
          />
        )}
        <RowAction verb="Open" subject={row.what} onClick={() => showJob(row)} />
      </RowActions>
    ),
  },
];

export function JobsPage({ status }: { status: Status }): ReactNode {
  const [state, setState] = useState("");
  const [caller, setCaller] = useState("");
  const { data: keys = [], more } = useOptions("/mcp-keys", accessKey);
  const callers = [
    ALL,
    ...keys.map(({ id, label }) => ({ value: id, label })).sort((a, b) => a.label.localeCompare(b.label)),
    { value: "local", label: "stdio" },
    ...status.toolsets.includes("studio") ? [{ value: "studio", label: "Studio users" }] : [],
  ];
  const query = new URLSearchParams({ state, caller });
  const isFiltered = Boolean(state || caller);
  return (
    <Page title="Jobs" detail="Slow and paid work, as it happens.">
      <div className="grid max-w-lg grid-cols-2 gap-3">
        <Select label="State" options={STATE_OPTIONS} value={state} onChange={setState} />
        <Select label="Caller" options={callers} value={caller} onChange={setCaller} onMore={more} />
      </div>
      {!state && (
        <Panel title="Under way">
          <RemoteTable
            key={caller}
            item={job}
            columns={COLUMNS}
            everyMs={LIVE_MS}
            label="Jobs under way"
            path={`/jobs?open=true&${query}`}
            empty="Nothing is running or queued."
          />
        </Panel>
      )}
      <Panel title="The last 7 days">
        <RemoteTable
          key={String(query)}
          item={job}
          columns={COLUMNS}
          // A filter may read hundreds of jobs, so it is repeated less often.
          everyMs={isFiltered ? undefined : LIVE_MS}
          label="Recent jobs"
          path={`/jobs?${query}`}
          empty={isFiltered ? "No job matches." : "No jobs yet. One appears when a client makes something."}
        />
      </Panel>
    </Page>
  );
}
