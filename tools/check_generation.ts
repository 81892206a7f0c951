import { z } from "zod";
import { SECOND } from "../common/clock.ts";
import { AuthFailure } from "../common/errors.ts";
import { getJob, type JobRecord, latestJob } from "../core/jobs/records.ts";
import { workspaceOf } from "./_access.ts";
import { jobOutput, MAX_WAIT_SECONDS, viewJob, waitArgument, waitForJob } from "../core/jobs/calls.ts";
import { parseJob } from "../core/jobs/kind.ts";
import type { Access, ToolContext } from "../core/context.ts";
import { defineTool } from "./_tool.ts";
import type { Toolset } from "./_toolset.ts";
import { enabledToolsets, TOOLSETS } from "./_toolsets.ts";

/** Either kind of credential. Grants the name that the caller's jobs go under in each toolset it may use. */
const anyCredential: Access<Map<Toolset, string>> = {
  securitySchemes: [{ type: "oauth2", scopes: ["booths:read"] }],
  async admit(context) {
    const owners = new Map<Toolset, string>();
    for (const toolset of enabledToolsets(context.app.settings)) {
      const owner = toolset.jobOwner
        ? await toolset.jobOwner(context)
        : workspaceOf(context.caller, toolset.name);
      if (owner) owners.set(toolset, owner);
    }
    if (owners.size > 0 || context.caller.accessKey) return owners;
    throw new AuthFailure("studio", "missing", "Sign in, or send an access key, to read a job.");
  },
};

async function newestJob({ app }: ToolContext, owners: Iterable<string>): Promise<JobRecord | undefined> {
  const jobs = await Promise.all([...new Set(owners)].map((owner) => latestJob(app.db, owner)));
  return jobs.filter((job) => job !== undefined).sort((a, b) => b.createdAt - a.createdAt)[0];
}

const kindFields = TOOLSETS.flatMap(({ jobs }) => jobs).flatMap(({ output }) =>
  Object.entries(output.partial().shape)
);

export default defineTool({
  name: "check_generation",
  title: "Check a job",
  description:
    "Call after any tool returns a jobId. Waits for the job and returns its result, or its progress. " +
    "State unknown is not a failure: the work may exist, so look before asking again.",
  input: z.object({
    jobId: z.string().max(64).optional().describe("Default: your newest job."),
    wait_seconds: waitArgument(25),
  }),
  output: z.object({ ...Object.fromEntries(kindFields), ...jobOutput.shape }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: false },
  access: anyCredential,
  card: { name: "generation", invoking: "Checking…", invoked: "Checked" },
  cardsMayCall: true,
  async run({ jobId, wait_seconds }, context, owners) {
    const { clock } = context.app;
    const answerBy = clock.now() + MAX_WAIT_SECONDS * SECOND;
    const record =
      await (jobId ? getJob(context.app.db, jobId.toLowerCase()) : newestJob(context, owners.values()));
    for (const [toolset, owner] of owners) {
      const kind = toolset.jobs.find(({ name }) => name === record?.kind);
      if (!record || !kind) continue;
      const job = parseJob(kind, record);
      const access = kind.access ? await kind.access(job, context) : job.owner === owner && { drive: true };
      if (!access) continue;
      const seconds = Math.max(0, Math.min(wait_seconds, (answerBy - clock.now()) / SECOND));
      const seen = await waitForJob(context, kind, job, { seconds, access });
      // Leave to look was given for the job as it stood, and it may have gained a result since.
      const mayRead = access.drive || seen.state === job.state || await kind.access?.(seen, context);
      if (mayRead) return await viewJob(context, kind, seen);
    }
    const isSignedOut = enabledToolsets(context.app.settings)
      .some((toolset) => !owners.has(toolset) && toolset.jobs.some(({ name }) => name === record?.kind));
    if (isSignedOut && context.caller.local) {
      const message =
        'This job needs its Studio account. Call connect_account with access:"write", then check again.';
      throw new AuthFailure("studio", "missing", message);
    }
    const usesStudio = [...owners.keys()].some(({ name }) => name === "studio");
    return {
      kind: "job",
      state: "unknown" as const,
      error:
        "No such job is kept for you: jobs last 7 days. It may still have finished, so look before asking again.",
      errorCode: "job_not_found",
      dashboardUrl: usesStudio ? `${context.app.settings.DREAMBOOTH_API_URL}/dashboard` : undefined,
    };
  },
});
