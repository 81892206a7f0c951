import { z } from "zod";
import { times } from "../../../clients/pixellab/costs.ts";
import { MINUTE } from "../../../common/clock.ts";
import { Failure, UnknownOutcome } from "../../../common/errors.ts";
import { deleteBlob } from "../../../store/blobs.ts";
import { addResource, changeResource, getResource } from "../resources.ts";
import { clearUnanswered } from "../unanswered.ts";
import { leaveLine } from "../queue_entries.ts";
import { defineJob } from "../../jobs/kind.ts";
import { type JobRun, LeaseLost, Suspended } from "../../jobs/run.ts";
import { findUnrecorded } from "../adoption.ts";
import { linesUp, moveLine } from "../line.ts";
import { receiptOutput } from "../output.ts";
import { assetHold, requestHold, settleHold } from "../slots.ts";
import { pixelLabPool } from "../upstream.ts";
import {
  answeredParts,
  type Dispatch,
  dispatch,
  jobCount,
  type Order,
  order,
  type Part,
  part,
  searchFor,
  stepName,
} from "./record.ts";
import { LONGEST_WAIT_MS, sendNext, ticketOf } from "./send.ts";
import { viewOrder } from "./view.ts";

const UNSENT_KEPT = 10;

async function adopt(job: JobRun<Order>, sent: Dispatch): Promise<string | undefined> {
  return job.data.assetId ? undefined : (await findUnrecorded(job.app, searchFor(job, sent)))?.[0];
}

async function recordCreated(
  job: JobRun<Order>,
  id: string,
  { keyId, name, width, height }: Part,
): Promise<void> {
  const { app, data: { kind, subject, sources, directions }, record: { owner: workspace, tool } } = job;
  const original = tool.endsWith("_state") ? await getResource(app.db, sources[0] ?? "") : undefined;
  await addResource(app.db, {
    id,
    kind,
    workspace,
    keyId,
    createdAt: app.clock.now(),
    status: "processing",
    name: name ?? original?.name,
    description: subject,
    width: width ?? original?.width,
    height: height ?? original?.height,
    direction_count: directions.length,
  });
  await clearUnanswered(app.db, subject, job.id);
}

/** Hands a request's slots over to the asset, so that a look at the asset can free them. */
async function holdForAsset(
  job: JobRun<Order>,
  step: string,
  sent: Dispatch,
  id: string,
  spent: number,
): Promise<void> {
  const holdId = requestHold(job.id, step);
  const hold = { id: assetHold(id, holdId), slots: jobCount(job.data, sent.directions) };
  await settleHold(job.app, { keyId: sent.keyId, holdId, spent }, hold);
  await changeResource(job.app.db, id, (resource) => {
    if (!resource.holds.some((held) => held.id === hold.id)) resource.holds.push(hold);
    resource.unsent = resource.unsent.filter(({ animation }) => animation !== job.data.subject);
  });
}

function charge(
  job: JobRun<Order>,
  step: string,
  sent: Dispatch,
  outcome: "billed" | "unknown",
  count: number,
  perhapsMore?: number,
): Promise<void> {
  return job.charge(step, {
    provider: "pixellab",
    providerKeyId: sent.keyId,
    outcome,
    count,
    perhapsMore,
    prompt: job.data.subject,
  });
}

/** Everything that follows from an answer. Each part of it is safe to repeat. */
async function account(job: JobRun<Order>, step: string, answered: Part): Promise<void> {
  const { app, data } = job;
  const holdId = requestHold(job.id, step);
  if (answered.outcome !== "processing") return await pixelLabPool(app).release(answered.keyId, holdId);
  const id = data.assetId ?? answered.id ?? data.adoptedId ?? await adopt(job, answered);
  if (id && !data.assetId) await recordCreated(job, id, answered);
  if (id && !data.assetId && !answered.id) await job.update((order) => void (order.adoptedId = id));
  const estimate = times(data.price, jobCount(data, answered.started ?? answered.directions));
  const [certain, spent] = [answered.cost ?? estimate.min, answered.cost ?? estimate.max];
  await charge(job, step, answered, "billed", certain, spent - certain || undefined);
  if (id) return await holdForAsset(job, step, answered, id, spent);
  await settleHold(app, { keyId: answered.keyId, holdId, spent });
  throw new UnknownOutcome(`PixelLab's reply named no id, and the ${data.kind} has not been found yet.`);
}

