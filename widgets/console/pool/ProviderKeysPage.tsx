import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Plus } from "@openai/apps-sdk-ui/components/Icon";
import type { ReactNode } from "react";
import { change, read } from "../api/client.ts";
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
import { askToImport } from "../library/Import.tsx";
import { closeDialog, closeIfShown, confirmFirst, openDialog } from "../ui/Dialog.tsx";
import { RowAction, RowActions } from "../ui/forms.tsx";
import { Await, Lines, Page, Panel, Time } from "../ui/layout.tsx";
import { StateBadge } from "../ui/StateBadge.tsx";
import { type Column, RemoteTable } from "../ui/Table.tsx";
import { announce, announceFailure } from "../ui/Toast.tsx";
import { counted, fromNow, money, PROVIDERS, providersOf } from "../words.ts";
import { AddKeys } from "./AddKeys.tsx";
import { PoolHealth } from "./PoolHealth.tsx";
import { lookOf, WORKING_STATES, workingKeys } from "./states.ts";

const REFRESH_MS = 5000;

const nameOf = (key: ProviderKey): string => `${PROVIDERS[key.provider].name} key ${key.masked}`;

async function operate(key: ProviderKey, verb: "enable" | "disable" | "refresh"): Promise<void> {
  const after = await change("POST", `/keys/${key.id}/${verb}`, providerKey);
  const summary = `${nameOf(key)} is ${lookOf(after).label.toLowerCase()}.`;
  if (verb === "disable" || (after.state === "ready" && !after.unverified)) announce(summary);
  else announceFailure(`${summary} ${explanation(after) ?? ""}`);
}

/** What stops when a key is out of service. */
async function lossesWithout(key: ProviderKey): Promise<string[]> {
  const [{ resources, slots, state }, { providers }] = await Promise.all([
    read(`/keys/${key.id}`, keyWithDependants),
    read("/keys/health", health),
  ]);
  const pool = providers.find(({ provider }) => provider === key.provider);
  return [
    resources > 0 &&
    `Nobody can animate or change the ${
        counted(resources, "asset")
      } made with it, and queued work on them fails. ` +
      "The library's copies can still be seen and exported.",
    slots.inUse > 0 && "Work is running on it now.",
    WORKING_STATES.includes(state) && pool !== undefined && workingKeys(pool) === 1 &&
    `It is the only working ${PROVIDERS[key.provider].name} key, so all new and queued ${
      PROVIDERS[key.provider].name
    } work fails.`,
  ].filter((loss) => loss !== false);
}

async function askToDisable(key: ProviderKey): Promise<void> {
  const losses = await lossesWithout(key);
  if (losses.length === 0) return await operate(key, "disable");
  confirmFirst({
    title: `Disable ${nameOf(key)}?`,
    consequence: `${losses.join(" ")} What is being drawn will finish, and you can enable the key again.`,
    verb: "Disable key",
    act: () => operate(key, "disable"),
  });
}

async function askToRemove(key: ProviderKey): Promise<void> {
  const warnings = (await lossesWithout(key)).join(" ");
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

function explanation(key: ProviderKey): string | undefined {
  if (key.state === "locked") return "Sealed under another ATELIER_SECRET. Restore it, or add the key again.";
  if (key.state === "retired") return "No longer in the settings. Serves only what it made.";
  if (key.disabledReason === "admin") return undefined;
  if (key.disabledReason === "rejected") {
    const why = key.lastError?.message ?? "";
    return `${why} It is checked again regularly, and comes back by itself once it is accepted.`;
  }
  if (key.unverified) return key.unverified;
  if (key.cooldownUntil) return `Tried again ${fromNow(key.cooldownUntil)}`;
  return key.lastError && `Last error, ${fromNow(key.lastError.at)}: ${key.lastError.message}`;
}

function Balance({ row }: { row: ProviderKey }): ReactNode {
  const { balance } = row;
  if (!balance) return row.provider === "pixellab" && <span className="text-secondary">Not known</span>;
  return (
    <Lines below={balance.credits > 0 ? `and ${money(balance.credits, "USD")} of credits` : balance.plan}>
      <span className="whitespace-nowrap">{counted(balance.generations, "generation")}</span>
    </Lines>
  );
}

function Operations({ row: key }: { row: ProviderKey }): ReactNode {
  const subject = nameOf(key);
  const off = key.disabledReason === "admin";
  return (
    <RowActions>
      {key.provider === "pixellab" && key.state !== "disabled" && key.state !== "locked" && (
        <RowAction
          verb="Import"
          subject={`from ${subject}`}
          onClick={() => askToImport({ account: key })}
        />
      )}
      <RowAction verb="Refresh" subject={subject} onClick={() => operate(key, "refresh")} />
      <RowAction
        verb={off ? "Enable" : "Disable"}
        subject={subject}
        onClick={() => off ? operate(key, "enable") : askToDisable(key)}
      />
      {!key.inSettings && (
        <RowAction
          danger
          verb="Remove"
          subject={subject}
          onClick={() => askToRemove(key)}
        />
      )}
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
        <StateBadge look={lookOf(key)} />
      </Lines>
    ),
  },
  {
    title: "Balance",
    cell: (key) => <Balance row={key} />,
  },
  {
    title: "Last used",
    cell: ({ lastUsedAt, slots }) => (
      <Lines below={<span className="whitespace-nowrap">{slots.inUse} of {slots.limit} slots</span>}>
        <Time at={lastUsedAt} />
      </Lines>
    ),
  },
  { cell: (key) => <Operations row={key} /> },
];

function byProviderThenAge(a: ProviderKey, b: ProviderKey): number {
  return b.provider.localeCompare(a.provider) || a.addedAt.localeCompare(b.addedAt);
}

export function ProviderKeysPage({ status }: { status: Status }): ReactNode {
  const providers = providersOf(status.toolsets);
  const loaded = useLoad(
    () => read("/keys/health", health),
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
        {({ providers: pools }) => (
          <>
            <div className="grid grid-cols-1 gap-5 empty:hidden md:grid-cols-2">
              {pools.map((pool) => <PoolHealth key={pool.provider} pool={pool} />)}
            </div>
            <Panel title="All keys">
              <RemoteTable
                label="Provider keys"
                path="/keys"
                item={providerKey}
                everyMs={REFRESH_MS}
                columns={COLUMNS}
                order={byProviderThenAge}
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
