/** One call of a Seedream operation, from its arguments to its result. */
import type { z } from "zod";
import { prepareFolder } from "../../store/files/local.ts";
import type { ToolContext } from "../context.ts";
import { type jobOutput, throwIfFailed, viewJob, waitForJob } from "../jobs/calls.ts";
import { MAX_WAIT_SECONDS } from "../waiting.ts";
import { type OperationKind, type Planned, startOperation } from "../jobs/engine.ts";
import { type ReleasedIdentity, releasedJobOf } from "../migration/resends.ts";

/** Starts a planned call and waits for it. A job that made nothing is the call's own failure. */
export async function runPlanned<Args, Input, Output extends z.ZodObject>(
  context: ToolContext,
  operation: OperationKind<Args, Input, Output>,
  planned: Planned<Input>,
  { repeat, wait_seconds: seconds = MAX_WAIT_SECONDS }: { repeat?: boolean; wait_seconds?: number },
  asReleased?: ReleasedIdentity,
): Promise<z.input<typeof jobOutput> & z.input<Output>> {
  const folder = planned.creates?.[0]?.saveTo?.folder;
  if (folder) await prepareFolder(folder);
  const resent = asReleased && !repeat &&
    await releasedJobOf(context, operation, planned.workspace, asReleased);
  const started = resent || await startOperation(context, operation, planned, { repeat });
  const job = await waitForJob(context, operation, started, { seconds });
  throwIfFailed(job);
  return await viewJob(context, operation, job);
}
