import { z } from "zod";
import { workspaceAccess } from "../_access.ts";
import { jobOutput, repeatArgument, startJob, waitForJob } from "../../core/jobs/calls.ts";
import { defineTool } from "../_tool.ts";
import { ownResource } from "../../core/pixellab/assets.ts";
import { objectId } from "./_fields.ts";
import { REPLY_WAIT_SECONDS, throwUnlessAnswered } from "../../core/pixellab/outcome.ts";
import { selectionJob, selectionOutput, viewSelection } from "../../core/pixellab/selection.ts";

export default defineTool({
  name: "select_object_frames",
  title: "Keep some of an object's candidates",
  description:
    "Call this when get_object shows status review, to keep the chosen candidates: each becomes an " +
    "object of its own. The rest stay in review and may be renumbered, so call get_object before choosing again. Free.",
  input: z.object({
    object_id: objectId,
    indices: z.array(z.number().int().min(0)).min(1).max(64).describe("The candidates to keep, by index."),
    common_tag: z.string().max(50).optional().describe("A tag for all the new objects."),
    repeat: repeatArgument,
  }),
  output: selectionOutput.extend(jobOutput.pick({ jobId: true, repeated: true }).shape),
  hints: { readOnly: false, destructive: false, idempotent: false, openWorld: true },
  access: workspaceAccess,
  cardsMayCall: true,
  async run({ repeat, ...args }, context, workspace) {
    const review = await ownResource(context, workspace, args.object_id, "object");
    const start = { owner: workspace, what: review.name ?? review.description ?? "", identity: args, repeat };
    const started = await startJob(context, selectionJob, {
      ...start,
      data: selectionJob.data.parse({ review, args }),
    });
    const job = await waitForJob(context, selectionJob, started, { seconds: REPLY_WAIT_SECONDS });
    // A reply that names no ids is still delivered.
    if (job.data.text === undefined) throwUnlessAnswered(job);
    return { ...viewSelection(job), jobId: job.id, repeated: job.repeated };
  },
});
