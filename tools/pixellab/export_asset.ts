import { z } from "zod";
import { invalidArgument } from "../../common/errors.ts";
import { fileStem, outputFolder } from "../../store/files/local.ts";
import { workspaceAccess } from "../_access.ts";
import { waitArgument } from "../../core/jobs/calls.ts";
import { defineTool } from "../_tool.ts";
import { ownResource } from "../../core/pixellab/assets.ts";
import { linkTo } from "../../core/export/link.ts";
import { report } from "../../core/export/order.ts";
import { saveBundle } from "../../core/export/save.ts";

/** Leaves time to build within the 45 s that a call may take. */
const LONGEST_WAIT_SECONDS = 30;

export default defineTool({
  name: "export_asset",
  title: "Export for a game engine",
  description:
    "Turns a character or object into game files: one spritesheet with Aseprite-style JSON (Phaser, PixiJS), " +
    "a Godot 4 SpriteFrames resource, and a GIF of each animation. Free. Waits for running animations and " +
    "reports missing directions. Saves a new folder if the server is local, else returns a link to a ZIP.",
  input: z.object({
    id: z.string().max(100).describe("A character or object id."),
    animations: z.array(z.string().max(200)).max(50).optional().describe(
      "Only these, by name. Default: all.",
    ),
    // A GIF cannot play faster than 50.
    fps: z.number().int().min(1).max(50).default(8).describe("Frames a second."),
    output_dir: z.string().max(4096).optional().describe(
      "Stdio only: the parent folder, as a full path or a name within the usual folder.",
    ),
    wait_seconds: waitArgument(25),
  }),
  output: z.object({
    id: z.string(),
    name: z.string(),
    folder: z.string().optional(),
    download_url: z.string().optional(),
    expires_at: z.string().optional(),
    ...report.shape,
  }),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  async run({ id: given, animations, fps, output_dir, wait_seconds }, context, workspace) {
    const { app, caller } = context;
    if (output_dir && !caller.local) {
      throw invalidArgument("output_dir works only on a local (stdio) server. Leave it out to get a link.");
    }
    const usual = app.settings.ATELIER_OUTPUT_DIR;
    const parent = output_dir ? outputFolder(output_dir, usual) : usual;
    const resource = await ownResource(context, workspace, given);
    const { id, kind } = resource;
    const name = fileStem(resource.name ?? resource.description ?? kind);
    const order = { kind, id, name, fps, animations: animations?.length ? animations : undefined };
    const { buildWhenReady } = await import("../../core/export/ready.ts");
    // Built for a remote caller too, so that its report is true and its link is known to work.
    const bundle = await buildWhenReady(
      context,
      resource,
      order,
      Math.min(wait_seconds, LONGEST_WAIT_SECONDS),
    );
    const place = caller.local
      ? { folder: await saveBundle(parent, name, bundle.files) }
      : await linkTo(app, caller.origin ?? "", order);
    return { id, name, ...place, ...bundle.report };
  },
});
