/**
 * The operation that carries on a PixelLab call of release 0.1. That release stored the arguments and no plan, so
 * they are planned when they are sent. Everything else is left to the operation that makes such a call today.
 */
import { z } from "zod";
import { MINUTE } from "../../common/clock.ts";
import { storedErrorCode } from "../../common/error_codes.ts";
import { Failure, invalidArgument, Refusal, UnknownOutcome } from "../../common/errors.ts";
import { isRecord, parseJson } from "../../common/json.ts";
import { blobRef, getBlob } from "../../store/blobs.ts";
import type { Database } from "../../store/database.ts";
import { quietContext, type ToolContext } from "../context.ts";
import type { Started } from "../jobs/calls.ts";
import { defineOperation, type OperationKind } from "../jobs/engine.ts";
import type { Item } from "../jobs/item.ts";
import type { Job } from "../jobs/kind.ts";
import type { Batch, Operation, Outcome, PaidRequest } from "../jobs/operation.ts";
import type { LoadedImage, ResolvedImage } from "../library/image_input.ts";
import { getAsset } from "../library/records.ts";
import { animateCharacter } from "../pixellab/operations/animate_character.ts";
import { animateObject } from "../pixellab/operations/animate_object.ts";
import { animationInput } from "../pixellab/operations/animation_plan.ts";
import { createCharacter } from "../pixellab/operations/create_character.ts";
import { createMapObject } from "../pixellab/operations/create_map_object.ts";
import { create1DirectionObject, create8DirectionObject } from "../pixellab/operations/create_object.ts";
import { createCharacterState, createObjectState } from "../pixellab/operations/create_state.ts";
import { creationInput } from "../pixellab/operations/creation.ts";
import { planOnFreshSprites } from "../pixellab/planning.ts";
import { receiptOutput } from "../pixellab/receipt.ts";
import { freshSprite } from "../pixellab/refresh.ts";
import { pixelLabPool } from "../pixellab/upstream.ts";
import { releasedJobOf, withFileContents } from "./resends.ts";

/** An animation that the older release sent has no job to read, so its failure shows only as time passing. */
export const LONGEST_WORK_MS = 15 * MINUTE;

type SpriteOperation = OperationKind<unknown, unknown, typeof receiptOutput>;

const OPERATIONS: Record<string, SpriteOperation> = {
  create_character: createCharacter,
  create_character_state: createCharacterState,
  create_1_direction_object: create1DirectionObject,
  create_8_direction_object: create8DirectionObject,
  create_map_object: createMapObject,
  create_object_state: createObjectState,
  animate_character: animateCharacter,
  animate_object: animateObject,
};

const carriedInput = z.object({
  /** As JSON. Absent once nothing more may be sent. */
  args: z.union([z.string(), blobRef]).optional(),
  creation: creationInput.optional(),
  animation: animationInput.optional(),
  /** PixelLab's reply, if it started no work. */
  answer: z.object({ status: z.string(), text: z.string() }).optional(),
});

export type CarriedInput = z.infer<typeof carriedInput>;

export async function argumentsOf(
  db: Database,
  stored: CarriedInput["args"],
): Promise<Record<string, unknown> | undefined> {
  const json = typeof stored === "object" ? (await getBlob(db, stored))?.toString() : stored;
  const args = parseJson(json ?? "");
  return isRecord(args) ? args : undefined;
}

function operationOf({ tool }: Job<unknown>): SpriteOperation {
  const operation = OPERATIONS[tool];
  if (!operation) throw new Error(`No operation stands for the tool ${tool}`);
  return operation;
}

/** The job as today's operation knows it, short of what only sending needs. */
function asToday(job: Job<CarriedInput>): Job<unknown> {
  return { ...job, data: job.data.creation ?? job.data.animation };
}

function loaded(image: ResolvedImage): LoadedImage {
  if ("bytes" in image || "url" in image) return image;
  throw new Failure("resource_not_ready", "An input image is still being made.", { retryable: true });
}

