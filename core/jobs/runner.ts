import { HOUR, isAhead, MINUTE, SECOND, sleep } from "../../common/clock.ts";
import { StorageFailure } from "../../common/errors.ts";
import { type App, service } from "../app.ts";
import { asFailure } from "../failures.ts";
import { abandon, endRun } from "./ending.ts";
import { type JobKind, needsCredential } from "./kind.ts";
import { Leases } from "./leases.ts";
import { persist } from "./persist.ts";
import { isActive, isOpen, isOverdue, type JobRecord } from "./record.ts";
import { changeJob, getJob, scanActiveJobs } from "./records.ts";
import { jobExpired, JobRun, Suspended } from "./run.ts";

/** A stdio job may name that machine's paths and keys, so for this long each job is left to a process on its own transport. */
const OWN_TRANSPORT_MS = HOUR;

const LONGEST_PAUSE_MS = MINUTE;

/** Plain data, so that it can be passed to a delegate. */
export interface ResumeOptions {
  credential?: string;
  /** The job has been changed from outside: wake it before its time, or have its run here read it again. */
  changed?: boolean;
  /** A reply has come in since its last run, so it runs even if it has ended `unknown`. */
  late?: boolean;
  /** The holder whose lease may be taken although it lasts: the process that delegated the job. */
  from?: string;
}

/** Runs this process's jobs somewhere else. */
export interface Delegate {
  /** Throws if it cannot take jobs. */
  ready(): Promise<void>;
  /** Resolves once that place's `resume` has. */
  resume(jobId: string, options: ResumeOptions): Promise<void>;
}

/** Runs jobs under leases. Any process may carry on a job whose lease has lapsed. */
class JobRunner {
  readonly leases: Leases;
  #runs = new Map<string, JobRun<unknown>>();
  #pending = new Set<Promise<unknown>>();
  #heartbeat?: AbortController;
  #delegate?: Delegate;
  #stopped = false;

