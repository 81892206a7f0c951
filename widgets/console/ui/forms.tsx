import { Button } from "@openai/apps-sdk-ui/components/Button";
import { Input } from "@openai/apps-sdk-ui/components/Input";
import { type ReactNode, useId } from "react";
import { useOptions, useTask } from "../api/hooks.ts";
import { workspace } from "../api/schema.ts";
import { announceFailure } from "./Toast.tsx";

interface FieldProps {
  label: string;
  hint?: string;
  children: (control: { id: string; "aria-describedby"?: string }) => ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="grid grid-cols-1 content-start gap-1.5">
      <label htmlFor={id} className="text-sm font-medium">{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && <p id={`${id}-hint`} className="text-xs text-secondary">{hint}</p>}
    </div>
  );
}

interface FormProps {
  submit: string;
  tone?: "info" | "danger";
  /** The button takes the form's whole width. */
  block?: boolean;
  /** What this throws is shown above the button. */
  onSubmit: (fields: FormData) => Promise<unknown>;
  cancel?: { label: string; onClick: () => void };
  children?: ReactNode;
}

export function Form({ submit, tone = "info", block, onSubmit, cancel, children }: FormProps): ReactNode {
  const { busy, error, run } = useTask();
  return (
    <form
      method="post"
      className="grid grid-cols-1 gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        run(() => onSubmit(fields));
      }}
    >
      {children}
      {error && (
        <p role="alert" className="rounded-xl bg-danger-surface px-3 py-2.5 text-sm text-danger-surface">
          {error}
        </p>
      )}
      <div className="flex flex-wrap gap-2 in-[dialog]:justify-end">
        {cancel && (
          <Button color="secondary" variant="soft" size="lg" onClick={cancel.onClick}>{cancel.label}</Button>
        )}
        <Button
          type="submit"
          color={tone}
          size="lg"
          block={block}
          loading={busy}
          inert={false}
          aria-busy={busy}
        >
          {submit}
        </Button>
      </div>
    </form>
  );
}

export function textOf(fields: FormData, name: string): string {
  return String(fields.get(name) ?? "").trim();
}

interface RowActionProps {
  verb: string;
  /** Read out after the verb, since every row has the same buttons. */
  subject: string;
  danger?: boolean;
  onClick: () => unknown;
}

export function RowAction({ verb, subject, danger, onClick }: RowActionProps): ReactNode {
  const { busy, run } = useTask(announceFailure);
  return (
    <Button
      color={danger ? "danger" : "secondary"}
      variant="soft"
      size="sm"
      aria-label={`${verb} ${subject}`}
      loading={busy}
      inert={false}
      onClick={() => run(async () => await onClick())}
    >
      {verb}
    </Button>
  );
}

export function RowActions({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex gap-1.5 max-[70rem]:flex-wrap max-lg:pt-1.5 lg:justify-end">{children}</div>;
}

interface SelectProps {
  label: string;
  options: { value: string; label: string }[];
  value: string;
  onChange: (value: string) => void;
  /** Adds a last option, which asks for more of them and leaves the choice as it is. */
  onMore?: () => void;
}

/** No id or name has a space. */
const MORE = "show more";

/** One of many options. The native control needs no script of its own, and suits a phone. */
export function Select({ label, options, value, onChange, onMore }: SelectProps): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <select
          {...control}
          className="h-9 w-full appearance-auto truncate rounded-lg border border-default bg-surface px-2 text-sm text-default"
          value={value}
          onChange={({ target }) => target.value === MORE ? onMore?.() : onChange(target.value)}
        >
          {options.map((option) => <option key={option.value} value={option.value}>{option.label}</option>)}
          {onMore && <option value={MORE}>List more…</option>}
        </select>
      )}
    </Field>
  );
}

interface WorkspaceFieldProps {
  hint: string;
  /** Without one the field may stay empty. */
  initial?: string;
}

export function WorkspaceField({ hint, initial }: WorkspaceFieldProps): ReactNode {
  const list = useId();
  const known = useOptions("/workspaces", workspace).data ?? [];
  return (
    <>
      <Field label="Workspace" hint={hint}>
        {(control) => (
          <Input
            {...control}
            name="workspace"
            size="lg"
            list={list}
            autoComplete="off"
            autoCapitalize="off"
            required={initial !== undefined}
            defaultValue={initial}
            placeholder={initial ? undefined : "One of its own"}
          />
        )}
      </Field>
      <datalist id={list}>{known.map(({ name }) => <option key={name} value={name} />)}</datalist>
    </>
  );
}
