import type { z } from "zod";
import { Failure, Refusal, UnknownOutcome } from "../../common/errors.ts";
import { randomToken } from "../../common/secrets.ts";
import type { Transaction } from "../../store/database.ts";
import type { App } from "../app.ts";
import { asFailure } from "../failures.ts";
import { LOST_REPLY } from "./item.ts";
import { persist } from "./persist.ts";
import { isOpen, isOverdue, type JobRecord } from "./record.ts";
import { changeJob, type JobEdit, readJob } from "./records.ts";

export interface Suspension extends Pick<JobRecord, "progress"> {
  state?: "queued" | "running";
  reason?: JobRecord["suspendedFor"];
  /** At most a minute. With neither this nor a reason, any process may carry the job on at once. */
  wakeInMs?: number;
}

/** Thrown by a job to wait without holding a lease. It is no `Failure`, so let it pass through. */
export class Suspended extends Error {
  override name = "Suspended";

  constructor(readonly options: Suspension = {}) {
    super("The job is waiting");
  }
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

export function jobCancelled(): Failure {
  return new Refusal("cancelled", "It was cancelled before it was made.");
}

export function jobExpired(): Failure {
  return new Failure("job_expired", "The job ran out of time before it could finish. Start it again.");
}

/** One process's run of a job: what a kind's `run` works with. */
export class JobRun<Data> {
  /** Told whenever `record` has changed. */
  onChange?: () => void;
  #stop = new AbortController();
  #holder: string | undefined;

  constructor(
    readonly app: App,
    private schema: z.ZodType<Data>,
    /** The newest version of the job that this process has seen. */
    public record: JobRecord,
    readonly credential?: string,
  ) {
    this.#holder = record.lease?.holder;
  }

  get id(): string {
    return this.record.id;
  }

  get data(): Data {
    return this.schema.parse(this.record.data);
  }

  /** Aborts when this process should stop waiting: it is shutting down or has lost the lease. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  stop(): void {
    this.#stop.abort();
  }

  /** Whether this run has the lease of the job as stored. */
  holds(job: JobRecord): boolean {
    return job.lease !== undefined && job.lease.holder === this.#holder;
  }

  /** Edits the stored job, however long the database fails. `edit` may meet its own result. */
  async change(edit: JobEdit): Promise<void> {
    this.#observe(await persist(this.app.clock, () => changeJob(this.app.db, this.id, edit)));
  }

  /** As `change`, but a process that stalled past its lease writes nothing over its successor's work. */
  changeIfHeld(edit: JobEdit): Promise<void> {
    return this.change((job, tx) => this.holds(job) && edit(job, tx));
  }

  /** The same guard for a transaction on other records: it throws `Suspended` once the lease is lost. */
  async requireLease(tx: Transaction): Promise<JobRecord> {
    const job = await readJob(tx, this.id);
    if (!job || !this.holds(job)) throw new Suspended();
    return job;
  }

  /** Learns what other processes have written, such as a cancellation. */
  async refresh(): Promise<void> {
    const job = await readJob(this.app.db, this.id);
    if (job) this.#observe(job);
  }

  /**
   * Writes the mark that must stand before a paid request leaves. False if this run may no longer send anything,
   * or if `mark` declines. `isMarkedIn` knows the mark of an earlier attempt that landed, though it seemed to fail.
   */
  async markSent(isMarkedIn: (job: JobRecord) => boolean, mark: JobEdit): Promise<boolean> {
    let isMarked = false;
    await this.change(async (job, tx) => {
      // Once marked, it is sent whatever has come since, or it would count as lost without ever having left.
      isMarked = this.holds(job) && isMarkedIn(job);
      if (isMarked || !this.holds(job) || job.held || this.signal.aborted) return false;
      if (job.cancelled) throw jobCancelled();
      if (isOverdue(job, this.app.clock.now())) throw jobExpired();
      isMarked = await mark(job, tx) !== false;
      if (isMarked && isOpen(job)) job.state = "running";
      return isMarked;
    });
    return isMarked;
  }

  /** Stores what was paid for. Without the lease it still lands, but only in fields that are empty. */
  storeResult(fields: Partial<Data>): Promise<void> {
    return this.change((job) => {
      const stored = Object.entries(this.schema.parse(job.data) ?? {}).filter(([, value]) =>
        value !== undefined
      );
      const data = Object.fromEntries(stored);
      job.data = this.holds(job) ? { ...data, ...fields } : { ...fields, ...data };
    });
  }

