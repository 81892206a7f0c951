import type { ReactNode } from "react";
import { change } from "../api/client.ts";
import { anything, type Grant, grant } from "../api/schema.ts";
import { confirmFirst } from "../ui/Dialog.tsx";
import { RowAction, RowActions } from "../ui/forms.tsx";
import { Lines, Panel, Time } from "../ui/layout.tsx";
import { type Column, RemoteTable } from "../ui/Table.tsx";
import { announce } from "../ui/Toast.tsx";

const nameOf = ({ clientName }: Grant): string => clientName || "Unnamed app";

function askToEnd(row: Grant): void {
  confirmFirst({
    title: `Disconnect ${nameOf(row)}?`,
    consequence: "Its next request is refused. Its access key keeps working, and it can sign in again.",
    verb: "Disconnect",
    async act() {
      await change("POST", `/grants/${encodeURIComponent(row.id)}/revoke`, anything);
      announce(`Disconnected ${nameOf(row)}.`);
    },
  });
}

const COLUMNS: Column<Grant>[] = [
  {
    title: "App",
    // An app chooses its own name, so the host that it returns to is what identifies it.
    cell: (row) => (
      <Lines below={row.redirectHost}>
        <bdi className="font-medium">{nameOf(row)}</bdi>
      </Lines>
    ),
  },
  {
    title: "Access key",
    cell: (row) => <bdi>{row.accessKeyLabel ?? "None: Studio only"}</bdi>,
  },
  { title: "Endpoint", cell: ({ resource }) => resource && <code className="text-xs">{resource}</code> },
  { title: "Connected", cell: (row) => <Time at={row.createdAt} /> },
  { title: "Last renewed", cell: (row) => <Time at={row.lastUsedAt} /> },
  {
    cell: (row) => (
      <RowActions>
        <RowAction danger verb="Disconnect" subject={nameOf(row)} onClick={() => askToEnd(row)} />
      </RowActions>
    ),
  },
];

export function Grants(): ReactNode {
  return (
    <Panel
      title="Connected apps"
      detail="OAuth grants: apps where someone signed in with an access key, Studio or both."
    >
      <RemoteTable
        label="Connected apps"
        path="/grants"
        item={grant}
        columns={COLUMNS}
        empty="None yet. ChatGPT and claude.ai appear here once someone connects them."
      />
    </Panel>
  );
}
