/** Free calls that change an asset, each written back to our record so that the lists stay true. */
import type { z } from "zod";
import { asksToConfirm } from "../../clients/pixellab/receipts.ts";
import type { Arguments, AssetKind } from "../../clients/pixellab/vocabulary.ts";
import { changeResource, removeResource, type Resource } from "../../core/pixellab/resources.ts";
import { workspaceAccess } from "../_access.ts";
import type { App } from "../../core/app.ts";
import { defineTool, type Tool } from "../_tool.ts";
import { callAbout, ownResource, writeBack } from "../../core/pixellab/assets.ts";
import { changeOutput } from "../../core/pixellab/output.ts";

interface ChangeTool<Input extends z.ZodObject> extends Pick<Tool, "name" | "title" | "description"> {
  /** Absent when the id may be of either kind. */
  kind?: AssetKind;
  destructive: boolean;
  input: Input;
  /** Runs once PixelLab has made the change. */
  record(app: App, resource: Resource, args: z.output<Input>): Promise<unknown>;
}

export function changeTool<Input extends z.ZodObject>(
  { kind, destructive, record, ...tool }: ChangeTool<Input>,
): Tool {
  return defineTool({
    ...tool,
    output: changeOutput,
    hints: { readOnly: false, destructive, idempotent: true, openWorld: true },
    access: workspaceAccess,
    async run(args, context, workspace) {
      const { character_id, object_id }: Arguments = args;
      const resource = await ownResource(context, workspace, String(character_id ?? object_id), kind);
      const { text } = await callAbout(context.app, resource, tool.name, args);
      if (!asksToConfirm(text)) await record(context.app, resource, args);
      return { id: resource.id, text };
    },
  });
}

export async function forget(app: App, resource: Resource): Promise<void> {
  await writeBack(app, resource, {}, 0);
  await removeResource(app.db, resource.id);
}

/** Tags as PixelLab keeps them: trimmed, and once each whatever their case. */
export function tidyTags(tags: string[]): string[] {
  const trimmed = tags.map((tag) => tag.trim()).filter(Boolean);
  const folded = trimmed.map((tag) => tag.toLowerCase());
  return trimmed.filter((tag, index) => folded.indexOf(tag.toLowerCase()) === index);
}

export function retag({ db }: App, { id }: Resource, { tags }: { tags: string[] }): Promise<void> {
  return changeResource(db, id, (resource) => void (resource.tags = tidyTags(tags)));
}
