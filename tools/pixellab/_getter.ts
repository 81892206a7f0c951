import type { Arguments, AssetKind } from "../../clients/pixellab/vocabulary.ts";
import { workspaceAccess } from "../_access.ts";
import { waitArgument } from "../../core/jobs/calls.ts";
import { defineTool, type Tool } from "../_tool.ts";
import { ownResource } from "../../core/pixellab/assets.ts";
import { assetOutput } from "../../core/pixellab/output.ts";
import { neverMade, waitForAsset } from "../../core/pixellab/waiting.ts";

interface GetterTool extends Pick<Tool, "name" | "title" | "description" | "input"> {
  kind: AssetKind;
}

export function getterTool({ kind, input, ...tool }: GetterTool): Tool {
  return defineTool({
    ...tool,
    input: input.extend({ wait_seconds: waitArgument(0) }),
    output: assetOutput,
    hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
    access: workspaceAccess,
    card: { name: "sprite", invoking: `Looking at the ${kind}…`, invoked: `Looked at the ${kind}` },
    cardsMayCall: true,
    async run({ wait_seconds: seconds, ...args }: Arguments, context, workspace) {
      const own = await ownResource(context, workspace, String(args[`${kind}_id`]), kind);
      const { asset, reply, resource, queuedJobs, done } = await waitForAsset(context, own, {
        seconds: Number(seconds),
        tool: tool.name,
        args,
      });
      for (const image of reply.images) context.attach({ type: "image", ...image });
      const failed = [...asset.failed ?? [], ...neverMade(resource, asset)];
      return {
        kind,
        id: resource.id,
        ...asset,
        done,
        name: asset.name ?? resource.name,
        tags: resource.tags?.length ? resource.tags : asset.tags,
        failed: failed.length > 0 ? failed : undefined,
        queued_jobs: queuedJobs.length > 0 ? queuedJobs : undefined,
        text: reply.text,
      };
    },
  });
}
