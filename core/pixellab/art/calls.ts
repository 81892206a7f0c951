/** One call of an art operation, from its arguments to its result. */
import type { z } from "zod";
import { unlessEmpty } from "../../../common/lists.ts";
import type { ToolContext } from "../../context.ts";
import { throwUnlessMade, waitArgument, waitForJob } from "../../jobs/calls.ts";
import { type OperationKind, startOperation } from "../../jobs/engine.ts";
import { totalPrice } from "../../jobs/item.ts";
import { callOptions, callOutput } from "../calls.ts";
import { planOnFreshSprites } from "../planning.ts";
import { type ArtInput, artOutput, IF_LOST } from "./view.ts";

export const artOptions = callOptions.extend({ wait_seconds: waitArgument(40) });
export const artCallOutput = artOutput.extend(callOutput.pick({ jobId: true, repeated: true }).shape);

export async function callArt<Settings>(
  context: ToolContext,
  workspace: string,
  operation: OperationKind<Record<string, unknown>, ArtInput<Settings>, typeof artOutput>,
  { dry_run, repeat, wait_seconds: seconds, ...args }: z.output<typeof artOptions>,
): Promise<z.input<typeof artCallOutput>> {
  const planned = await planOnFreshSprites(context, workspace, operation, args);
  if (dry_run) {
    return {
      kind: planned.input.kind,
      status: "dry_run",
      route: planned.input.route,
      estimated_cost: totalPrice(planned.items),
      notes: unlessEmpty(planned.notes ?? []),
      next: "Nothing was made. Call again without dry_run to go ahead.",
    };
  }
  const started = await startOperation(context, operation, planned, { repeat });
  const job = await waitForJob(context, operation, started, { seconds });
  throwUnlessMade(job, `${IF_LOST} Its jobId is ${job.id}.`);
  return { ...await operation.view(job, context), jobId: job.id, repeated: job.repeated };
}
