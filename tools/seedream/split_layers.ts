import { planOperation } from "../../core/jobs/engine.ts";
import { layerArguments } from "../../core/seedream/arguments.ts";
import { runPlanned } from "../../core/seedream/calls.ts";
import { quoteSplit, splitLayers } from "../../core/seedream/split_layers.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { callArguments, callOutput } from "./_arguments.ts";

export default defineTool({
  name: "split_layers",
  title: "Split an image into layers",
  description: "Call to split a picture into a background and transparent layers, each paid as an image.",
  input: layerArguments.extend(callArguments),
  output: callOutput.extend(splitLayers.output.shape),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  card: { name: "assets" },
  fileParams: ["file"],
  async run(args, context, workspace) {
    const planned = await planOperation(context, workspace, splitLayers, args);
    if (args.dry_run) return { kind: splitLayers.name, dry_run: true, ...quoteSplit(planned) };
    return await runPlanned(context, splitLayers, planned, args);
  },
});
