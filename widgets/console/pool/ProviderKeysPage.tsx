import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Plus } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { change, read, readAll } from "../api/client.ts";
import { useLoad } from "../api/hooks.ts";
import { anything, dependants, health, type ProviderKey, providerKey, type Status } from "../api/schema.ts";
import { closeDialog, confirmFirst, openDialog } from "../ui/Dialog.tsx";
import { RowAction, RowActions } from "../ui/forms.tsx";
import { Await, Lines, Page, Panel, Time } from "../ui/layout.tsx";
import { StateBadge } from "../ui/StateBadge.tsx";
import { type Column, Table } from "../ui/Table.tsx";
import { announce, announceFailure } from "../ui/Toast.tsx";
import { counted, fromNow, money, PROVIDERS, providersOf } from "../words.ts";
import { AddKeys } from "./AddKeys.tsx";
import { PoolHealth } from "./PoolHealth.tsx";
import { KEY_STATES } from "./states.ts";

const REFRESH_MS = 5000;

const nameOf = (key: ProviderKey): string => `${PROVIDERS[key.provider].name} key ${key.masked}`;

async function operate(key: ProviderKey, verb: "enable" | "disable" | "refresh"): Promise<void> {
  const after = await change("POST", `/keys/${key.id}/${verb}`, providerKey);
  if (after.lastError && after.lastError.at !== key.lastError?.at) announceFailure(after.lastError.message);
  else announce(`${nameOf(key)} is ${KEY_STATES[after.state].label.toLowerCase()}.`);
}

async function askToRemove(key: ProviderKey): Promise<void> {
  const { resources } = await read(`/keys/${key.id}`, dependants);
  confirmFirst({
    title: `Remove ${nameOf(key)}?`,
    consequence: resources > 0
      ? `${counted(resources, "resource")} made with this key cannot be opened or animated without it. ` +
        "Adding the same key again brings them back."
      : "Nothing depends on this key. It stays valid at the provider, and you can add it again.",
    verb: "Remove key",
    async act() {
      // Forced only past a warning that was shown, in case the key has made something since.
      await change("DELETE", `/keys/${key.id}${resources > 0 ? "?force=true" : ""}`, anything);
      announce(`Removed ${nameOf(key)}.`);
    },
  });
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

function Operations({ row: key }: { row: ProviderKey }): ReactNode {
  const subject = nameOf(key);
  const off = key.state === "disabled";
  return (
    <RowActions>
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
    cell: ({ balance }) =>
      balance && (
        <Lines below={balance.credits > 0 ? `and ${money(balance.credits, "USD")} of credits` : balance.plan}>
          <span className="whitespace-nowrap">{counted(balance.generations, "generation")}</span>
        </Lines>
      ),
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
  const add = (): void =>
    openDialog({
      title: "Add provider keys",
      wide: true,
      body: <AddKeys providers={providers} onDone={closeDialog} onCancel={closeDialog} />,
    });
  return (
    <Page
      title="Provider keys"
      detail="The accounts that pay for the work. Each call goes to a key with quota and a free slot."
      actions={providers.length > 0 && (
        <Button color="info" size="lg" onClick={add}>
          <Plus aria-hidden="true" />Add keys
        </Button>
      )}
    >
      <Await loaded={loaded}>
        {([{ providers: pools }, keys]) => (
          <>
            <div className="grid grid-cols-1 gap-5 empty:hidden md:grid-cols-2">
              {pools.map((pool) => <PoolHealth key={pool.provider} pool={pool} />)}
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
