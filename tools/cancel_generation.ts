import { z } from "zod";
import { invalidArgument } from "../common/errors.ts";
import { withJobs } from "../core/jobs/by_id.ts";
import { cancelAndWait } from "../core/jobs/lookup.ts";
import { anyCredential, briefJobsOutput, jobId, jobIds } from "./_job_tools.ts";
import { defineTool } from "./_tool.ts";

export default defineTool({
  name: "cancel_generation",
  title: "Cancel a job",
  description: "Call to drop queued work, free. What has started finishes and is billed.",
  input: z.object({ jobId, jobIds }),
  output: briefJobsOutput,
  hints: { readOnly: false, destructive: true, idempotent: true, openWorld: true },
  access: anyCredential,
  run(ids, context, owners) {
    if (!ids.jobId && !ids.jobIds) throw invalidArgument("Give the jobId to cancel, or jobIds for several.");
    return withJobs(context, owners, ids, (found) => cancelAndWait(context, found));
  },
});
