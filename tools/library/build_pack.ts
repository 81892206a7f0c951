import { z } from "zod";
import { briefly, jsonText } from "../../common/listing.ts";
import { jobConflict } from "../../core/jobs/admission.ts";
import { jobOutput, viewJob, waitArgument, waitForJob } from "../../core/jobs/calls.ts";
import { packJob, packOutput, packQuote } from "../../core/packs/job.ts";
import { workspaceAccess } from "../_access.ts";
import { defineTool } from "../_tool.ts";

const names = z.array(z.string().max(100)).max(2000).optional();
const budget = z.number().min(0).optional();

export default defineTool({
  name: "build_pack",
  title: "Build a project's art",
  description:
    "Call for a set of assets in one style, or to rebuild one: makes and exports a manifest's art, paying " +
    "only for changes. No arguments gives the format; no budget, a quote.",
  input: z.object({
    manifest: jsonText(z.string()).optional().describe("YAML or JSON text."),
    path: briefly(
      z.string().max(4096).optional().describe("Stdio only: a manifest file."),
      "Or its file (stdio).",
    ),
    output_dir: z.string().max(4096).optional(),
    max_generations: budget.describe("PixelLab budget."),
    max_images: budget.describe("Seedream budget."),
    only: names.describe("Such as hero or hero.walk."),
    redo: names.describe("Draw again."),
    accept: briefly(names.describe("Keep the art despite changes."), "Keep despite changes."),
    picks: z.record(z.string(), z.union([z.number(), z.string()])).optional()
      .describe('A candidate from 0, or an earlier version: {"chest":2,"hero":"v1"}.'),
    wait_seconds: waitArgument(25),
  }),
  output: jobOutput.extend({ ...packOutput.shape, ...packQuote.shape, format: z.string(), next: z.string() })
    .partial(),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  card: { name: "assets" },
  async run({ wait_seconds: seconds, ...request }, context, workspace) {
    const { buildPack, formatInBrief } = await import("../../core/packs/build.ts");
    if (!request.manifest && !request.path) return { format: formatInBrief() };
    const outcome = await buildPack(context, workspace, request);
    if ("busyWith" in outcome) throw jobConflict(outcome.busyWith);
    if ("job" in outcome) {
      return await viewJob(context, packJob, await waitForJob(context, packJob, outcome.job, { seconds }));
    }
    return {
      ...outcome.quote,
      next: "Nothing was sent. To build, call again with max_generations and max_images.",
    };
  },
});
