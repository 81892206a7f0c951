/** The way into the engine: declare an operation, check and price a call of it, and start that call as a job. */
import type { z } from "zod";
import { Failure, invalidArgument } from "../../common/errors.ts";
import { digest } from "../../common/secrets.ts";
import type { Reader, Transaction } from "../../store/database.ts";
import { checkCanGrow } from "../../store/values.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { queueOf } from "../keys/queue.ts";
import { describeInputs, storeInputs } from "../library/inputs.ts";
import { addAsset, assetNotFound, editAsset, getAsset, ownAsset } from "../library/records.ts";
import { resolveImage } from "../library/resolver.ts";
import { checkLimit } from "../spending/limits.ts";
import { keepBooks } from "./bookkeeping.ts";
import { type Started, startJob } from "./calls.ts";
import { Execution } from "./execution.ts";
import { assetIdsOf, item, totalPrice } from "./item.ts";
import type { Job, JobKind } from "./kind.ts";
import type { Operation, Plan, Planning } from "./operation.ts";
import type { JobRecord } from "./record.ts";
import { execute } from "./tasks.ts";

/** For each provider. It bounds what one workspace can make the server hold. */
const MAX_OPEN_JOBS = 1000;
/** Kept free in a job's record, so that what it has paid for can always be written down. */
const OUTCOMES_BYTES = 16_000;
const PROMPT_CHARACTERS = 2000;

export type OperationKind<Args = unknown, Input = unknown, Output extends z.ZodObject = z.ZodObject> =
  & Operation<Args, Input, Output>
  & JobKind<Input, Output>;

/** A plan, with the job that it would become. */
export interface Planned<Input> extends Plan<Input>, Pick<Planning, "job" | "workspace"> {}

/** An earlier job stands for a call only while what it made is still there, unchanged. */
async function isCurrent({ plan }: Job<unknown>, _app: App, reader: Reader): Promise<boolean> {
  // Read as the job was, since both may have been written by an admission that is still being committed.
  const revisions = Object.entries(plan?.revisions ?? {});
  const assets = await Promise.all(revisions.map(([id]) => getAsset(reader, id)));
  return revisions.every(([, revision], at) => assets[at]?.revision === revision);
}

export function defineOperation<Args, Input, Output extends z.ZodObject>(
  operation: Operation<Args, Input, Output> & Pick<JobKind<Input>, "isCurrent">,
): OperationKind<Args, Input, Output> {
  return {
    isCurrent,
    ...operation,
    data: operation.input,
    recheckUnknown: operation.reconcile !== undefined,
    run(run) {
      const { plan } = run.record;
      return plan ? execute(new Execution(operation, run, plan)) : Promise.resolve();
    },
  };
}

/** Checks and prices a call, and sends nothing. `overrides` lets it build on assets that are only planned. */
export async function planOperation<Args, Input>(
  context: ToolContext,
  workspace: string,
  operation: Operation<Args, Input>,
  args: Args,
  overrides: Partial<Pick<Planning, "job" | "asset" | "image">> = {},
): Promise<Planned<Input>> {
  const planning: Planning = {
    context,
    workspace,
    job: { id: crypto.randomUUID(), createdAt: context.app.clock.now() },
    asset: (id, kind) => ownAsset(context, workspace, id, kind),
    image: (label, text, fit) => resolveImage(context, workspace, label, text, fit),
    ...overrides,
  };
  const plan = await operation.plan(args, planning);
  if (plan.items.length === 0) throw invalidArgument("This call asks for nothing to be made.");
  return { ...plan, job: planning.job, workspace };
}

/** Reserves the job's upper estimate, and tells the library what is coming. */
async function admitPlan(
  context: ToolContext,
  planned: Planned<unknown>,
  tx: Transaction,
  job: JobRecord,
): Promise<void> {
  const { plan, id: jobId, createdAt } = job;
  if (!plan) return;
  const now = context.app.clock.now();
  const { accessKey } = context.caller;
  if (accessKey && job.accessKeyId && !plan.computed) {
    await checkLimit(tx, accessKey, {
      provider: plan.provider,
      amount: totalPrice(job.items).max,
      isReserved: false,
    }, now);
  }
  checkCanGrow(job, OUTCOMES_BYTES);
  await planned.admit?.(tx);
  await keepBooks(tx, job, [], now);
  for (const draft of planned.creates ?? []) {
    const fresh = {
      ...draft,
      workspace: job.owner,
      status: "processing" as const,
      createdAt,
      jobId,
      openJobs: [jobId],
    };
    plan.revisions[draft.id] = (await addAsset(tx, fresh, now)).revision;
  }
  for (const { assetId } of job.items) {
    if (!assetId || assetId in plan.revisions) continue;
    const asset = await editAsset(tx, assetId, ({ openJobs }) => openJobs.push(jobId), now);
    if (!asset) throw assetNotFound(assetId);
    plan.revisions[assetId] = asset.revision;
  }
}

/** Stores the call as a job and starts it. An identical recent call's job is returned instead. */
export function startOperation<Args, Input>(
  context: ToolContext,
  operation: OperationKind<Args, Input>,
  planned: Planned<Input>,
  { repeat, priority }: { repeat?: boolean; priority?: number } = {},
): Promise<Started<Input>> {
  const { app } = context;
  const { batching = "each", sources = [], images = {}, creates = [], keyId, signature, free, notes, what } =
    planned;
  const pool = operation.pool(app);
  const { name: provider, label } = pool.provider;
  const others = creates.map(({ id }) => id).filter((id) =>
    !planned.items.some((wanted) => assetIdsOf(wanted).includes(id))
  );
  const full =
    `This workspace has ${MAX_OPEN_JOBS} ${label} jobs under way. Let some finish, then ask again.`;
  if (!app.notReady && !planned.computed) queueOf(app, pool).prefetch();
  return startJob(context, operation, {
    ...planned.job,
    owner: planned.workspace,
    data: planned.input,
    what,
    identity: [planned.identity, Object.entries(images).map(([name, { digest }]) => [name, digest])],
    repeat,
    items: planned.items.map((wanted, at) =>
      item.parse({
        ...wanted,
        state: "waiting",
        ...at === 0 && others.length > 0 && { others: [...wanted.others ?? [], ...others] },
      })
    ),
    plan: {
      ...{ provider, batching, sources, keyId, free, notes, priority },
      computed: planned.computed,
      preferredKeyId: planned.preferredKeyId,
      prompt: what.slice(0, PROMPT_CHARACTERS).toWellFormed(),
      images: describeInputs(images),
      signature: signature && digest(signature),
      revisions: {},
    },
    limit: {
      group: provider,
      max: MAX_OPEN_JOBS,
      refusal: new Failure("provider_keys_busy", full, { retryable: true }),
    },
    along: (tx, job) => admitPlan(context, planned, tx, job),
    store: Object.values(images).some((image) => "bytes" in image)
      ? () => storeInputs(app, planned.job.id, images)
      : undefined,
  });
}
