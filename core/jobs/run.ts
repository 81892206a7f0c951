import type { z } from "zod";
import { Failure, UnknownOutcome } from "../../common/errors.ts";
import { activeAccessKey } from "../accounts/access_keys.ts";
import { changeJob, isOpen, type JobRecord } from "./records.ts";
import { type Charge, writeLedgerRow } from "../spending/ledger.ts";
import type { App } from "../app.ts";

/** Thrown by a job to wait without holding a lease. It is no `Failure`, so let it pass through. */
export class Suspended extends Error {
  override name = "Suspended";

  /** Without `wakeInMs`, the next poll carries the job on. */
  constructor(readonly options: { state?: "queued" | "running"; progress?: string; wakeInMs?: number } = {}) {
    super("The job is waiting");
  }
}

/** This process may no longer start anything for the job. */
export class LeaseLost extends Error {
  override name = "LeaseLost";
}

/** Marks a paid request as sent, with a `note` for `reconcile`, and then sends it. */
export type Sending = <Reply>(request: () => Promise<Reply>, note?: unknown) => Promise<Reply>;

export interface PaidStep<T> {
  /** What the step records. */
  schema: z.ZodType<T>;
  /** Does the step, with the paid request itself wrapped in `sending`. It may try again after a refusal. */
  send(sending: Sending): Promise<T>;
  /** After an unknown outcome, finds out by free calls. `undefined` leaves it unknown. */
  reconcile?(note: unknown): Promise<T | undefined>;
}

/** One process's turn at a job: what a kind's `run` works with. */
export class JobRun<Data> {
  readonly holder: string | undefined;

  constructor(
    readonly app: App,
    private schema: z.ZodType<Data>,
    /** The job as this process last wrote it. */
    public record: JobRecord,
    /** Aborts when this process should stop waiting: it is shutting down or has lost the lease. */
    readonly signal: AbortSignal,
    readonly credential?: string,
  ) {
    this.holder = record.lease?.holder;
  }

  get id(): string {
    return this.record.id;
  }

  get data(): Data {
    return this.schema.parse(this.record.data);
  }

  /** Edits the stored data in place. `edit` may run more than once, and a replayed job calls it again. */
  update(edit: (data: Data, stored: Readonly<JobRecord>) => void, progress?: string): Promise<void> {
    return this.#change((job) => {
      const data = this.schema.parse(job.data);
      edit(data, job);
      job.data = data;
      if (progress !== undefined) job.progress = progress;
    });
  }

  progress(line: string): Promise<void> {
    return this.#change((job) => {
      if (job.progress === line || !this.holds(job)) return false;
      job.progress = line;
    });
  }

  /** Free work whose value is worth a checkpoint. A crash before the checkpoint repeats it. */
  async step<T>(name: string, schema: z.ZodType<T>, action: () => Promise<T>): Promise<T> {
    const recorded = this.record.steps[name];
    if (recorded) return schema.parse(recorded.value);
    const value = await action();
    await this.#change((job) => void (job.steps[name] = { state: "done", paid: false, value }));
    return value;
  }

  /** A request that is billed or makes something. Once it may have been sent, it is never sent again. */
  async paid<T>(name: string, { schema, send, reconcile }: PaidStep<T>): Promise<T> {
    const recorded = this.record.steps[name];
    if (recorded?.state === "done") return schema.parse(recorded.value);
    let value: T;
    try {
      if (recorded) {
        throw new UnknownOutcome(
          "The reply to a paid request was lost, so it may or may not have taken effect.",
        );
      }
      await this.checkMayPay();
      value = await send((request, note) => this.#sendOnce(name, request, note));
    } catch (error) {
      if (!(error instanceof UnknownOutcome)) throw error;
      const step = this.record.steps[name];
      if (step?.state === "done") return schema.parse(step.value);
      const found = step && await reconcile?.(step.value);
      if (found === undefined) throw error;
      value = found;
    }
    await this.#change((job) => {
      job.steps[name] = { state: "done", paid: true, value };
      if (!this.holds(job)) job.lateReplies++;
    });
    return value;
  }

  /**
   * Enters a paid request in the ledger and against the daily limit. Again for one `step` replaces the entry.
   * Give a function if the entry follows from the data, which a late reply may have changed since it was read.
   */
  async charge(step: string, entry: Charge | ((data: Data) => Charge)): Promise<void> {
    this.record = await changeJob(this.app.db, this.id, async (job, tx) => {
      const { createdAt: at, id: jobId, tool, owner: workspace, accessKeyId } = job;
      const charge = typeof entry === "function" ? entry(this.schema.parse(job.data)) : entry;
      job.spent += await writeLedgerRow(tx, { ...charge, at, jobId, step, tool, workspace, accessKeyId });
    });
  }

  /** Throws once the job is past its deadline or its access key is gone. `paid` checks this by itself. */
  async checkMayPay(): Promise<void> {
    const { accessKeyId, deadline, state } = this.record;
    if (state === "unknown") {
      throw new UnknownOutcome(this.record.error?.message ?? "The outcome is unknown.");
    }
    if (this.app.clock.now() > deadline) throw jobExpired();
    if (accessKeyId && !await activeAccessKey(this.app.db, accessKeyId)) {
      throw new Failure("access_revoked", "The access key that started this job was revoked or has expired.");
    }
  }

  /** Whether this turn has the lease of the job as stored. */
  holds(job: JobRecord): boolean {
    return job.lease !== undefined && job.lease.holder === this.holder;
  }

  async #change(edit: (job: JobRecord) => boolean | void): Promise<void> {
    this.record = await changeJob(this.app.db, this.id, edit);
  }

  async #sendOnce<Reply>(name: string, request: () => Promise<Reply>, note: unknown): Promise<Reply> {
    await this.checkMayPay();
    await this.#change((job) => {
      if (!this.holds(job) || !isOpen(job)) throw new LeaseLost();
      if (this.signal.aborted) throw new Suspended();
      if (job.steps[name]) {
        throw new UnknownOutcome("A paid request was already sent, so it is not sent again.");
      }
      job.steps[name] = { state: "sent", paid: true, value: note };
      job.state = "running";
    });
    try {
      return await request();
    } catch (error) {
      // Only a stated refusal shows that nothing was billed.
      if (error instanceof Failure && !(error instanceof UnknownOutcome)) {
        await this.#change((job) => {
          delete job.steps[name];
          if (!this.holds(job)) job.lateReplies++;
          // An ended job sends nothing more, so with its one doubt gone it made nothing.
          if (job.state === "unknown" && !Object.values(job.steps).some(({ paid }) => paid)) {
            Object.assign(job, { state: "failed", error: { code: error.code, message: error.message } });
          }
        });
      }
      throw error;
    }
  }
}

export function jobExpired(): Failure {
  return new Failure("job_expired", "The job ran out of time before it could finish. Start it again.");
}
