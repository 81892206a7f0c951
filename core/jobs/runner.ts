import { SECOND, sleep } from "../../common/clock.ts";
import { type Failure, UnknownOutcome } from "../../common/errors.ts";
import { changeJob, isOpen, type JobRecord, scanOpenJobs } from "./records.ts";
import { type App, service } from "../app.ts";
import { asFailure } from "../failures.ts";
import { type JobKind, needsCredential } from "./kind.ts";
import { jobExpired, JobRun, LeaseLost, Suspended } from "./run.ts";

export const LEASE_MS = 15 * SECOND;
const RENEW_MS = 5 * SECOND;

interface Turn {
  holder: string;
  stop: AbortController;
  finished: Promise<void>;
  /** It was woken early while it ran, and may have looked before the reason came about. */
  woken?: boolean;
}

function isHeld(job: JobRecord, now: number): boolean {
  return (job.lease?.until ?? 0) > now;
}

function hasEnded({ state }: JobRecord): boolean {
  return state === "done" || state === "failed";
}

/** `failed` promises that nothing was made, so any doubt about a paid request makes it `unknown`. */
function end(job: JobRecord, failure: Failure | undefined): void {
  const paid = Object.values(job.steps).filter((step) => step.paid);
  const interrupted = failure?.code === "internal_error" || failure?.code === "database_busy";
  const doubtful = paid.some(({ state }) => state === "sent") || (interrupted && paid.length > 0);
  if (!failure) Object.assign(job, { state: "done", error: undefined });
  else if (failure instanceof UnknownOutcome) {
    Object.assign(job, { state: "unknown", error: { code: failure.code, message: failure.message } });
  } else if (doubtful) endUnknown(job);
  else Object.assign(job, { state: "failed", error: { code: failure.code, message: failure.message } });
  job.progress = undefined;
}

function endUnknown(job: JobRecord): void {
  const message =
    "The job stopped after sending a request that may have taken effect. Check before asking again.";
  job.error = job.state === "unknown" ? job.error : { code: "outcome_unknown", message };
  job.state = "unknown";
}

/** Runs jobs under leases. Any process may carry on a job whose lease has lapsed. */
export class JobRunner {
  #turns = new Map<string, Turn>();
  #claims = new Set<Promise<unknown>>();
  #stopped = false;

  constructor(private app: App) {}

  get isBusy(): boolean {
    return this.#turns.size + this.#claims.size > 0;
  }

  isRunning(id: string): boolean {
    return this.#turns.has(id);
  }

  newLease(): NonNullable<JobRecord["lease"]> {
    return { holder: crypto.randomUUID(), until: this.app.clock.now() + LEASE_MS };
  }

