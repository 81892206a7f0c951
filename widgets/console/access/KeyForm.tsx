import { Input } from "@openai/apps-sdk-ui/components/Input";
import { type ReactNode, useState } from "react";
import { Choice } from "../../shared/Choice.tsx";
import { change } from "../api/client.ts";
import { type AccessKey, accessKey, type IssuedKey, issuedKey, type Provider } from "../api/schema.ts";
import { Field, Form, textOf, WorkspaceField } from "../ui/forms.tsx";
import { FIELDS, lastDay, PROVIDERS } from "../words.ts";

const ON_A_DATE = "date";
const EXPIRIES = [
  { value: "", label: "Never" },
  { value: "7", label: "7 days" },
  { value: "30", label: "30 days" },
  { value: "90", label: "90 days" },
  { value: ON_A_DATE, label: "On a date" },
];
const PERIODS = [["dailyLimits", "day"], ["monthlyLimits", "month"]] as const;

function ToolsetFields({ provider, edited }: { provider: Provider; edited?: AccessKey }): ReactNode {
  const { name, toolset, unit, purpose } = PROVIDERS[provider];
  const [allowed, setAllowed] = useState(edited?.toolsets.includes(toolset) ?? true);
  return (
    <div className="grid grid-cols-1 grid-rows-[1fr] gap-2 rounded-xl border border-default p-3.5">
      <label className="mb-1 flex cursor-pointer gap-2.5 text-sm">
        <input
          type="checkbox"
          name="toolsets"
          value={toolset}
          className="mt-0.5 size-4 shrink-0 appearance-auto accent-(--color-background-info-solid)"
          checked={allowed}
          onChange={(event) => setAllowed(event.target.checked)}
        />
        <span>
          <span className="block font-medium">{name}</span>
          <span className="block text-xs text-secondary">{purpose}</span>
        </span>
      </label>
      {PERIODS.map(([limits, period]) => (
        <Input
          key={limits}
          name={`${limits}.${provider}`}
          type="number"
          min={0}
          step={1}
          size="lg"
          disabled={!allowed}
          placeholder="No limit"
          defaultValue={edited?.[limits][provider]}
          aria-label={FIELDS[`${limits}.${provider}`]}
          endAdornment={
            <span aria-hidden="true" className="shrink-0 text-xs text-secondary">{unit}s a {period}</span>
          }
        />
      ))}
    </div>
  );
}

function Options({ providers, edited }: { providers: Provider[]; edited?: AccessKey }): ReactNode {
  const [expiry, setExpiry] = useState(edited?.expiresAt ? ON_A_DATE : "");
  return (
    <div className="grid grid-cols-1 gap-4">
      <fieldset className="min-w-0">
        <legend className="mb-1.5 text-sm font-medium">Toolsets and limits</legend>
        <div className="grid grid-cols-1 gap-3 sm:grid-cols-2">
          {providers.map((provider) => <ToolsetFields key={provider} provider={provider} edited={edited} />)}
        </div>
        <p className="mt-1.5 text-xs text-secondary">
          Days and calendar months are in UTC.{edited && " What the key has used so far still counts."}
        </p>
      </fieldset>
      <div className="grid gap-1.5">
        <p aria-hidden="true" className="text-sm font-medium">Expires</p>
        <Choice label="Expires" options={EXPIRIES} value={expiry} onChange={setExpiry} />
      </div>
      {expiry === ON_A_DATE
        ? (
          <Field label="Last day" hint="The key works until that day ends in UTC.">
            {(control) => (
              <Input
                {...control}
                name="expiresAt"
                type="date"
                size="lg"
                required
                defaultValue={edited?.expiresAt && lastDay(edited.expiresAt)}
              />
            )}
          </Field>
        )
        : <input type="hidden" name="expiresInDays" value={expiry} />}
      <WorkspaceField
        initial={edited?.workspace}
        hint={edited
          ? "If you change it, what the key has made stays in the old workspace, out of its reach."
          : "Keys in one workspace share their characters, images and jobs."}
      />
    </div>
  );
}

