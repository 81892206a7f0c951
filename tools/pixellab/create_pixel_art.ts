import { artCallOutput, artOptions, callArt } from "../../core/pixellab/art/calls.ts";
import { createPixelArt } from "../../core/pixellab/art/create_pixel_art.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "create_pixel_art",
  title: "Create pixel art",
  description:
    "Call this for a pixel image or portrait (from 1 generation), named icons (items: 10-25 a sheet), a UI panel " +
    "(10-25) or a TTF font (15; height is the glyph size). It takes the cheapest route.",
  input: createPixelArt.args.extend(artOptions.shape),
  output: artCallOutput,
  hints: paid.hints,
  access: paid.access,
  run: (args, context, workspace) => callArt(context, workspace, createPixelArt, args),
});
