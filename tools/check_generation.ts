import { z } from "zod";
import { briefly } from "../common/listing.ts";
import { withJobs } from "../core/jobs/by_id.ts";
import { waitArgument } from "../core/jobs/calls.ts";
import { waitForFound } from "../core/jobs/lookup.ts";
import { anyCredential, briefJobsOutput, jobId, jobIds, jobsOutput } from "./_job_tools.ts";
import { defineTool } from "./_tool.ts";

export default defineTool({
  name: "check_generation",
  title: "Check a job",
  description:
    "Call after a tool returns a jobId, for its progress or result. State unknown is no failure: look " +
    "before asking again.",
  input: z.object({
    jobId: briefly(jobId.describe("Default: your newest job."), "Default: the newest."),
    jobIds,
    wait_seconds: waitArgument(25),
  }),
  output: jobsOutput,
  listedOutput: briefJobsOutput,
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: anyCredential,
  card: { name: "generation", invoking: "Checking…" },
  cardsMayCall: true,
  run({ wait_seconds: seconds, ...ids }, context, owners) {
    return withJobs(context, owners, ids, (found) => waitForFound(context, found, seconds));
  },
});