function NameField({ initial }: { initial: string }): ReactNode {
  return (
    <Field label="Name" hint="Who or what will use it. It labels the key's jobs and spending.">
      {(control) => (
        <Input
          {...control}
          data-first
          required
          name="name"
          size="lg"
          autoComplete="off"
          defaultValue={initial}
        />
      )}
    </Field>
  );
}

/**
 * The form as a request. Given the key that it started from, it holds only what was changed, so that saving keeps
 * an expiry's time of day, a toolset that the server has off, and whatever someone else changed meanwhile.
 */
function requestOf(fields: FormData, providers: Provider[], edited?: AccessKey): Record<string, unknown> {
  const request: Record<string, unknown> = {};
  for (const name of ["name", "workspace"] as const) {
    if (textOf(fields, name) !== edited?.[name]) request[name] = textOf(fields, name);
  }

  const notOffered = edited?.toolsets.filter((name) =>
    !providers.some((provider) => PROVIDERS[provider].toolset === name)
  );
  const toolsets = [...fields.getAll("toolsets"), ...notOffered ?? []].sort();
  if (toolsets.length === 0) throw new Error("Choose at least one toolset.");
  if (toolsets.join() !== edited?.toolsets.toSorted().join()) request.toolsets = toolsets;

  for (const [limits] of PERIODS) {
    const changed = providers.filter((provider) => fields.has(`${limits}.${provider}`))
      .map((provider) => [provider, textOf(fields, `${limits}.${provider}`)] as const)
      .filter(([provider, text]) => text !== String(edited?.[limits][provider] ?? ""))
      .map(([provider, text]) => [provider, text ? Number(text) : null]);
    if (changed.length > 0) request[limits] = Object.fromEntries(changed);
  }

  const [days, date] = [textOf(fields, "expiresInDays"), textOf(fields, "expiresAt")];
  if (days) request.expiresInDays = Number(days);
  else if (date !== (edited?.expiresAt ? lastDay(edited.expiresAt) : "")) request.expiresAt = date || null;
  return request;
}

interface NewKeyProps {
  providers: Provider[];
  /** Offers a name and folds the rest away. */
  brief?: boolean;
  onIssued: (key: IssuedKey) => void;
  onCancel?: () => void;
}

export function NewKey({ brief, onIssued, onCancel, providers }: NewKeyProps): ReactNode {
  async function create(fields: FormData): Promise<void> {
    onIssued(await change("POST", "/mcp-keys", issuedKey, requestOf(fields, providers)));
  }
  const options = <Options providers={providers} />;
  return (
    <Form
      submit="Create access key"
      onSubmit={create}
      cancel={onCancel && { label: "Cancel", onClick: onCancel }}
    >
      <NameField initial={brief ? "My computer" : ""} />
      {brief
        ? (
          <details className="group">
            <summary className="w-fit cursor-pointer rounded-sm text-sm font-medium text-secondary group-open:mb-4">
              Limits, expiry and workspace
            </summary>
            {options}
          </details>
        )
        : options}
    </Form>
  );
}

interface EditKeyProps {
  providers: Provider[];
  edited: AccessKey;
  onDone: (summary: string) => void;
  onCancel: () => void;
}

export function EditKey({ edited, onDone, onCancel, providers }: EditKeyProps): ReactNode {
  async function save(fields: FormData): Promise<void> {
    const request = requestOf(fields, providers, edited);
    if (Object.keys(request).length === 0) return onDone("Nothing was changed.");
    const { label } = await change("PATCH", `/mcp-keys/${edited.id}`, accessKey, request);
    onDone(
      request.toolsets
        ? `Saved ${label}. A client that uses one toolset's address must change it to reach another.`
        : `Saved ${label}. Its clients need no change.`,
    );
  }
  return (
    <Form submit="Save changes" onSubmit={save} cancel={{ label: "Cancel", onClick: onCancel }}>
      <NameField initial={edited.name} />
      <Options providers={providers} edited={edited} />
    </Form>
  );
}
