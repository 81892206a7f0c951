import type { ReactNode } from "react";
import { type AuditEntry, auditEntry } from "../api/schema.ts";
import { Lines, Page, Panel } from "../ui/layout.tsx";
import { type Column, RemoteTable } from "../ui/Table.tsx";
import { dateAndTime } from "../words.ts";

const ACTIONS: Record<string, string> = {
  "mcp_key.create": "Access key created",
  "mcp_key.rotate": "Access key rotated",
  "mcp_key.revoke": "Access key revoked",
  "provider_key.add": "Provider key added",
  "provider_key.disable": "Provider key disabled",
  "provider_key.enable": "Provider key enabled",
  "provider_key.refresh": "Provider key refreshed",
  "provider_key.remove": "Provider key removed",
  "grant.revoke": "App disconnected",
  "session.start": "Signed in",
  "session.end": "Signed out",
};

const WAYS: Record<string, string> = { api: "Admin API", console: "Console", command: "Command line" };

const COLUMNS: Column<AuditEntry>[] = [
  { title: "Change", cell: ({ action }) => <span className="font-medium">{ACTIONS[action] ?? action}</span> },
  {
    title: "Subject",
    cell: ({ detail, target }) =>
      (detail || target) && (
        <Lines below={target && <code>{target}</code>}>
          <bdi>{detail}</bdi>
        </Lines>
      ),
  },
  { title: "Through", cell: ({ via }) => <span className="whitespace-nowrap">{WAYS[via] ?? via}</span> },
  {
    title: "When",
    end: true,
    cell: ({ at }) => <time dateTime={at} className="whitespace-nowrap">{dateAndTime(at)}</time>,
  },
];

export function AuditPage(): ReactNode {
  return (
    <Page
      title="Audit log"
      detail="Every change made in this console, through the admin API or by a command."
    >
      <Panel title="Newest first">
        <RemoteTable
          label="Audit log"
          path="/audit"
          item={auditEntry}
          columns={COLUMNS}
          empty="Nothing has been changed yet."
        />
      </Panel>
    </Page>
  );
}
