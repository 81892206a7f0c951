/** The housekeeping that every process does now and then. */
import type { App } from "../core/app.ts";
import { asFailure } from "../core/failures.ts";
import type { JobKind } from "../core/jobs/kind.ts";
import { isActive } from "../core/jobs/record.ts";
import { getJob } from "../core/jobs/records.ts";
import { jobRunner } from "../core/jobs/runner.ts";
import { sweepInputs } from "../core/library/inputs.ts";
import { sweepLibrary } from "../core/library/sweep.ts";
import { poolOf } from "../core/pools.ts";
import { enabledToolsets } from "../tools/_toolsets.ts";

export function jobKinds({ settings }: App): JobKind[] {
  return enabledToolsets(settings).flatMap(({ jobs }) => jobs);
}

/** Carries on queued and orphaned jobs. */
export async function sweepJobs(app: App): Promise<void> {
  await app.catchUp().catch((error: unknown) => asFailure(app, error));
  await jobRunner(app).sweep(jobKinds(app));
}

export async function sweepToolsets(app: App): Promise<void> {
  const isNeeded = async (jobId: string): Promise<boolean> => {
    const job = await getJob(app.db, jobId);
    return job !== undefined && isActive(job);
  };
  await Promise.all([
    sweepLibrary(app),
    sweepInputs(app, isNeeded),
    ...enabledToolsets(app.settings).flatMap((
      { name, sweep },
    ) => [sweep?.(app), poolOf(app, name)?.revive()]),
  ]);
}
