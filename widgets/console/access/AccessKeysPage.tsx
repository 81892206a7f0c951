import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Plus } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { change } from "../api/client.ts";
import {
  type AccessKey,
  accessKey,
  type IssuedKey,
  issuedKey,
  type Provider,
  type Status,
} from "../api/schema.ts";
import { closeDialog, closeIfShown, confirmFirst, openDialog } from "../ui/Dialog.tsx";
import { RowAction, RowActions } from "../ui/forms.tsx";
import { Lines, Page, Panel, Time } from "../ui/layout.tsx";
import { type Look, StateBadge } from "../ui/StateBadge.tsx";
import { type Column, RemoteTable } from "../ui/Table.tsx";
import { announce } from "../ui/Toast.tsx";
import { ALL_PROVIDERS, counted, fromNow, number, PROVIDERS, providersOf } from "../words.ts";
import { Connect } from "./Connect.tsx";
import { Grants } from "./Grants.tsx";
import { EditKey, NewKey } from "./KeyForm.tsx";

const STATES: Record<AccessKey["state"], Look> = {
  active: { label: "Active", color: "success" },
  expired: { label: "Expired", color: "warning" },
  revoked: { label: "Revoked", color: "secondary" },
};

function showIssued(issued: IssuedKey): void {
  openDialog({
    title: `Connect ${issued.label}`,
    wide: true,
    body: (
      <>
        <Connect issued={issued} />
        <Button color="info" size="lg" className="justify-self-end" onClick={closeDialog}>Done</Button>
      </>
    ),
  });
}

function askToRotate({ id, label }: AccessKey): void {
  confirmFirst({
    title: `Rotate ${label}?`,
    consequence: "You get a new key with the same workspace and limits. The old one stops working at once, " +
      "and apps connected with it must sign in again.",
    verb: "Rotate key",
    act: async () => showIssued(await change("POST", `/mcp-keys/${id}/rotate`, issuedKey)),
  });
}

function askToRevoke({ id, label, workspace }: AccessKey): void {
  confirmFirst({
    title: `Revoke ${label}?`,
    consequence: "The key, its connected apps and its queued jobs stop at once, for good. " +
      `What it made is kept: a new key in the workspace ${workspace} can open it.`,
    verb: "Revoke key",
    async act() {
      await change("POST", `/mcp-keys/${id}/revoke`, accessKey);
      announce(`Revoked ${label}.`);
    },
  });
}

function askToEdit(edited: AccessKey, providers: Provider[]): void {
  function done(summary: string): void {
    closeIfShown(dialog);
    announce(summary);
  }
  const dialog = {
    title: `Edit ${edited.label}`,
    wide: true,
    body: <EditKey providers={providers} edited={edited} onDone={done} onCancel={closeDialog} />,
  };
  openDialog(dialog);
}

function Allowance(
  { provider, used, limit }: { provider: Provider; used: number; limit?: number },
): ReactNode {
  const { unit } = PROVIDERS[provider];
  return (
    <div className="grid gap-1 text-xs">
      <p>{limit === undefined ? counted(used, unit) : `${number(used)} of ${counted(limit, unit)}`}</p>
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

function usageColumn(
  title: string,
  used: "usedToday" | "usedThisMonth",
  limits: "dailyLimits" | "monthlyLimits",
): Column<AccessKey> {
  return {
    title,
    cell(key) {
      // What was spent stays on show after its toolset is taken away.
      const allowed = key.state === "active" ? providersOf(key.toolsets) : [];
      const shown = ALL_PROVIDERS.filter((provider) => allowed.includes(provider) || key[used][provider] > 0);
      return shown.length > 0 && (
        <div className="grid w-44 min-w-0 grid-cols-1 gap-1.5 py-0.5 lg:w-auto lg:min-w-32">
          {shown.map((provider) => (
            <Allowance
              key={provider}
              provider={provider}
              used={key[used][provider]}
              limit={key[limits][provider]}
            />
          ))}
        </div>
      );
    },
  };
}

function columns(providers: Provider[]): Column<AccessKey>[] {
  return [
    {
      title: "Name",
      cell: ({ label, workspace }) => (
        <Lines
          below={
            <>
              Workspace <bdi>{workspace}</bdi>
            </>
          }
        >
          <bdi className="font-medium">{label}</bdi>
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
    usageColumn("Today", "usedToday", "dailyLimits"),
    usageColumn("This month", "usedThisMonth", "monthlyLimits"),
    { title: "Last used", cell: (key) => <Time at={key.lastUsedAt} /> },
    {
      cell: (key) =>
        key.state !== "revoked" && (
          <RowActions>
            <RowAction verb="Edit" subject={key.label} onClick={() => askToEdit(key, providers)} />
            {key.state === "active" && (
              <RowAction
                verb="Rotate"
                subject={key.label}
                onClick={() => askToRotate(key)}
              />
            )}
            <RowAction danger verb="Revoke" subject={key.label} onClick={() => askToRevoke(key)} />
          </RowActions>
        ),
    },
  ];
}

export function AccessKeysPage({ status: { toolsets } }: { status: Status }): ReactNode {
  const providers = providersOf(toolsets);
  const create = (): void =>
    openDialog({
      title: "New access key",
      wide: true,
      body: <NewKey providers={providers} onIssued={showIssued} onCancel={closeDialog} />,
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
      <Panel
        title="All keys"
        detail="PixelLab generations and Seedream images, by UTC day and month, including what is reserved or perhaps billed."
      >
        <RemoteTable
          label="Access keys"
          path="/mcp-keys"
          item={accessKey}
          columns={columns(providers)}
          empty={providers.length > 0
            ? "No access keys yet. A new one comes with the configuration for your client."
            : "This server offers only Studio, where everyone signs in with their own account."}
        />
      </Panel>
      <Grants />
    </Page>
  );
}
