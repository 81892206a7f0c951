/** The work of an image job: one paid request for each image, side by side, or one for a whole series. */
import { z } from "zod";
import type { RequestBody } from "../../clients/ark/body.ts";
import type { ArkImage } from "../../clients/ark/images.ts";
import { resolveModel } from "../../clients/ark/models.ts";
import { imageBody } from "../../clients/ark/request.ts";
import { DAY } from "../../common/clock.ts";
import { Failure, UnknownOutcome } from "../../common/errors.ts";
import { addImage, imageId, type ImageRecord } from "./images.ts";
import type { Charge } from "../spending/ledger.ts";
import type { App } from "../app.ts";
import type { Job } from "../jobs/kind.ts";
import { type JobRun, LeaseLost, type Sending } from "../jobs/run.ts";
import { arkClient, reviveKeys, sendPaid } from "./ark.ts";
import { COPY_CLAIM_MS, copyImage } from "./copies.ts";
import { inputsLost, takeBody } from "./handoff.ts";
import { costOf, indexesOf, type Order, type Outcome, type Slot, slotsOf } from "./order.ts";

/** How long an image stays in the history after its kept copy has gone. */
const HISTORY_MS = 365 * DAY;

function outcomeOf(result: ArkImage | Failure): Outcome {
  if (!(result instanceof Failure)) return { state: "made", ...result };
  const { code, message } = result;
  return { state: result instanceof UnknownOutcome ? "unknown" : "failed", code, message };
}

