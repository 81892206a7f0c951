import { z } from "zod";
import { waitArgument } from "../core/jobs/calls.ts";
import { waitForFound } from "../core/jobs/lookup.ts";
import { anyCredential, jobId, jobIds, jobsOutput, withJobs } from "./_job_tools.ts";
import { defineTool } from "./_tool.ts";

export default defineTool({
  name: "check_generation",
  title: "Check a job",
  description:
    "Call after any tool returns a jobId. Waits for the job and returns its result, or its progress. " +
    "State unknown is not a failure: the work may exist, so look before asking again.",
  input: z.object({
    jobId: jobId.describe("Default: your newest job."),
    jobIds,
    wait_seconds: waitArgument(25),
  }),
  output: jobsOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: anyCredential,
  card: { name: "generation", invoking: "Checking…", invoked: "Checked" },
  cardsMayCall: true,
  run({ wait_seconds: seconds, ...ids }, context, owners) {
    const calledAt = context.app.clock.now();
    return withJobs(context, owners, ids, (found) => waitForFound(context, found, { seconds, calledAt }));
  },
});
