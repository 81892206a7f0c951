import { planOperation } from "../../core/jobs/engine.ts";
import { drawingIdentity } from "../../core/migration/resends.ts";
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
    "Call to draw, edit or blend photos and illustrations, not pixel art. Paid by the image. If still " +
    "running, check_generation.",
  input: imageArguments.extend(callArguments),
  output: callOutput.extend(drawImages.output.shape),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  card: { name: "gallery", invoking: "Drawing…", invoked: "Images" },
  fileParams: ["files"],
  async run(args, context, workspace) {
    const planned = await planOperation(context, workspace, drawImages, args);
    if (args.dry_run) return { kind: drawImages.name, dry_run: true, ...quoteImages(planned) };
    return await runPlanned(
      context,
      drawImages,
      planned,
      args,
      () => drawingIdentity(context, args, planned),
    );
  },
});