/** Waits for all of the work before it throws, so that nothing paid for is left unrecorded. */
async function finishAll(work: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

/** One paid request, and the images that it stands for. Running it again sends and records nothing twice. */
class Drawing {
  #step: string;
  #sent?: { at: number; keyId: string };
  #recorded: Promise<void> = Promise.resolve();
  #deliveries = new Map<number, Promise<void>>();

  constructor(private job: JobRun<Order>, private indexes: number[], private body: RequestBody | undefined) {
    this.#step = `draw-${indexes[0]}`;
  }

  async run(): Promise<void> {
    const { job, indexes } = this;
    try {
      if (indexes.some((index) => !job.data.outcomes[index])) await this.#draw();
      await this.#charge();
    } finally {
      await finishAll(slotsOf(job.data, indexes).made.map((slot) => this.#deliver(slot)));
    }
  }

  async #draw(): Promise<void> {
    try {
      await this.job.paid(this.#step, { schema: z.boolean(), send: (sending) => this.#send(sending) });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      await this.#giveUp(error);
    }
  }

  /** Goes by the job as stored, since another process may have taken it over and sent the request itself. */
  async #giveUp(failure: Failure): Promise<void> {
    await this.job.update(({ outcomes }, stored) => {
      // A step that is still marked as sent was not refused, whatever went wrong afterwards.
      const isUnaccounted = stored.steps[this.#step] && !(failure instanceof UnknownOutcome);
      const outcome = outcomeOf(isUnaccounted ? new UnknownOutcome(failure.message) : failure);
      for (const index of this.indexes) {
        const known = outcomes[index];
        if (known ? known.state === "unknown" : this.job.holds(stored)) outcomes[index] = outcome;
      }
    });
    if (this.indexes.some((index) => !this.job.data.outcomes[index])) throw new LeaseLost();
  }

  async #send(sending: Sending): Promise<boolean> {
    const { job, body } = this;
    if (!body) throw inputsLost();
    const ark = arkClient(job.app);
    const request = { model: resolveModel(job.data.settings.model, ark.region), body };
    const waiting = [...this.indexes];
    const hasBegun = (): boolean => waiting.length < this.indexes.length;
    const report = (result: ArkImage | Failure): void => {
      const indexes = waiting.splice(0, 1);
      const record = () => this.#record(indexes, result);
      this.#recorded = this.#recorded.then(record, record);
      this.#recorded.catch(() => {});
    };
    const endedBy = await sendPaid(job, sending, (key) => {
      this.#sent = { at: job.app.clock.now(), keyId: key.id };
      return ark.generate(key.secret, request, report).catch((error: unknown) => {
        // Once a series has begun, a refusal ends it. Sending it again would pay for its start twice.
        if (hasBegun() && error instanceof Failure && !(error instanceof UnknownOutcome)) return error;
        throw error;
      });
    }).finally(() => this.#recorded);
    const short = new Failure("series_short", "The model ended the series before this image, at no charge.");
    if (waiting.length > 0) await this.#record(waiting, endedBy ?? short);
    return true;
  }

  /** A known outcome is final. An unknown one gives way to a reply that comes late. */
  async #record(indexes: number[], result: ArkImage | Failure): Promise<void> {
    const { job } = this;
    await job.update(({ outcomes }) => {
      for (const index of indexes) {
        if ((outcomes[index]?.state ?? "unknown") === "unknown") outcomes[index] = outcomeOf(result);
      }
    });
    for (const slot of slotsOf(job.data, indexes).made) this.#deliver(slot).catch(() => {});
  }

  #deliver(slot: Slot<"made">): Promise<void> {
    const delivery = this.#deliveries.get(slot.index) ?? deliver(this.job, slot);
    this.#deliveries.set(slot.index, delivery);
    return delivery;
  }

  /** The request's row in the ledger, or a second one for the unseen rest of a series that had begun. */
  #entry(data: Order, part: "first" | "rest"): Charge {
    const { app } = this.job;
    const { made, failed, unknown } = slotsOf(data, this.indexes);
    const isBilled = part === "first" && made.length > 0;
    const images = isBilled ? made : unknown;
    return {
      provider: "ark",
      providerKeyId: this.#sent?.keyId,
      outcome: isBilled ? "billed" : images.length > 0 ? "unknown" : "refused",
      count: images.length,
      prompt: data.settings.prompt,
      durationMs: this.#sent && app.clock.now() - this.#sent.at,
      cost: images.length > 0 ? costOf(data, arkClient(app).region, images) : undefined,
      errorCode: [...unknown, ...failed][0]?.code,
    };
  }

  async #charge(): Promise<void> {
    const { job } = this;
    await job.charge(this.#step, (data) => this.#entry(data, "first"));
    const { made, unknown } = slotsOf(job.data, this.indexes);
    if (made.length === 0) return;
    if (unknown.length > 0) await job.update((order) => void (order.restCharged = true));
    if (job.data.restCharged) await job.charge(`${this.#step}-rest`, (data) => this.#entry(data, "rest"));
  }
}

/** An image as it is first recorded, before any copy of it. */
export function arrivedImage(
  { clock, settings: { ATELIER_KEEP_DAYS } }: App,
  job: Job<Order>,
  { index, url, size, expiresAt }: Slot<"made">,
): ImageRecord {
  const { settings, folder } = job.data;
  const createdAt = clock.now();
  return {
    id: imageId(job, index),
    workspace: job.owner,
    jobId: job.id,
    index,
    settings,
    size: size ?? settings.size,
    url,
    urlExpiresAt: expiresAt,
    folder,
    dueAt: createdAt + COPY_CLAIM_MS,
    createdAt,
    forgetAt: createdAt + ATELIER_KEEP_DAYS * DAY + HISTORY_MS,
  };
}

async function deliver(job: JobRun<Order>, slot: Slot<"made">): Promise<void> {
  const { app, record, data } = job;
  const image = await addImage(app.db, arrivedImage(app, { ...record, data }, slot));
  await job.progress(`${slotsOf(job.data).made.length} of ${data.settings.count} made`);
  await copyImage(app, image);
}

export async function drawImages(job: JobRun<Order>): Promise<void> {
  const { app, data } = job;
  const { settings } = data;
  using handed = takeBody(app, job.id);
  const body = handed?.body ??
    (settings.references.length === 0 ? imageBody(settings, arkClient(app).region, []) : undefined);
  await reviveKeys(app);
  const requests = settings.series ? [indexesOf(data)] : indexesOf(data).map((index) => [index]);
  await finishAll(requests.map((indexes) => new Drawing(job, indexes, body).run()));
  const { made, failed: [failed], unknown: [unknown] } = slotsOf(job.data);
  if (made.length > 0) return;
  if (unknown) throw new UnknownOutcome(unknown.message);
  if (failed) throw new Failure(failed.code, failed.message);
}
