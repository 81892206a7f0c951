/** What the parts of the engine share while they work on one operation's job. */
import { HOUR, SECOND } from "../../common/clock.ts";
import { type Failure, Refusal, Unreachable } from "../../common/errors.ts";
import { SingleFlight } from "../../common/exclusive.ts";
import type { App } from "../app.ts";
import type { KeyPool } from "../keys/pool.ts";
import { type Queue, queueOf } from "../keys/queue.ts";
import type { Item } from "./item.ts";
import type { Job } from "./kind.ts";
import type { Operation, Outcome } from "./operation.ts";
import type { Requeue } from "./outcomes.ts";
import { persist } from "./persist.ts";
import type { JobRecord, StoredPlan } from "./record.ts";
import { recordOutcome } from "./recording.ts";
import type { JobRun } from "./run.ts";

/** For work that fails unbilled for a passing reason. */
const MAX_RETRIES = 3;
/** A key can pass its probe and still be rejected for paid work. */
const MAX_REJECTIONS = 4;
/** How long work is offered again to keys that keep saying that they are busy. */
const LONGEST_THROTTLE_MS = HOUR;

export type SentRequest = NonNullable<Item["request"]>;

export class Execution<Input> {
  readonly app: App;
  readonly pool: KeyPool;
  readonly queue: Queue;
  /** The keys that have turned this job down for good. */
  readonly refusals = new Map<string, Failure>();
  /** Aborts when nothing more may be sent: the job is cancelled, or the run is stopping. */
  readonly sendingEnds: AbortSignal;
  readonly cancellation = new AbortController();
  /** Why each of this run's lost requests was lost, by its id. */
  readonly losses = new Map<string, Failure>();
  /** Its caller has been told that it is queued. */
  hasWaited = false;
  /** How often a request could not be built for a passing reason. */
  buildFaults = 0;
  /** For `fit`: the most items in one request. Someone else's work may have taken slots that look free. */
  widest = Infinity;
  #refreshes = new SingleFlight<void>();
  #rejections = new Map<string, number>();
  #throttledSince?: number;
  /** A refusal that stands for several items is judged once. */
  #judged = new WeakMap<Failure, Promise<"key" | "work" | "final">>();

  constructor(
    readonly operation: Operation<unknown, Input>,
    readonly run: JobRun<Input>,
    readonly plan: StoredPlan,
  ) {
    this.app = run.app;
    this.pool = operation.pool(run.app);
    this.queue = queueOf(run.app, this.pool);
    this.sendingEnds = AbortSignal.any([run.signal, this.cancellation.signal]);
  }

  get job(): Job<Input> {
    return { ...this.run.record, data: this.run.data };
  }

  get pollMs(): number {
    return this.app.settings.ATELIER_POLL_SECONDS * SECOND;
  }

  /** Learns of a cancellation from another process. The followers of one job share the read. */
  refresh(): Promise<void> {
    return this.#refreshes.run("", () => this.run.refresh());
  }

  /** The named items, as this process last saw them. */
  items(names: string[]): Item[] {
    return this.run.record.items.filter(({ name }) => names.includes(name));
  }

  /** Records what became of an item that is in one of the states `from`. Unbilled work is queued again if that may help. */
  async record(name: string, request: SentRequest, outcome: Outcome, from: Item["state"][]): Promise<void> {
    // Doubt and progress are only how this run sees the work, so they are out of date once the lease is lost.
    const isView = ({ state }: Item): boolean => outcome.state === "unknown" || outcome.state === state;
    const applies = (item: Item, job: JobRecord): boolean =>
      item.request?.id === request.id && from.includes(item.state) && (this.run.holds(job) || !isView(item));
    const requeue = outcome.state === "failed" && await this.#requeue(name, request.keyId, outcome.failure);
    await recordOutcome(this.run, name, requeue || outcome, applies);
    if (outcome.state !== "accepted") this.queue.wake();
  }

  async failUnsent(names: string[], failure: Failure): Promise<void> {
    const applies = ({ state }: Item, job: JobRecord): boolean => state === "waiting" && this.run.holds(job);
    await Promise.all(
      names.map((name) => recordOutcome(this.run, name, { state: "failed", failure }, applies)),
    );
  }

  async #requeue(name: string, keyId: string, failure: Failure): Promise<Requeue | undefined> {
    if (!(failure instanceof Refusal)) return undefined;
    const judged = this.#judged.get(failure) ?? this.#judge(keyId, failure);
    this.#judged.set(failure, judged);
    const cause = await judged;
    const retries = this.items([name])[0]?.retries ?? 0;
    if (cause === "final" || (cause === "work" && retries >= MAX_RETRIES)) return undefined;
    return { state: "waiting", failure, counts: cause === "work" };
  }

  /** Whether a refusal was down to the key or the connection, to a passing fault of the work, or is final. */
  async #judge(keyId: string, refusal: Refusal): Promise<"key" | "work" | "final"> {
    if (refusal instanceof Unreachable) return "key";
    const { clock } = this.app;
    const verdict = await persist(clock, () => this.pool.report(keyId, refusal));
    if (!verdict) return refusal.retryable ? "work" : "final";
    if (verdict.kind === "busy" || verdict.kind === "throttled") {
      return clock.now() - (this.#throttledSince ??= clock.now()) < LONGEST_THROTTLE_MS ? "key" : "final";
    }
    const rejections = (this.#rejections.get(keyId) ?? 0) + 1;
    this.#rejections.set(keyId, rejections);
    if (verdict.kind !== "rejected" || rejections >= MAX_REJECTIONS) this.refusals.set(keyId, refusal);
    return "key";
  }
}
