import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Plus } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { change, read, readAll } from "../api/client.ts";
import { useLoad } from "../api/hooks.ts";
import {
  anything,
  health,
  keyWithDependants,
  type Provider,
  type ProviderKey,
  providerKey,
  type Status,
} from "../api/schema.ts";
import { closeDialog, closeIfShown, confirmFirst, openDialog } from "../ui/Dialog.tsx";
import { RowAction, RowActions } from "../ui/forms.tsx";
import { Await, Lines, Page, Panel, Time } from "../ui/layout.tsx";
import { StateBadge } from "../ui/StateBadge.tsx";
import { type Column, Table } from "../ui/Table.tsx";
import { announce, announceFailure } from "../ui/Toast.tsx";
import { counted, fromNow, money, PROVIDERS, providersOf } from "../words.ts";
import { AddKeys } from "./AddKeys.tsx";
import { askToImport } from "./ImportAssets.tsx";
import { PoolHealth } from "./PoolHealth.tsx";
import { KEY_STATES } from "./states.ts";

const REFRESH_MS = 5000;

const nameOf = (key: ProviderKey): string => `${PROVIDERS[key.provider].name} key ${key.masked}`;

async function operate(key: ProviderKey, verb: "enable" | "disable" | "refresh"): Promise<void> {
  const after = await change("POST", `/keys/${key.id}/${verb}`, providerKey);
  if (after.disabledReason === "rejected") announceFailure(`The provider rejected ${nameOf(key)}.`);
  else announce(`${nameOf(key)} is ${KEY_STATES[after.state].label.toLowerCase()}.`);
}

async function askToRemove(key: ProviderKey): Promise<void> {
  const { resources, slots } = await read(`/keys/${key.id}`, keyWithDependants);
  const warnings = [
    resources > 0 && `Only this key can open the ${counted(resources, "resource")} made with it.`,
    slots.inUse > 0 && "Work is running on it now.",
  ].filter(Boolean).join(" ");
  confirmFirst({
    title: `Remove ${nameOf(key)}?`,
    consequence: warnings
      ? `${warnings} Adding the same key again restores access.`
      : "Nothing depends on this key. It stays valid at the provider, and you can add it again.",
    verb: "Remove key",
    async act() {
      // Forced only past a warning that was shown, in case the key has made something since.
      await change("DELETE", `/keys/${key.id}${warnings && "?force=true"}`, anything);
      announce(`Removed ${nameOf(key)}.`);
    },
  });
}

function askForKeys(providers: Provider[]): void {
  function done(summary: string): void {
    closeIfShown(dialog);
    announce(summary);
  }
  const dialog = {
    title: "Add provider keys",
    wide: true,
    body: <AddKeys providers={providers} onDone={done} onCancel={closeDialog} />,
  };
  openDialog(dialog);
}

/** A key from the settings is asked for its balance only when first needed. Ark reports none. */
function isUnchecked({ provider, balance, state }: ProviderKey): boolean {
  return provider === "pixellab" && !balance && state === "ready";
}

function explanation(key: ProviderKey): string | undefined {
  if (key.state === "locked") return "Sealed under another ATELIER_SECRET. Restore it, or add the key again.";
  if (key.state === "retired") return "No longer in the settings. Serves only what it made.";
  if (key.state === "disabled") {
    return key.disabledReason === "rejected" ? "The provider rejected it" : undefined;
  }
  if (key.cooldownUntil) return `Tried again ${fromNow(key.cooldownUntil)}`;
  return key.lastError && `Last error, ${fromNow(key.lastError.at)}: ${key.lastError.message}`;
}

function Balance({ row }: { row: ProviderKey }): ReactNode {
  const { balance } = row;
  if (!balance) return isUnchecked(row) && <span className="text-secondary">Not checked yet</span>;
  return (
    <Lines below={balance.credits > 0 ? `and ${money(balance.credits, "USD")} of credits` : balance.plan}>
      <span className="whitespace-nowrap">{counted(balance.generations, "generation")}</span>
    </Lines>
  );
}

function Operations({ row: key }: { row: ProviderKey }): ReactNode {
  const subject = nameOf(key);
  const off = key.state === "disabled";
  return (
    <RowActions>
      {key.provider === "pixellab" && (
        <RowAction
          verb="Import"
          subject={`from ${subject}`}
          onClick={() => askToImport(key.id, subject)}
        />
      )}
      <RowAction verb="Refresh" subject={subject} onClick={() => operate(key, "refresh")} />
      <RowAction
        verb={off ? "Enable" : "Disable"}
        subject={subject}
        onClick={() => operate(key, off ? "enable" : "disable")}
      />
      <RowAction danger verb="Remove" subject={subject} onClick={() => askToRemove(key)} />
    </RowActions>
  );
}

const COLUMNS: Column<ProviderKey>[] = [
  {
    title: "Key",
    cell: ({ masked, provider, source }) => (
      <Lines below={PROVIDERS[provider].name + (source === "settings" ? " · from settings" : "")}>
        <span className="font-mono font-medium">{masked}</span>
      </Lines>
    ),
  },
  {
    title: "State",
    cell: (key) => (
      <Lines below={explanation(key)}>
        <StateBadge look={KEY_STATES[key.state]} />
      </Lines>
    ),
  },
  {
    title: "Balance",
    cell: (key) => <Balance row={key} />,
  },
  {
    title: "Slots",
    cell: ({ slots }) => <span className="whitespace-nowrap">{slots.inUse} of {slots.limit}</span>,
  },
  { title: "Last used", cell: (key) => <Time at={key.lastUsedAt} /> },
  { cell: (key) => <Operations row={key} /> },
];

function byProviderThenAge(a: ProviderKey, b: ProviderKey): number {
  return b.provider.localeCompare(a.provider) || a.addedAt.localeCompare(b.addedAt);
}

export function ProviderKeysPage({ status }: { status: Status }): ReactNode {
  const providers = providersOf(status.toolsets);
  const loaded = useLoad(
    () => Promise.all([read("/keys/health", health), readAll("/keys", providerKey)]),
    "",
    REFRESH_MS,
  );
  return (
    <Page
      title="Provider keys"
      detail="The accounts that pay for the work. Each call goes to a key with quota and a free slot."
      actions={providers.length > 0 && (
        <Button color="info" size="lg" onClick={() => askForKeys(providers)}>
          <Plus aria-hidden="true" />Add keys
        </Button>
      )}
    >
      <Await loaded={loaded}>
        {([{ providers: pools }, keys]) => (
          <>
            <div className="grid grid-cols-1 gap-5 empty:hidden md:grid-cols-2">
              {pools.map((pool) => (
                <PoolHealth key={pool.provider} pool={pool} partial={keys.some(isUnchecked)} />
              ))}
            </div>
            <Panel title="All keys">
              <Table
                label="Provider keys"
                columns={COLUMNS}
                rows={keys.toSorted(byProviderThenAge)}
                empty={providers.length > 0
                  ? "No provider keys yet. Keys are encrypted when stored, and never shown again."
                  : "This server offers only Studio, which needs no provider key."}
              />
            </Panel>
          </>
        )}
      </Await>
    </Page>
  );
}
