import { Input } from "@openai/apps-sdk-ui/components/Input";
import { z } from "zod";
import { change } from "../api/client.ts";
import { closeDialog, closeIfShown, openDialog } from "../ui/Dialog.tsx";
import { Field, Form, textOf } from "../ui/forms.tsx";
import { announce } from "../ui/Toast.tsx";
import { counted } from "../words.ts";

const report = z.object({ workspace: z.string(), added: z.number(), known: z.number(), skipped: z.number() });

export function askToImport(keyId: string, keyName: string): void {
  async function submit(fields: FormData): Promise<void> {
    const request = { key: keyId, workspace: textOf(fields, "workspace") };
    const { workspace, added, known, skipped } = await change("POST", "/assets/import", report, request);
    closeIfShown(dialog);
    announce(
      `Added ${counted(added, "asset")} to ${workspace}. Already known: ${known}. Skipped: ${skipped}.`,
    );
  }
  const dialog = {
    title: `Import from ${keyName}`,
    body: (
      <Form submit="Import assets" onSubmit={submit} cancel={{ label: "Cancel", onClick: closeDialog }}>
        <Field
          label="Workspace"
          hint="It gets every character and object of this account that the library lacks, including those made on PixelLab's website. Callers on stdio use “local”."
        >
          {(control) => (
            <Input
              {...control}
              data-first
              required
              name="workspace"
              size="lg"
              defaultValue="local"
              autoCapitalize="off"
            />
          )}
        </Field>
      </Form>
    ),
  };
  openDialog(dialog);
}
