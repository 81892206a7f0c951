import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Plus } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { change, readAll } from "../api/client.ts";
import { useLoad } from "../api/hooks.ts";
import {
  type AccessKey,
  accessKey,
  type IssuedKey,
  issuedKey,
  type Provider,
  type Status,
} from "../api/schema.ts";
import { closeDialog, confirmFirst, openDialog } from "../ui/Dialog.tsx";
import { RowAction, RowActions } from "../ui/forms.tsx";
import { Await, Lines, Page, Panel, Time } from "../ui/layout.tsx";
import { type Look, StateBadge } from "../ui/StateBadge.tsx";
import { type Column, Table } from "../ui/Table.tsx";
import { announce } from "../ui/Toast.tsx";
import { counted, fromNow, number, PROVIDERS, providersOf } from "../words.ts";
import { Connect } from "./Connect.tsx";
import { Grants } from "./Grants.tsx";
import { NewKey } from "./NewKey.tsx";

const STATES: Record<AccessKey["state"], Look> = {
  active: { label: "Active", color: "success" },
  expired: { label: "Expired", color: "warning" },
  revoked: { label: "Revoked", color: "secondary" },
};

function showIssued(issued: IssuedKey, origin: string): void {
  openDialog({
    title: `Connect ${issued.name}`,
    wide: true,
    body: (
      <>
        <Connect issued={issued} origin={origin} />
        <Button color="info" size="lg" className="justify-self-end" onClick={closeDialog}>Done</Button>
      </>
    ),
  });
}

function askToRotate({ id, name }: AccessKey, origin: string): void {
  confirmFirst({
    title: `Rotate ${name}?`,
    consequence: "You get a new key with the same workspace and limits. The old one stops working at once, " +
      "and apps connected with it must sign in again.",
    verb: "Rotate key",
    act: async () => showIssued(await change("POST", `/mcp-keys/${id}/rotate`, issuedKey), origin),
  });
}

function askToRevoke({ id, name, workspace }: AccessKey): void {
  confirmFirst({
    title: `Revoke ${name}?`,
    consequence: "The key, its connected apps and its queued jobs stop at once, for good. " +
      `What it made is kept: a new key in the workspace ${workspace} can open it.`,
    verb: "Revoke key",
    async act() {
      await change("POST", `/mcp-keys/${id}/revoke`, accessKey);
      announce(`Revoked ${name}.`);
    },
  });
}

function Allowance({ row, provider }: { row: AccessKey; provider: Provider }): ReactNode {
  const { name, unit } = PROVIDERS[provider];
  const used = row.usedToday[provider];
  const limit = row.dailyLimits[provider];
  return (
    <div className="grid gap-1 text-xs">
      <p className="flex flex-wrap justify-between gap-x-2">
        <span className="text-secondary">{name}</span>
        {limit === undefined ? counted(used, unit) : `${number(used)} of ${counted(limit, unit)}`}
      </p>
      {limit !== undefined && (
        <div aria-hidden="true" className="h-1 overflow-hidden rounded-full bg-primary-soft-alpha">
          <div
            className={`h-full ${used >= limit ? "bg-danger-solid" : "bg-(--series-1)"}`}
            style={{ width: `${used >= limit ? 100 : used / limit * 100}%` }}
          />
        </div>
      )}
    </div>
  );
}

function columns(origin: string): Column<AccessKey>[] {
  return [
    {
      title: "Name",
      cell: ({ name, workspace }) => (
        <Lines
          below={
            <>
              Workspace <bdi>{workspace}</bdi>
            </>
          }
        >
          <bdi className="font-medium">{name}</bdi>
        </Lines>
      ),
    },
    {
      title: "State",
      cell: ({ state, expiresAt }) => (
        <Lines
          below={state !== "revoked" && expiresAt && (
            <span className="whitespace-nowrap">{state === "active" && "Expires "}{fromNow(expiresAt)}</span>
          )}
        >
          <StateBadge look={STATES[state]} />
        </Lines>
      ),
    },
    {
      title: "Today (UTC)",
      cell: (row) =>
        (row.state === "active" || Object.values(row.usedToday).some(Boolean)) && (
          <div className="grid w-52 min-w-0 grid-cols-1 gap-1.5 py-0.5">
            {providersOf(row.toolsets).map((provider) => (
              <Allowance key={provider} row={row} provider={provider} />
            ))}
          </div>
        ),
    },
    { title: "Last used", cell: (key) => <Time at={key.lastUsedAt} /> },
    {
      cell: (key) =>
        key.state === "active" && (
          <RowActions>
            <RowAction verb="Rotate" subject={key.name} onClick={() => askToRotate(key, origin)} />
            <RowAction danger verb="Revoke" subject={key.name} onClick={() => askToRevoke(key)} />
          </RowActions>
        ),
    },
  ];
}

function activeThenNewest(a: AccessKey, b: AccessKey): number {
  return Number(b.state === "active") - Number(a.state === "active") ||
    b.createdAt.localeCompare(a.createdAt);
}

export function AccessKeysPage({ status: { toolsets, origin } }: { status: Status }): ReactNode {
  const providers = providersOf(toolsets);
  const loaded = useLoad(() => readAll("/mcp-keys", accessKey));
  const create = (): void =>
    openDialog({
      title: "New access key",
      wide: true,
      body: (
        <NewKey
          providers={providers}
          workspaces={[...new Set(loaded.data?.map(({ workspace }) => workspace))]}
          onIssued={(issued) => showIssued(issued, origin)}
          onCancel={closeDialog}
        />
      ),
    });
  return (
    <Page
      title="Access keys"
      detail="Give each person or client a key of their own. It spends from the pool, within its limits."
      actions={providers.length > 0 && (
        <Button color="info" size="lg" onClick={create}>
          <Plus aria-hidden="true" />New access key
        </Button>
      )}
    >
      <Await loaded={loaded}>
        {(keys) => (
          <>
            <Panel title="All keys">
              <Table
                label="Access keys"
                columns={columns(origin)}
                rows={keys.toSorted(activeThenNewest)}
                empty={providers.length > 0
                  ? "No access keys yet. A new one comes with the configuration for your client."
                  : "This server offers only Studio, where everyone signs in with their own account."}
              />
            </Panel>
            <Grants />
          </>
        )}
      </Await>
    </Page>
  );
}
