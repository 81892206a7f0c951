import { artCallOutput, artOptions, callArt } from "../../core/pixellab/art/calls.ts";
import { editPixelArt } from "../../core/pixellab/art/edit_pixel_art.ts";
import { defineTool } from "../_tool.ts";
import { IMAGES, paid } from "./_shared.ts";

export default defineTool({
  name: "edit_pixel_art",
  title: "Edit pixel art",
  description:
    "Call this to make a new asset from an image. From 1 generation: edit, inpaint, pixelate (any picture), " +
    "remove_background, rotate (8 views), animate. Free, on every frame of a sprite: recolor, mirror, crop " +
    "(no region trims), scale." + IMAGES,
  input: editPixelArt.args.extend(artOptions.shape),
  output: artCallOutput,
  hints: paid.hints,
  access: paid.access,
  run: (args, context, workspace) => callArt(context, workspace, editPixelArt, args),
});