  /** Stores how this run sees the work. Unlike a reply, that is out of date once the lease is lost. */
  report(fields: Partial<Data>, progress?: string): Promise<void> {
    return this.changeIfHeld((job) => {
      Object.assign(job, { data: { ...this.schema.parse(job.data), ...fields }, progress });
    });
  }

  progress(line: string): Promise<void> {
    return this.changeIfHeld((job) => {
      if (job.progress === line) return false;
      job.progress = line;
    });
  }

  /** Free work whose value is worth a checkpoint. A crash before the checkpoint repeats it. */
  async step<T>(name: string, schema: z.ZodType<T>, action: () => Promise<T>): Promise<T> {
    const recorded = this.record.steps[name];
    if (recorded) return schema.parse(recorded.value);
    const value = await action();
    await this.changeIfHeld((job) => {
      job.steps[name] = { state: "done", paid: false, value };
    });
    return value;
  }

  /** A request on the caller's own account that is billed or makes something. It is never sent twice. */
  async paid<T>(name: string, { schema, send, reconcile }: PaidStep<T>): Promise<T> {
    const recorded = this.record.steps[name];
    if (recorded?.state === "done") return schema.parse(recorded.value);
    let value: T;
    try {
      if (recorded) {
        throw new UnknownOutcome(LOST_REPLY);
      }
      if (this.record.state === "unknown") {
        throw new UnknownOutcome(this.record.error?.message ?? "The outcome is unknown.");
      }
      value = await send((request, note) => this.#sendStep(name, request, note));
    } catch (error) {
      if (!(error instanceof UnknownOutcome)) throw error;
      const step = this.record.steps[name];
      if (step?.state === "done") return schema.parse(step.value);
      const found = step && await reconcile?.(step.value);
      if (found === undefined) throw error;
      return await this.#storeFinding(name, schema, found, step?.request);
    }
    await this.change((job) => this.#markDone(job, name, value));
    return value;
  }

  #markDone(job: JobRecord, name: string, value: unknown): void {
    job.steps[name] = { state: "done", paid: true, value };
    if (!this.holds(job)) job.lateReplies++;
  }

  /** What `reconcile` found gives way to the reply itself, if that has landed meanwhile. */
  async #storeFinding<T>(
    name: string,
    schema: z.ZodType<T>,
    value: T,
    request: string | undefined,
  ): Promise<T> {
    await this.change((job) => {
      const step = job.steps[name];
      if (step?.state === "done" || (!this.holds(job) && step?.request !== request)) return false;
      this.#markDone(job, name, value);
    });
    const step = this.record.steps[name];
    if (step?.state !== "done") throw new Suspended();
    return schema.parse(step.value);
  }

  async #sendStep<Reply>(name: string, request: () => Promise<Reply>, note: unknown): Promise<Reply> {
    if (this.record.steps[name]) {
      throw new UnknownOutcome("A paid request was already sent, so it is not sent again.");
    }
    const id = randomToken(9);
    const isMarked = await this.markSent((job) => job.steps[name]?.request === id, (job) => {
      job.steps[name] = { state: "sent", paid: true, value: note, request: id };
    });
    if (!isMarked) throw new Suspended();
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof Refusal)) {
        throw error instanceof UnknownOutcome
          ? error
          : new UnknownOutcome(asFailure(this.app, error).message);
      }
      await this.#unmarkStep(name, id, error);
      throw error;
    }
  }

  #unmarkStep(name: string, request: string, { code, message }: Refusal): Promise<void> {
    return this.change((job) => {
      // Once this mark is gone, a successor may have put its own there.
      if (job.steps[name]?.request !== request) return false;
      delete job.steps[name];
      if (!this.holds(job)) job.lateReplies++;
      // An ended job sends nothing more, so with its one doubt gone it made nothing.
      if (job.state === "unknown" && !Object.values(job.steps).some(({ paid }) => paid)) {
        Object.assign(job, { state: "failed", error: { code, message } });
      }
    });
  }

  #observe(job: JobRecord): void {
    if (job.version <= this.record.version) return;
    this.record = job;
    if (!this.holds(job)) this.stop();
    this.onChange?.();
  }
}
