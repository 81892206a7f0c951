/** Acting on one job or many by their ids, and the one result that shows them. */
import type { z } from "zod";
import { AuthFailure, invalidArgument } from "../../common/errors.ts";
import { assetsToShow, showTiles } from "../cards/tiles.ts";
import type { ToolContext } from "../context.ts";
import { type jobOutput, viewJob } from "./calls.ts";
import { assetIdsOf, isMade } from "./item.ts";
import type { Job } from "./kind.ts";
import { findJob, type FoundJob, type Ownership } from "./lookup.ts";

type View = z.input<typeof jobOutput> & Record<string, unknown>;

function notFound(context: ToolContext, owners: Ownership[], kind: string | undefined): View {
  const { caller, app: { settings } } = context;
  const isSignedOut = owners.some(({ kinds, owner }) => !owner && kinds.some(({ name }) => name === kind));
  if (isSignedOut && caller.local) {
    const message =
      'This job needs its Studio account. Call connect_account with access:"write", then check again.';
    throw new AuthFailure("studio", "missing", message);
  }
  const usesStudio = owners.some(({ toolset, owner }) => toolset === "studio" && owner);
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
  owners: Ownership[],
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
