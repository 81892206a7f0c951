import { Input } from "@openai/apps-sdk-ui/components/Input";
import { type ReactNode, useId, useState } from "react";
import { Choice } from "../../shared/Choice.tsx";
import { change } from "../api/client.ts";
import { type IssuedKey, issuedKey, type Provider } from "../api/schema.ts";
import { Field, Form, textOf } from "../ui/forms.tsx";
import { PROVIDERS } from "../words.ts";

const ON_A_DATE = "date";
const EXPIRIES = [
  { value: "", label: "Never" },
  { value: "7", label: "7 days" },
  { value: "30", label: "30 days" },
  { value: "90", label: "90 days" },
  { value: ON_A_DATE, label: "On a date" },
];

function ToolsetFields({ provider }: { provider: Provider }): ReactNode {
  const [allowed, setAllowed] = useState(true);
  const { name, toolset, unit, purpose } = PROVIDERS[provider];
  return (
    <div className="grid grid-cols-1 content-between gap-3 rounded-xl border border-default p-3.5">
      <label className="flex cursor-pointer gap-2.5 text-sm">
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
      <Input
        name={provider}
        type="number"
        min={0}
        step={1}
        size="lg"
        disabled={!allowed}
        placeholder="No limit"
        aria-label={`${name} ${unit}s a day`}
        endAdornment={
          <span aria-hidden="true" className="shrink-0 text-sm text-secondary">{unit}s a day</span>
        }
      />
    </div>
  );
}

function Options({ providers, workspaces }: Pick<NewKeyProps, "providers" | "workspaces">): ReactNode {
  const [expiry, setExpiry] = useState("");
  const known = useId();
  return (
    <div className="grid grid-cols-1 gap-4">
      <fieldset className="min-w-0">
        <legend className="mb-1.5 text-sm font-medium">Toolsets and daily limits</legend>
        <div className="grid grid-cols-1 gap-3 sm:grid-cols-2">
          {providers.map((provider) => <ToolsetFields key={provider} provider={provider} />)}
        </div>
        <p className="mt-1.5 text-xs text-secondary">Limits start afresh at midnight UTC.</p>
      </fieldset>
      <div className="grid gap-1.5">
        <p aria-hidden="true" className="text-sm font-medium">Expires</p>
        <Choice label="Expires" options={EXPIRIES} value={expiry} onChange={setExpiry} />
      </div>
      {expiry === ON_A_DATE
        ? (
          <Field label="Last day" hint="The key works until that day ends in UTC.">
            {(control) => <Input {...control} name="expiresAt" type="date" size="lg" required />}
          </Field>
        )
        : <input type="hidden" name="expiresInDays" value={expiry} />}
      <Field label="Workspace" hint="Keys in one workspace share their characters, images and jobs.">
        {(control) => (
          <Input
            {...control}
            name="workspace"
            size="lg"
            list={known}
            autoComplete="off"
            placeholder="One of its own"
          />
        )}
      </Field>
      <datalist id={known}>{workspaces.map((name) => <option key={name} value={name} />)}</datalist>
    </div>
  );
}

interface NewKeyProps {
  providers: Provider[];
  /** Those in use, to suggest. */
  workspaces: string[];
  /** Offers a name and folds the rest away. */
  brief?: boolean;
  onIssued: (key: IssuedKey) => void;
  onCancel?: () => void;
}

export function NewKey({ providers, workspaces, brief, onIssued, onCancel }: NewKeyProps): ReactNode {
  async function create(fields: FormData): Promise<void> {
    const given = (name: string): string | undefined => textOf(fields, name) || undefined;
    const amount = (name: string): number | undefined => given(name) ? Number(given(name)) : undefined;
    const toolsets = fields.getAll("toolsets");
    if (toolsets.length === 0) throw new Error("Choose at least one toolset.");
    const body = {
      name: textOf(fields, "name"),
      workspace: given("workspace"),
      toolsets,
      dailyLimits: Object.fromEntries(providers.map((provider) => [provider, amount(provider)])),
      expiresAt: given("expiresAt"),
      expiresInDays: amount("expiresInDays"),
    };
    onIssued(await change("POST", "/mcp-keys", issuedKey, body));
  }
  const options = <Options providers={providers} workspaces={workspaces} />;
  return (
    <Form
      submit="Create access key"
      onSubmit={create}
      cancel={onCancel && { label: "Cancel", onClick: onCancel }}
    >
      <Field label="Name" hint="Who or what will use it. It labels the key's jobs and spending.">
        {(control) => (
          <Input
            {...control}
            data-first
            required
            name="name"
            size="lg"
            autoComplete="off"
            defaultValue={brief ? "My computer" : ""}
          />
        )}
      </Field>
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