  constructor(private app: App) {
    this.leases = new Leases(app);
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  isRunning(id: string): boolean {
    return this.#runs.has(id);
  }

  /** From now on this process runs no job itself, so that paid work does not end with it. */
  delegateTo(delegate: Delegate): void {
    this.#delegate = delegate;
  }

  /** Throws if a new job could not be run, so that none is stored. */
  async ready(): Promise<void> {
    await this.#delegate?.ready();
  }

  /** Runs a job whose lease this process has just taken. */
  begin(kind: JobKind, job: JobRecord, credential?: string): void {
    if (this.#delegate) {
      const handed = this.#delegate.resume(job.id, { credential, from: this.leases.holder });
      this.track(handed).catch((error: unknown) => asFailure(this.app, error));
      return;
    }
    if (this.#runs.has(job.id)) return;
    const run = new JobRun(this.app, kind.data, job, credential);
    if (this.#stopped) run.stop();
    this.#runs.set(job.id, run);
    if (!this.#heartbeat) this.track(this.leases.keepAlive((this.#heartbeat = new AbortController()).signal));
    this.track(this.#runAndFollowUp(kind, run)).catch((error: unknown) => asFailure(this.app, error));
  }

  /** Carries a job on if it is due and nobody holds it. */
  async resume(kind: JobKind, seen: JobRecord, options: ResumeOptions = {}): Promise<void> {
    const { credential, changed, late, from } = options;
    const run = this.#runs.get(seen.id);
    if (run) return changed ? await run.refresh() : undefined;
    if ((this.#stopped && !late) || !this.#isDue(kind, seen, options)) return;
    if (credential === undefined && needsCredential(kind, seen)) return;
    const isHeld = seen.lease?.holder !== from && await this.leases.isHeldElsewhere(seen);
    if (this.#delegate && (changed || !isHeld)) {
      return await this.track(this.#delegate.resume(seen.id, { ...options, from: this.leases.holder }));
    }
    if (!isHeld) await this.track(this.#claim(kind, seen, options));
  }

  /** Makes `idle` wait for work that is about to begin a job. */
  async track<T>(work: Promise<T>): Promise<T> {
    this.#pending.add(work);
    try {
      return await work;
    } finally {
      this.#pending.delete(work);
    }
  }

  /** Picks up the jobs that nobody runs, and ends those that can no longer be carried on. */
  async sweep(kinds: JobKind[]): Promise<void> {
    const work: Promise<unknown>[] = [];
    for await (const { id, holder } of scanActiveJobs(this.app.db)) {
      if (this.#stopped) break;
      const run = this.#runs.get(id);
      if (holder === this.leases.holder ? run : holder && !run && await this.leases.isAlive(holder)) continue;
      work.push(
        (run?.refresh() ?? this.#pickUp(kinds, id)).catch((error: unknown) => asFailure(this.app, error)),
      );
    }
    await Promise.all(work);
  }

  /** Ends a job that is past its deadline with nobody to run it. */
  async expire(seen: JobRecord): Promise<void> {
    if (!isOpen(seen) || !isOverdue(seen, this.app.clock.now()) || this.#runs.has(seen.id)) return;
    if (await this.leases.isHeldElsewhere(seen)) return;
    await changeJob(this.app.db, seen.id, (job) => {
      if (job.version !== seen.version) return false;
      abandon(job, jobExpired());
    });
  }

  /** Resolves once no job is running here. */
  async idle(): Promise<void> {
    while (this.isBusy) await Promise.allSettled(this.#pending);
  }

  /** Sends nothing new, and frees whatever is still held after `graceMs`. Late replies are still recorded. */
  async handOver(graceMs: number): Promise<void> {
    this.#stopped = true;
    for (const run of this.#runs.values()) run.stop();
    const isIdle = new AbortController();
    this.idle().then(() => isIdle.abort());
    await sleep(this.app.clock, graceMs, isIdle.signal);
    // A lease that cannot be freed must lapse, even while this process waits on for a reply.
    this.#stopHeartbeat();
    await Promise.allSettled([...this.#runs.values()].map((run) =>
      changeJob(this.app.db, run.id, (job) => {
        if (!run.holds(job)) return false;
        job.lease = undefined;
      })
    ));
  }

  #stopHeartbeat(): void {
    this.#heartbeat?.abort();
    this.#heartbeat = undefined;
  }

  #isDue(kind: JobKind, job: JobRecord, { changed, late }: ResumeOptions): boolean {
    if (job.suspendedFor === "release" && !job.cancelled) return false;
    if (isActive(job)) return Boolean(changed || late) || !this.#isPausing(job);
    const isInDoubt = job.state === "unknown" || job.items.some(({ state }) => state === "unknown");
    return isInDoubt && Boolean(late || kind.recheckUnknown);
  }

  #isPausing({ wakeAt }: JobRecord): boolean {
    return isAhead(wakeAt, this.app.clock.now(), LONGEST_PAUSE_MS);
  }

  async #claim(kind: JobKind, seen: JobRecord, options: ResumeOptions): Promise<void> {
    const { holder } = this.leases;
    const job = await persist(this.app.clock, () =>
      changeJob(this.app.db, seen.id, (job) => {
        const isTaken = job.lease && job.lease.holder !== holder &&
          (job.lease.holder !== seen.lease?.holder || job.lease.until !== seen.lease.until);
        if (isTaken || !this.#isDue(kind, job, options)) return false;
        Object.assign(job, { lease: this.leases.take(), wakeAt: undefined, suspendedFor: undefined });
      }), 3);
    if (job.lease?.holder === holder) this.begin(kind, job, options.credential);
  }

  async #pickUp(kinds: JobKind[], id: string): Promise<void> {
    const job = await getJob(this.app.db, id);
    const kind = kinds.find(({ name }) => name === job?.kind);
    if (!job || !kind || !isActive(job)) return;
    const belongsHere = job.local === (this.app.transport === "stdio") ||
      this.app.clock.now() > job.createdAt + OWN_TRANSPORT_MS;
    if (needsCredential(kind, job) || job.suspendedFor === "sign-in") await this.expire(job);
    else if (belongsHere) await this.resume(kind, job);
  }

  /** Runs the job once, and then resumes, ends or schedules it as its record asks. */
  async #runAndFollowUp(kind: JobKind, run: JobRun<unknown>): Promise<void> {
    const { app } = this;
    const hasLateReply = await this.#runOnce(kind, run).finally(() => {
      this.#runs.delete(run.id);
      if (this.#runs.size === 0) this.#stopHeartbeat();
    });
    const { record: job, credential } = run;
    if (hasLateReply) return await this.resume(kind, job, { credential, late: true });
    if (!isActive(job)) {
      return app.log("job_ended", { job: job.id, tool: job.tool, state: job.state, code: job.error?.code });
    }
    await this.expire(job);
    if (job.suspendedFor || job.lease || this.#stopped) return;
    const wake = async (): Promise<void> => {
      // Timers can fire a moment before the clock agrees.
      while (this.#isPausing(job) && !app.closing.aborted) {
        await sleep(app.clock, (job.wakeAt ?? 0) - app.clock.now(), app.closing);
      }
      if (!app.closing.aborted) await this.resume(kind, job, { credential });
    };
    // A short wait keeps a process that would end when idle.
    if ((job.wakeAt ?? 0) - app.clock.now() <= SECOND) await wake();
    else app.background("job_wake", wake);
  }

  /** True if a reply came in which this run could not act on. */
  async #runOnce(kind: JobKind, run: JobRun<unknown>): Promise<boolean> {
    const { lateReplies } = run.record;
    const thrown = await kind.run(run).then(
      () => undefined,
      (error: unknown) => error ?? new Error("Empty error"),
    );
    const failure = thrown === undefined || thrown instanceof Suspended
      ? undefined
      : asFailure(this.app, thrown);
    // A read that failed says nothing about the work, and only its items can end an operation's job.
    const startsAgain = failure instanceof StorageFailure || (failure && run.record.plan);
    const suspension = thrown instanceof Suspended ? thrown.options : startsAgain && { wakeInMs: SECOND };
    if (!run.holds(run.record)) return run.record.lateReplies !== lateReplies;
    await run.changeIfHeld((job) => {
      job.lease = undefined;
      if (job.lateReplies !== lateReplies || job.state === "done" || job.state === "failed") return;
      if (!suspension) return job.plan ? undefined : endRun(job, failure);
      if (!isOpen(job)) return;
      const { state = job.state, progress = job.progress, reason, wakeInMs } = suspension;
      const wakeAt = wakeInMs === undefined ? undefined : this.app.clock.now() + wakeInMs;
      Object.assign(job, { state, progress, suspendedFor: reason, wakeAt });
    });
    return run.record.lateReplies !== lateReplies;
  }
}

export const jobRunner = service((app) => new JobRunner(app));