async function request(
  batch: Parameters<Operation<unknown, CarriedInput>["request"]>[0],
): Promise<PaidRequest> {
  const { app, job } = batch;
  const operation = operationOf(job);
  const context = quietContext(app, { local: job.local }, job.tool, job.id);
  const stored = await argumentsOf(app.db, job.data.args);
  if (!stored) {
    throw new Failure("inputs_lost", "Its arguments are no longer stored. Nothing was charged: ask again.");
  }
  const args = operation.args.safeParse(stored);
  if (!args.success) throw invalidArgument(`${z.prettifyError(args.error)}. Nothing was sent: ask again.`);
  const planned = await planOnFreshSprites(context, job.owner, operation, args.data);
  await app.db.transact((tx) => planned.admit?.(tx));
  const items = batch.items.filter(({ name }) => planned.items.some((wanted) => wanted.name === name));
  const needless = invalidArgument("The animation has this direction already, so it was not sent.");
  if (items.length === 0) throw needless;
  const paid = await operation.request({
    ...batch,
    items,
    job: { ...job, data: planned.input },
    sources: batch.sources.filter(({ id }) => planned.sources?.includes(id)),
    images: Object.fromEntries(
      Object.entries(planned.images ?? {}).map(([name, image]) => [name, loaded(image)]),
    ),
  });
  return {
    note: paid.note,
    send(report): Promise<void> {
      for (const { name } of batch.items.filter((item) => !items.includes(item))) {
        report(name, { state: "failed", failure: needless, bill: { count: 0 } });
      }
      return paid.send(report);
    },
  };
}

async function follow(batch: Batch<CarriedInput>, item: Item): Promise<Outcome> {
  const { app, job } = batch;
  const outcome = await operationOf(job).follow?.({ ...batch, job: asToday(job) }, item);
  if (!outcome) throw new Error(`The work of ${job.tool} cannot be followed`);
  if (outcome.state === "failed" && outcome.failure instanceof Refusal && !job.data.args) {
    // A refusal would be tried again.
    const { code, message } = outcome.failure;
    return { state: "failed", failure: new Failure(storedErrorCode(code), message), bill: { count: 0 } };
  }
  const { id = "", sentAt = Infinity } = item.request ?? {};
  const isOverdue = job.data.animation && /^request-\d+$/.test(id) &&
    app.clock.now() - sentAt > LONGEST_WORK_MS;
  if (outcome.state !== "accepted" || !isOverdue) return outcome;
  return {
    state: "unknown",
    failure: new UnknownOutcome("PixelLab took the work on, but has not shown it."),
  };
}

export const carriedCall = defineOperation({
  name: "pixellab_order",
  pool: pixelLabPool,
  args: z.never(),
  input: carriedInput,
  plan: () => Promise.reject(new Error("Only the migration makes these jobs")),
  maySend: (job) => operationOf(job).maySend?.(asToday(job)) ?? true,
  request,
  follow,
  reconcile: async (batch, rivals) =>
    await operationOf(batch.job).reconcile?.({ ...batch, job: asToday(batch.job) }, rivals) ?? {},
  isCurrent: async (job, app, reader) =>
    await operationOf(job).isCurrent?.(asToday(job), app, reader) ?? true,
  output: receiptOutput,
  async view(job, context) {
    const { answer, creation } = job.data;
    const shown = await operationOf(job).view(asToday(job), context);
    if (answer) return { ...shown, status: answer.status, next: `Nothing was started. ${answer.text}` };
    const made = creation && job.state === "done" && await getAsset(context.app.db, shown.id ?? "");
    if (!made) return shown;
    // The older release called a job done at the receipt.
    const { status, kind } = await freshSprite(context.app, made);
    return status === shown.status ? shown : { ...shown, status, next: `Look at it with get_${kind}.` };
  },
});

/** The job that the older release made for this very call, so that a resend across the upgrade is not paid twice. */
export async function carriedJobOf(
  context: ToolContext,
  owner: string,
  args: unknown,
): Promise<Started<CarriedInput> | undefined> {
  const job = await releasedJobOf(context, carriedCall, owner, () => withFileContents(context, args));
  // The job of an inquiry stands for no work.
  return job?.data.answer ? undefined : job;
}
