import { artCallOutput, artOptions, callArt } from "../../core/pixellab/art/calls.ts";
import { createTileset } from "../../core/pixellab/art/create_tileset.ts";
import { defineTool } from "../_tool.ts";
import { paid } from "./_shared.ts";

export default defineTool({
  name: "create_tileset",
  title: "Create a tileset",
  description:
    "Call for map tiles. 1 generation: topdown (joins lower and upper), sidescroller (of lower), one " +
    "isometric tile. 10-25: the rest, or isometric with lower and upper.",
  input: createTileset.args.extend(artOptions.shape),
  output: artCallOutput,
  hints: paid.hints,
  access: paid.access,
  card: { name: "assets" },
  run: (args, context, workspace) => callArt(context, workspace, createTileset, args),
});
