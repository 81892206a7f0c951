/** What check_generation and cancel_generation share: their arguments, their callers and their results. */
import { z } from "zod";
import { AuthFailure, invalidArgument } from "../common/errors.ts";
import { workspaceOf } from "../core/accounts/workspaces.ts";
import { assetsToShow, showTiles } from "../core/cards/tiles.ts";
import type { Access, ToolContext } from "../core/context.ts";
import { jobOutput, viewJob } from "../core/jobs/calls.ts";
import { assetIdsOf, isMade } from "../core/jobs/item.ts";
import type { Job } from "../core/jobs/kind.ts";
import { findJob, type FoundJob, type Ownership } from "../core/jobs/lookup.ts";
import { enabledToolsets, TOOLSETS } from "./_toolsets.ts";

const MAX_JOBS = 100;

type Owners = (Ownership & { toolset: string })[];

/** Either kind of credential. Grants the name that the caller's jobs go under in each toolset it may use. */
export const anyCredential: Access<Owners> = {
  securitySchemes: [{ type: "oauth2", scopes: ["booths:read"] }],
  async admit(context) {
    const owners: Owners = [];
    for (const { name, jobs, jobOwner } of enabledToolsets(context.app.settings)) {
      const owner = jobOwner ? await jobOwner(context) : workspaceOf(context.caller, name);
      if (owner) owners.push({ toolset: name, kinds: jobs, owner });
    }
    if (owners.length > 0 || context.caller.accessKey) return owners;
    throw new AuthFailure("studio", "missing", "Sign in, or send an access key, to read a job.");
  },
};

export const jobId = z.string().max(64).optional();
export const jobIds = z.array(z.string().max(64)).min(1).max(MAX_JOBS).optional();

const kindFields = TOOLSETS.flatMap(({ jobs }) => jobs).flatMap(({ output }) =>
  Object.entries(output.partial().shape)
);
const jobs = z.array(z.looseObject(jobOutput.pick({ jobId: true, state: true }).shape)).optional();

export const jobsOutput = z.object({ ...Object.fromEntries(kindFields), ...jobOutput.shape, jobs });
export const briefJobsOutput = z.looseObject({ ...jobOutput.shape, jobs });

type View = z.input<typeof jobOutput> & Record<string, unknown>;

function notFound(context: ToolContext, owners: Owners, kind: string | undefined): View {
  const { caller, app: { settings } } = context;
  const isSignedOut = enabledToolsets(settings).some(({ name, jobs }) =>
    !owners.some(({ toolset }) => toolset === name) && jobs.some((job) => job.name === kind)
  );
  if (isSignedOut && caller.local) {
    const message =
      'This job needs its Studio account. Call connect_account with access:"write", then check again.';
    throw new AuthFailure("studio", "missing", message);
  }
  const usesStudio = owners.some(({ toolset }) => toolset === "studio");
  return {
    kind: "job",
    state: "unknown",
    error:
      "No such job is kept for you: jobs last 7 days. It may still have finished, so look before asking again.",
    errorCode: "job_not_found",
    dashboardUrl: usesStudio ? `${settings.DREAMBOOTH_API_URL}/dashboard` : undefined,
  };
}

/** Does `act` to each job that the arguments name, side by side, and shows them as they then stand. */
export async function withJobs(
  context: ToolContext,
  owners: Owners,
  { jobId, jobIds }: { jobId?: string; jobIds?: string[] },
  act: (found: FoundJob) => Promise<Job<unknown> | undefined>,
): Promise<View> {
  if (jobId && jobIds) throw invalidArgument("Give jobId or jobIds, not both.");
  const made = new Map<string | undefined, string[]>();
  const one = async (id: string | undefined, shown: ToolContext): Promise<View> => {
    const { found, record } = await findJob(context, owners, id);
    const job = found && await act(found);
    made.set(id, job?.items.filter(isMade).flatMap(assetIdsOf) ?? []);
    return job ? await viewJob(shown, found.kind, job) : notFound(context, owners, record?.kind);
  };
  if (!jobIds) return await one(jobId, context);
  // A picture for each of a hundred jobs would not fit in one result.
  const plain: ToolContext = Object.create(context, {
    attach: { value() {} },
    meta: { value() {} },
    withoutPictures: { value: true },
  });
  const jobs = await Promise.all(
    [...new Set(jobIds)].map(async (id) => ({ jobId: id, ...await one(id, plain) })),
  );
  await showTiles(
    context,
    await assetsToShow(context, [...new Set(jobIds.flatMap((id) => made.get(id) ?? []))]),
  );
  const states = ["running", "queued", "unknown", "failed", "done"] as const;
  const counts = states.map((state) => ({ state, count: jobs.filter((job) => job.state === state).length }))
    .filter(({ count }) => count > 0);
  const progress = counts.map(({ state, count }) => `${count} ${state}`).join(", ");
  return { kind: "jobs", state: counts[0]?.state ?? "done", progress, jobs };
}