  /** Runs a job whose lease this process has just taken. */
  begin(kind: JobKind, job: JobRecord, credential?: string): void {
    const stop = new AbortController();
    if (this.#stopped) stop.abort();
    const run = new JobRun(this.app, kind.data, job, stop.signal, credential);
    const over = new AbortController();
    const renewing = this.#renew(run, stop, over.signal);
    const finished = this.#take(kind, run)
      .catch((error: unknown) => void asFailure(this.app, error))
      .then(async (next) => {
        over.abort();
        await renewing;
        const turn = this.#turns.get(job.id);
        if (turn?.stop === stop) this.#turns.delete(job.id);
        if (next === "again") await this.resume(kind, run.record, { credential, late: true }).catch(() => {});
        else if (turn?.woken && isOpen(run.record)) {
          await this.resume(kind, run.record, { credential, early: true }).catch(() => {});
        }
      });
    this.#turns.set(job.id, { holder: run.holder ?? "", stop, finished });
  }

  /** Carries a job on if nobody holds it and it is due. `early` wakes a suspended job before its time. */
  async resume(
    kind: JobKind,
    seen: JobRecord,
    { credential, early, late }: { credential?: string; early?: boolean; late?: boolean } = {},
  ): Promise<void> {
    const isDue = (job: JobRecord): boolean => {
      const now = this.app.clock.now();
      if (isHeld(job, now) || hasEnded(job)) return false;
      return isOpen(job) ? early || late || (job.wakeAt ?? 0) <= now : Boolean(late || kind.recheckUnknown);
    };
    const turn = this.#turns.get(seen.id);
    if (turn && early) turn.woken = true;
    if (this.#stopped && !late || turn || !isDue(seen)) return;
    if (needsCredential(kind, seen) && credential === undefined) return;
    const lease = this.newLease();
    const claim = changeJob(this.app.db, seen.id, (job) => {
      if (!isDue(job)) return false;
      Object.assign(job, { lease, wakeAt: undefined });
    }).then((job) => {
      if (job.lease?.holder === lease.holder) this.begin(kind, job, credential);
    });
    await this.track(claim);
  }

  /** Makes `idle` wait for work that is about to begin a job. */
  async track<T>(claim: Promise<T>): Promise<T> {
    this.#claims.add(claim);
    try {
      return await claim;
    } finally {
      this.#claims.delete(claim);
    }
  }

  /** Picks up queued and orphaned jobs, and ends those that can no longer be carried on. */
  async sweep(kinds: JobKind[]): Promise<void> {
    for await (const job of scanOpenJobs(this.app.db)) {
      if (this.#stopped) return;
      const kind = kinds.find(({ name }) => name === job.kind);
      if (!kind || this.#turns.has(job.id)) continue;
      // A stdio job may name that machine's paths, and a remote one needs this server's links.
      const belongsHere = job.local === (this.app.transport === "stdio") ||
        this.app.clock.now() > job.deadline;
      if (needsCredential(kind, job)) await this.expire(job);
      else if (belongsHere) await this.resume(kind, job);
    }
  }

  /** Ends a job that is past its deadline with nobody to run it. */
  async expire(seen: JobRecord): Promise<void> {
    const isOverdue = (job: JobRecord): boolean => {
      const now = this.app.clock.now();
      return isOpen(job) && now > job.deadline && !isHeld(job, now);
    };
    if (!isOverdue(seen)) return;
    await changeJob(this.app.db, seen.id, (job) => {
      if (!isOverdue(job)) return false;
      if (Object.values(job.steps).some(({ paid }) => paid)) endUnknown(job);
      else end(job, jobExpired());
    });
  }

  /** Resolves once no job is running here. */
  async idle(): Promise<void> {
    while (this.isBusy) {
      await Promise.allSettled([
        ...this.#claims,
        ...[...this.#turns.values()].map(({ finished }) => finished),
      ]);
    }
  }

  /** Sends nothing new, and frees whatever is still held after `graceMs`. Late replies are still recorded. */
  async handOver(graceMs: number): Promise<void> {
    this.#stopped = true;
    for (const { stop } of this.#turns.values()) stop.abort();
    const isIdle = new AbortController();
    this.idle().then(() => isIdle.abort());
    await sleep(this.app.clock, graceMs, isIdle.signal);
    await Promise.allSettled(
      [...this.#turns].map(([id, { holder }]) =>
        changeJob(this.app.db, id, (job) => job.lease?.holder === holder && void (job.lease = undefined))
      ),
    );
  }

  async #renew(run: JobRun<unknown>, stop: AbortController, over: AbortSignal): Promise<void> {
    while (true) {
      await sleep(this.app.clock, RENEW_MS, over);
      if (over.aborted) return;
      const job = await changeJob(this.app.db, run.id, ({ lease }) => {
        if (!lease || lease.holder !== run.holder) return false;
        lease.until = this.app.clock.now() + LEASE_MS;
      }).catch(() => undefined);
      if (job && job.lease?.holder !== run.holder) return stop.abort();
    }
  }

  /** One pass through the job. "again" means that a reply came in which this pass could not act on. */
  async #take(kind: JobKind, run: JobRun<unknown>): Promise<"again" | undefined> {
    const { lateReplies } = run.record;
    const thrown = await kind.run(run).then(
      () => undefined,
      (error: unknown) => error ?? new Error("Empty error"),
    );
    const stopped = thrown === undefined || thrown instanceof Suspended || thrown instanceof LeaseLost;
    const failure = stopped ? undefined : asFailure(this.app, thrown);
    let again = false;
    const job = await changeJob(this.app.db, run.id, (job) => {
      again = job.lateReplies !== lateReplies;
      if (job.lease?.holder !== run.holder) return false;
      job.lease = undefined;
      if (again || hasEnded(job) || thrown instanceof LeaseLost) return;
      if (!(thrown instanceof Suspended)) return end(job, failure);
      if (!isOpen(job)) return;
      const now = this.app.clock.now();
      const { state = job.state, progress = job.progress, wakeInMs } = thrown.options;
      Object.assign(job, { state, progress, wakeAt: wakeInMs === undefined ? undefined : now + wakeInMs });
    });
    run.record = job;
    if (again) return "again";
    if (!isOpen(job)) {
      this.app.log("job_ended", { job: job.id, tool: job.tool, state: job.state, code: job.error?.code });
    } else if (this.app.clock.now() > job.deadline) await this.expire(job);
    else if (job.wakeAt !== undefined && !needsCredential(kind, job)) this.#wakeLater(kind, job, job.wakeAt);
  }

  #wakeLater(kind: JobKind, job: JobRecord, wakeAt: number): void {
    const { app } = this;
    app.background("job_wake", async () => {
      // Timers can fire a moment before the clock agrees.
      while (!app.closing.aborted && app.clock.now() < wakeAt) {
        await sleep(app.clock, wakeAt - app.clock.now(), app.closing);
      }
      if (!app.closing.aborted) await this.resume(kind, job);
    });
  }
}

export const jobRunner = service((app) => new JobRunner(app));
