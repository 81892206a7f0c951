import { Input } from "@openai/apps-sdk-ui/components/Input";
import { type ReactNode, useState } from "react";
import { Choice } from "../../shared/Choice.tsx";
import { change } from "../api/client.ts";
import { useOptions } from "../api/hooks.ts";
import { addedFile, importReport, type ProviderKey, providerKey } from "../api/schema.ts";
import { closeDialog, closeIfShown, openDialog } from "../ui/Dialog.tsx";
import { Field, Form, Select, textOf, WorkspaceField } from "../ui/forms.tsx";
import { announce } from "../ui/Toast.tsx";
import { counted } from "../words.ts";

const SOURCES = [
  { value: "file", label: "A file" },
  { value: "id", label: "A PixelLab id" },
  { value: "key", label: "A PixelLab account" },
];

interface Imported {
  workspace: string;
  summary: string;
}

async function importFile(file: File, workspace: string): Promise<Imported> {
  const query = new URLSearchParams({ workspace, name: file.name });
  const { items, warnings } = await change("POST", `/assets?${query}`, addedFile, file);
  const target = items[0]?.workspace ?? workspace;
  return {
    workspace: target,
    summary: [`Added ${counted(items.length, "asset")} to ${target}.`, ...warnings].join(" "),
  };
}

async function importFromPixelLab(request: object): Promise<Imported> {
  const { workspace, added, known, skipped } = await change("POST", "/assets/import", importReport, request);
  const summary = [
    `Added ${counted(added, "asset")} to ${workspace}.`,
    known > 0 && `Already in a workspace: ${known}.`,
    skipped > 0 && `Skipped, as failed or still being made: ${skipped}.`,
  ];
  return { workspace, summary: summary.filter(Boolean).join(" ") };
}

interface Start {
  /** Opens on this key's account. */
  account?: ProviderKey;
  workspace?: string;
  onImported?: (workspace: string) => void;
}

interface ImportProps extends Start {
  onDone: (imported: Imported) => void;
}

function Import({ account, workspace = "local", onDone }: ImportProps): ReactNode {
  const [source, setSource] = useState(account ? "key" : "file");
  const [chosen, setChosen] = useState<string>();
  const { data: listed = [], more } = useOptions("/keys?provider=pixellab", providerKey);
  const keys = [...account ? [account] : [], ...listed.filter(({ id }) => id !== account?.id)]
    .filter(({ state }) => state !== "disabled" && state !== "locked");
  const key = chosen ?? keys[0]?.id ?? "";
  async function submit(fields: FormData): Promise<void> {
    const [file, workspace] = [fields.get("file"), textOf(fields, "workspace")];
    const request = source === "key" ? { key, workspace } : { id: textOf(fields, "id"), workspace };
    onDone(await (file instanceof File ? importFile(file, workspace) : importFromPixelLab(request)));
  }
  return (
    <Form submit="Import assets" onSubmit={submit} cancel={{ label: "Cancel", onClick: closeDialog }}>
      {(keys.length > 0 || more) && (
        <Choice label="Source" options={SOURCES} value={source} onChange={setSource} />
      )}
      {source === "file" && (
        <Field label="File" hint="An image, or a ZIP from PixelLab's website, of up to 50 MB.">
          {(control) => (
            <input
              {...control}
              required
              type="file"
              name="file"
              accept="image/*,.heic,.zip"
              className="w-full text-sm file:me-3 file:cursor-pointer file:rounded-full file:bg-primary-soft-alpha file:px-3.5 file:py-2 file:font-medium"
            />
          )}
        </Field>
      )}
      {source === "id" && (
        <Field label="PixelLab id" hint="Of a character or object on any account of the pool.">
          {(control) => <Input {...control} required name="id" size="lg" autoComplete="off" />}
        </Field>
      )}
      {source === "key" && (
        <>
          <Select
            label="Account"
            options={keys.map(({ id, masked }) => ({ value: id, label: `PixelLab key ${masked}` }))}
            value={key}
            onChange={setChosen}
            onMore={more}
          />
          <p className="text-sm text-secondary">
            Adds every character and object that the library lacks, including those made on PixelLab's
            website.
          </p>
        </>
      )}
      <WorkspaceField
        initial={workspace}
        hint="Its access keys can use what you add. Callers on stdio use “local”."
      />
    </Form>
  );
}

export function askToImport(start: Start): void {
  function done({ workspace, summary }: Imported): void {
    closeIfShown(dialog);
    announce(summary);
    start.onImported?.(workspace);
  }
  const dialog = {
    title: "Import into the library",
    wide: true,
    body: <Import {...start} onDone={done} />,
  };
  openDialog(dialog);
}
