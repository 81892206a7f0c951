import { planOperation } from "../../core/jobs/engine.ts";
import { imageArguments } from "../../core/seedream/arguments.ts";
import { runPlanned } from "../../core/seedream/calls.ts";
import { drawImages } from "../../core/seedream/draw_images.ts";
import { quoteImages } from "../../core/seedream/image_view.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";
import { callArguments, callOutput } from "./_arguments.ts";

export default defineTool({
  name: "generate_images",
  title: "Generate images",
  description:
    "Call to draw images from a prompt, or to edit or blend the ones in `images`, with Seedream. " +
    "Each image is paid for. num_images alone gives independent takes on the same prompt: when the prompt lists " +
    "several scenes, panels or variants (morning, noon, night), also set series. For unrelated pictures, use prompts. " +
    "If the state is still running, call check_generation rather than this again.",
  input: imageArguments.extend(callArguments),
  output: callOutput.extend(drawImages.output.shape),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  card: { name: "gallery", invoking: "Drawing…", invoked: "Images" },
  fileParams: ["files"],
  async run(args, context, workspace) {
    const planned = await planOperation(context, workspace, drawImages, args);
    if (args.dry_run) return { kind: drawImages.name, dry_run: true, ...quoteImages(planned) };
    return await runPlanned(context, drawImages, planned, args);
  },
});