/** A lost request counts as spent. */
async function accountForLost(
  job: JobRun<Order>,
  step: string,
  cause: UnknownOutcome,
): Promise<UnknownOutcome> {
  const { assetId, kind, price } = job.data;
  const sent = dispatch.safeParse(job.record.steps[step]?.value).data;
  if (!sent) return cause;
  const spent = price.max * jobCount(job.data, sent.directions);
  const holdId = requestHold(job.id, step);
  await job.step(`${step}-lost`, z.void(), async () => {
    await charge(job, step, sent, "unknown", spent);
    if (assetId) await holdForAsset(job, step, sent, assetId, spent);
    else await settleHold(job.app, { keyId: sent.keyId, holdId, spent });
  });
  const where = assetId
    ? `See with get_${kind} whether the animation is there before asking again.`
    : `Call check_generation with jobId ${job.id} to look for the ${kind} again before asking for another.`;
  const unsent = sent.rest.length > 0 ? ` These directions were not sent: ${sent.rest.join(", ")}.` : "";
  return new UnknownOutcome(
    `PixelLab's reply was lost, so this may have been made and billed. ${where}${unsent}`,
  );
}

async function request(job: JobRun<Order>, step: string): Promise<Part> {
  const isOverdue = job.app.clock.now() - job.record.createdAt > LONGEST_WAIT_MS;
  if (isOverdue && !job.record.steps[step]) {
    throw new Failure(
      "provider_keys_busy",
      "This waited an hour without being sent to PixelLab. Ask again later.",
    );
  }
  try {
    return await job.paid(step, {
      schema: part,
      send: (sending) => sendNext(job, sending),
      async reconcile(note) {
        const sent = dispatch.parse(note);
        const id = await adopt(job, sent);
        return id ? { ...sent, outcome: "processing" as const, id } : undefined;
      },
    });
  } catch (error) {
    throw error instanceof UnknownOutcome ? await accountForLost(job, step, error) : error;
  }
}

async function giveWay(job: JobRun<Order>): Promise<void> {
  if (await leaveLine(job.app.db, ticketOf(job))) moveLine(job.app)();
}

async function sendAll(job: JobRun<Order>): Promise<void> {
  for (let index = 0;; index++) {
    const step = stepName(index);
    const answered = await request(job, step);
    // The next in line need not wait for the bookkeeping. An animation stays, so that its asset is not done.
    if (!job.data.assetId) await giveWay(job);
    await job.step(`${step}-accounted`, z.void(), () => account(job, step, answered));
    if (answered.rest.length === 0) return;
  }
}

/** Whoever was told "queued" may only ever look at the asset, so the asset must show what did not happen. */
async function noteUnsent({ app, data, record }: JobRun<Order>, failure: Failure): Promise<void> {
  const { assetId, subject } = data;
  if (!assetId || record.progress === undefined || record.state === "unknown") return;
  const lost = dispatch.safeParse(record.steps[stepName(answeredParts(record).length)]?.value).data;
  const entry = {
    animation: subject,
    reason: failure.message.slice(0, 400),
    mayExist: lost?.rest.length === 0,
  };
  await changeResource(app.db, assetId, (resource) => {
    const others = resource.unsent.filter(({ animation }) => animation !== subject);
    resource.unsent = [...others, entry].slice(-UNSENT_KEPT);
  });
}

async function finish(job: JobRun<Order>): Promise<void> {
  const { app, data: { args } } = job;
  await giveWay(job);
  if (typeof args !== "string") await deleteBlob(app.db, args);
}

export const orderJob = linesUp(defineJob({
  name: "pixellab_order",
  data: order,
  output: receiptOutput.partial(),
  deadlineMs: LONGEST_WAIT_MS + 5 * MINUTE,
  recheckUnknown: true,
  async run(job) {
    try {
      await sendAll(job);
    } catch (error) {
      if (error instanceof Suspended || error instanceof LeaseLost) throw error;
      if (error instanceof Failure) await noteUnsent(job, error);
      const isPartial = error instanceof Failure && !(error instanceof UnknownOutcome) &&
        answeredParts(job.record).at(-1)?.rest.length;
      if (!isPartial) {
        await finish(job);
        throw error;
      }
      await job.update((order) => void (order.gaveUp = error.message));
    }
    await finish(job);
  },
  view: viewOrder,
}));
