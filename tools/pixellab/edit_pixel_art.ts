import { artCallOutput, artOptions, callArt } from "../../core/pixellab/art/calls.ts";
import { editPixelArt } from "../../core/pixellab/art/edit_pixel_art.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "edit_pixel_art",
  title: "Edit pixel art",
  description:
    "Call to change pixel art or pixelate any picture, as a new asset. From 1 generation; rotate gives 8 " +
    "views. Free, on all frames: recolor, mirror, crop, scale.",
  input: editPixelArt.args.extend(artOptions.shape),
  output: artCallOutput,
  hints: paid.hints,
  access: paid.access,
  card: { name: "assets" },
  run: (args, context, workspace) => callArt(context, workspace, editPixelArt, args),
});
