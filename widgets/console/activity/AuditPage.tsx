import type { ReactNode } from "react";
import { type AuditEntry, auditEntry } from "../api/schema.ts";
import { KEY_STATES } from "../pool/states.ts";
import { Page, Panel } from "../ui/layout.tsx";
import { type Column, RemoteTable } from "../ui/Table.tsx";
import { dateAndTime, FIELDS, number, PROVIDERS, providersOf } from "../words.ts";

const ACTIONS: Record<string, string> = {
  "mcp_key.create": "Access key created",
  "mcp_key.edit": "Access key edited",
  "mcp_key.rotate": "Access key rotated",
  "mcp_key.revoke": "Access key revoked",
  "provider_key.add": "Provider key added",
  "provider_key.disable": "Provider key disabled",
  "provider_key.enable": "Provider key enabled",
  "provider_key.refresh": "Provider key refreshed",
  "provider_key.remove": "Provider key removed",
  "grant.revoke": "App disconnected",
  "job.cancel": "Job cancelled",
  "jobs.release": "Held jobs released",
  "assets.import": "Assets imported",
  "asset.delete": "Asset deleted",
  "backup.create": "Backup made",
  "backup.restore": "Backup restored",
  "session.start": "Signed in",
  "session.end": "Signed out",
};

const WAYS: Record<string, string> = { api: "Admin API", console: "Console", command: "Command line" };

const CHANGED: Record<string, string> = {
  ...FIELDS,
  expiresAt: "Expires",
  state: "State",
  added: "Assets added",
};
const STATES: Record<string, { label: string }> = KEY_STATES;

function valueOf(field: string, value: string | number | undefined): string {
  if (value === undefined) return field === "expiresAt" ? "never" : "no limit";
  if (typeof value === "number") return number(value);
  if (field === "expiresAt") return dateAndTime(value);
  if (field === "toolsets") {
    return providersOf(value.split(", ")).map((provider) => PROVIDERS[provider].name).join(", ");
  }
  return field === "state" ? STATES[value]?.label ?? value : value;
}

function subjectOf({ accessKeyLabel, provider, detail, target }: AuditEntry): string | undefined {
  return accessKeyLabel ?? (provider ? `${PROVIDERS[provider].name} key ${detail}` : detail ?? target);
}

const COLUMNS: Column<AuditEntry>[] = [
  { title: "Change", cell: ({ action }) => <span className="font-medium">{ACTIONS[action] ?? action}</span> },
  {
    title: "Subject",
    cell: (entry) => subjectOf(entry) && <bdi title={entry.target}>{subjectOf(entry)}</bdi>,
  },
  {
    title: "Details",
    cell: ({ action, changes = [] }) =>
      changes.length > 0 && (
        <ul className="text-xs">
          {changes.map(({ field, from, to }) => (
            <li key={field}>
              <span className="text-secondary">{CHANGED[field] ?? field}:</span>{" "}
              {(from !== undefined || action === "mcp_key.edit") && (
                <>
                  <bdi>{valueOf(field, from)}</bdi>
                  {" → "}
                </>
              )}
              <bdi>{valueOf(field, to)}</bdi>
            </li>
          ))}
        </ul>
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
