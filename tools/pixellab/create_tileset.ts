import { artCallOutput, artOptions, callArt } from "../../core/pixellab/art/calls.ts";
import { createTileset } from "../../core/pixellab/art/create_tileset.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "create_tileset",
  title: "Create a tileset",
  description:
    "Call this for map tiles. topdown joins lower and upper, and sidescroller makes platforms of lower: 1 generation. " +
    "isometric is one tile (1), or with lower and upper a set. Such a set, tiles, paths and building cost 10-25.",
  input: createTileset.args.extend(artOptions.shape),
  output: artCallOutput,
  hints: paid.hints,
  access: paid.access,
  run: (args, context, workspace) => callArt(context, workspace, createTileset, args),
});
