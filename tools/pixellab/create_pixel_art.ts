import { artCallOutput, artOptions, callArt } from "../../core/pixellab/art/calls.ts";
import { createPixelArt } from "../../core/pixellab/art/create_pixel_art.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "create_pixel_art",
  title: "Create pixel art",
  description:
    "Call for a flat pixel image or portrait (from 1 generation), named icons or a UI panel (10-25), or a " +
    "font (15; height is glyph size).",
  input: createPixelArt.args.extend(artOptions.shape),
  output: artCallOutput,
  hints: paid.hints,
  access: paid.access,
  card: { name: "assets" },
  run: (args, context, workspace) => callArt(context, workspace, createPixelArt, args),
});
