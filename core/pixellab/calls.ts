/** One call of a PixelLab operation, from its arguments to its receipt. */
import { z } from "zod";
import { briefly } from "../../common/listing.ts";
import { unlessEmpty } from "../../common/lists.ts";
import type { ToolContext } from "../context.ts";
import {
  jobOutput,
  repeatArgument,
  type Started,
  throwUnlessMade,
  waitArgument,
  waitForJob,
  type WaitOptions,
} from "../jobs/calls.ts";
import { type OperationKind, startOperation } from "../jobs/engine.ts";
import { totalPrice } from "../jobs/item.ts";
import type { Job, JobKind } from "../jobs/kind.ts";
import { attachSheet } from "../library/contact_sheet.ts";
import { getAsset, removeAsset } from "../library/records.ts";
import { carriedCall, carriedJobOf } from "../migration/carried_call.ts";
import { releasedJobOf } from "../migration/resends.ts";
import { AlreadyAnimated } from "./operations/animation_plan.ts";
import { selectFrames, type selectionArguments } from "./operations/select_frames.ts";
import { planOnFreshSprites } from "./planning.ts";
import { receiptOutput, type spriteKind } from "./receipt.ts";

/** How long a call waits for PixelLab's receipt before it answers with the job alone. */
const REPLY_SECONDS = 40;

export const callOptions = z.object({
  dry_run: briefly(
    z.boolean().optional().describe("Only check the call and report its cost. Nothing is sent."),
  ),
  repeat: repeatArgument,
  wait_seconds: waitArgument(0),
});

export const callOutput = receiptOutput.extend({
  ...jobOutput.pick({ jobId: true, repeated: true }).shape,
  notes: z.array(z.string()).optional(),
  text: z.string().optional(),
});

export const selectionOutput = selectFrames.output.extend(
  callOutput.pick({ jobId: true, repeated: true }).shape,
);

type CallOptions = z.output<typeof callOptions>;
type SpriteInput = { kind: z.infer<typeof spriteKind>; directions?: string[] };

function hasReceipt({ state, items }: Job<unknown>): boolean {
  const isTaken = items.some((item) =>
    item.state !== "waiting" && item.state !== "sent" && item.state !== "failed"
  );
  return state === "queued" || (isTaken && items.every((item) => item.state !== "sent"));
}

function adviceIfLost({ id }: Job<unknown>): string {
  return `Do not ask again yet: check_generation with jobId ${id} looks for it.`;
}

async function waitForReceipt<Input>(
  context: ToolContext,
  operation: JobKind<Input>,
  started: Started<Input>,
  seconds: number,
): Promise<Started<Input>> {
  const wait: WaitOptions<Input> = {
    seconds: seconds || REPLY_SECONDS,
    until: seconds > 0 ? undefined : hasReceipt,
  };
  const job = await waitForJob(context, operation, started, wait);
  context.note({ route: job.plan?.sources.length ? "sticky" : "acquire", key: job.items[0]?.request?.keyId });
  throwUnlessMade(job, adviceIfLost(job));
  return job;
}

/** With `quote`, the call is only priced although it is no dry run, and `quote` says how to go ahead. */
export async function callOperation<Args, Input extends SpriteInput>(
  context: ToolContext,
  workspace: string,
  operation: OperationKind<Args, Input, typeof receiptOutput>,
  { dry_run, repeat, wait_seconds, ...args }: Args & CallOptions,
  quote?: string,
): Promise<z.input<typeof callOutput>> {
  const carried = dry_run || repeat ? undefined : await carriedJobOf(context, workspace, args);
  if (carried) {
    const job = await waitForReceipt(context, carriedCall, carried, wait_seconds);
    return { ...await carriedCall.view(job, context), jobId: job.id, repeated: true };
  }
  const planned = await planOnFreshSprites(
    context,
    workspace,
    operation,
    operation.args.parse({ ...args, repeat }),
  );
  const { input: { kind, directions }, items } = planned;
  const notes = unlessEmpty(planned.notes ?? []);
  if (dry_run || quote) {
    return {
      kind,
      status: dry_run ? "dry_run" : "quote",
      directions: directions ?? items.map(({ name }) => name),
      estimated_cost: totalPrice(items),
      notes,
      next: `Nothing was sent. ${quote ?? "Call again without dry_run to go ahead."}`,
    };
  }
  try {
    const started = await startOperation(context, operation, planned, { repeat });
    const job = await waitForReceipt(context, operation, started, wait_seconds);
    const view = await operation.view(job, context);
    const made = job.state === "done" && wait_seconds > 0 && await getAsset(context.app.db, view.id ?? "");
    if (made) await attachSheet(context, [made]);
    return { ...view, jobId: job.id, repeated: job.repeated, notes: unlessEmpty(job.plan?.notes ?? []) };
  } catch (error) {
    if (!(error instanceof AlreadyAnimated)) throw error;
    const { assetId: id, group, directions, message } = error;
    return { kind, status: "already_exists", id, animation_group_id: group, directions, next: message };
  }
}

export async function keepCandidates(
  context: ToolContext,
  workspace: string,
  { dry_run, repeat, wait_seconds, ...args }: z.output<typeof selectionArguments> & CallOptions,
): Promise<z.input<typeof selectionOutput>> {
  let started = dry_run || repeat
    ? undefined
    : await releasedJobOf(context, selectFrames, workspace, () => args);
  if (!started) {
    const planned = await planOnFreshSprites(context, workspace, selectFrames, args);
    if (dry_run) {
      return {
        id: planned.input.reviewId,
        next: "Nothing was kept. It is free: call again without dry_run.",
      };
    }
    started = await startOperation(context, selectFrames, planned, { repeat });
  }
  const job = await waitForJob(context, selectFrames, started, { seconds: wait_seconds || REPLY_SECONDS });
  // Nobody has been given the ids of objects that were never made.
  if (job.state === "failed") {
    await Promise.all(job.items.map(({ assetId = "" }) => removeAsset(context.app, assetId)));
  }
  throwUnlessMade(job, adviceIfLost(job));
  return { ...await selectFrames.view(job, context), jobId: job.id, repeated: job.repeated };
}
