import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { exportAssets } from "../../core/export/export.ts";
import { exportOptions, MAX_ASSETS, report } from "../../core/export/options.ts";
import { waitArgument } from "../../core/jobs/calls.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

export default defineTool({
  name: "export_asset",
  title: "Export for a game engine",
  description:
    "Call for all game files, as a folder or ZIP link: sprite sheet and JSON (Phaser, PixiJS), Godot 4, " +
    ".aseprite (Unity), GIF, Tiled, TTF. Waits for animations.",
  input: z.object({
    id: z.string().max(100).optional(),
    ids: briefly(
      z.array(z.string().max(100)).max(MAX_ASSETS).optional().describe(
        "Several: small pictures share one atlas, the rest get a folder each.",
      ),
      "Small pictures share an atlas.",
    ),
    tags: briefly(
      z.array(z.string().max(100)).max(20).optional().describe(
        "Like ids: every asset with any of these.",
      ),
      "Or all with any of these.",
    ),
    ...exportOptions.shape,
    update: briefly(
      z.boolean().default(false).describe(
        "Stdio only: rewrite the folder of this name, not a new one. Hand edits are never overwritten.",
      ),
      "Stdio: rewrite the same folder, sparing hand edits.",
    ),
    output_dir: briefly(
      z.string().max(4096).optional().describe(
        "Stdio only: the parent folder, as a full path or a name within the usual folder.",
      ),
    ),
    wait_seconds: waitArgument(25),
  }),
  output: z.object({
    id: z.string().optional(),
    name: z.string(),
    folder: z.string().optional(),
    written: z.number().optional().describe("How many files an update changed."),
    download_url: z.string().optional(),
    expires_at: z.string().optional(),
    ...report.shape,
  }),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  run: (request, context, workspace) => exportAssets(context, workspace, request),
});
