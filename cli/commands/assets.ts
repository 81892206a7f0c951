import { usingOperations } from "../admin.ts";
import { type AddCommands, commandGroup } from "../command.ts";
import type { Output } from "../output.ts";

const withAssets = usingOperations(() => import("../../core/admin/assets.ts"));

function importAssets(input: { id?: string; key?: string; workspace?: string }): Promise<Output> {
  return withAssets(async (assets, admin, app) => {
    const report = await assets.importAssets(app, admin, input);
    const { workspace, added, known, skipped } = report;
    const text =
      `Added ${added} to the workspace ${workspace}. ${known} were known, and ${skipped} failed or are too new.`;
    return { json: report, text };
  });
}

const addCommands: AddCommands = (program, respond) => {
  commandGroup(program, "assets").command("import [ID]")
    .description("Add a PixelLab character or object, or all on one key, to a workspace (default: local).")
    .option("--key <ID>")
    .option("--workspace <NAME>")
    .action((id, { key, workspace }) => respond(importAssets({ id, key, workspace })));
};

export default addCommands;
