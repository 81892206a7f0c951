/** Starts each step once its inputs exist and its upper estimate fits what is left of the budget. */
import { SECOND, sleep } from "../../common/clock.ts";
import { Failure, StorageFailure } from "../../common/errors.ts";
import { totalPrice } from "../jobs/item.ts";
import type { JobRun } from "../jobs/run.ts";
import { type ProviderName, SPENDING_UNITS } from "../keys/providers.ts";
import { roundAmount } from "../spending/amounts.ts";
import type { Children, StepRow } from "./children.ts";
import { chosenAsset } from "./drawings.ts";
import type { PackData } from "./job.ts";
import type { Step } from "./steps.ts";

/** Half of what a workspace may have open, which leaves space for its other calls. */
const MAX_OPEN_STEPS = 500;
const RETRY_MS = 5 * SECOND;
const MAX_RETRIES = 12;

export interface Progress {
  step: Step;
  state: "waiting" | "running" | "made" | "failed" | "skipped";
  /** Its upper estimate while it runs, and then its bill. */
  cost: number;
  problem?: string;
  /** It was turned down for money that running steps may yet give back, and needs this much. */
  needs?: number;
  /** How many steps had ended when that happened. */
  refusedAt?: number;
  retries?: number;
}

export class Scheduler {
  /** By step, longest chain first. */
  readonly progress: Map<string, Progress>;
  #cancellation = new AbortController();
  #changed = Promise.withResolvers<void>();
  #running = new Set<Promise<void>>();
  #endings = 0;
  #fault?: { error: unknown };

  constructor(
    private run: JobRun<PackData>,
    private children: Children,
    steps: Step[],
    private isMade: (name: string) => boolean,
  ) {
    const ordered = steps.toSorted((a, b) => b.priority - a.priority);
    this.progress = new Map(ordered.map((step) => [step.id, { step, state: "waiting", cost: 0 }]));
  }

  /** Bills alone, or with the estimates of what is running. */
  spent(provider: ProviderName, { reserved }: { reserved: boolean }): number {
    const own = this.progress.values().filter(({ step, state }) =>
      step.provider === provider && (reserved || state !== "running")
    );
    return roundAmount(own.reduce((sum, { cost }) => sum + cost, 0));
  }

  /** Returns once nothing more can be started and all that was has ended, or the run is stopped. */
  async runAll(rows: StepRow[], onChange: () => void): Promise<void> {
    const { run } = this;
    run.onChange = () => run.record.cancelled && this.#changed.resolve();
    run.signal.addEventListener("abort", () => this.#changed.resolve());
    for (const row of rows) {
      const entry = this.progress.get(row.id);
      if (entry && row.hasEnded) this.#end(entry, row);
      else if (entry) this.#follow(entry, row);
    }
    try {
      while (!run.signal.aborted && !this.#fault) {
        const changed = (this.#changed = Promise.withResolvers()).promise;
        const endings = this.#endings;
        if (run.record.cancelled) this.#cancellation.abort();
        else await this.#startReady();
        onChange();
        if (this.#running.size > 0) await changed;
        else if (endings === this.#endings) break;
      }
    } catch (error) {
      this.#fault = { error };
    }
    if (this.#fault) run.stop();
    await Promise.all(this.#running);
    if (this.#fault) throw this.#fault.error;
    for (const entry of this.progress.values()) if (entry.state === "waiting") entry.state = "skipped";
  }

  #isReady({ step, state, needs = 0, refusedAt }: Progress, left: Record<ProviderName, number>): boolean {
    return state === "waiting" && refusedAt !== this.#endings && needs <= left[step.provider] &&
      step.after.every((id) => this.progress.get(id)?.state === "made");
  }

  async #startReady(): Promise<void> {
    const { budget } = this.run.data;
    const leftOf = (provider: ProviderName): number =>
      roundAmount(Math.max(0, budget[provider] - this.spent(provider, { reserved: true })));
    const left = { pixellab: leftOf("pixellab"), ark: leftOf("ark") };
    const endings = this.#endings;
    for (const entry of this.progress.values()) {
      // What an ended step has made ready may go before the rest.
      if (endings !== this.#endings || this.#running.size >= MAX_OPEN_STEPS || this.run.signal.aborted) {
        return;
      }
      if (!this.#isReady(entry, left)) continue;
      await this.#start(entry, left[entry.step.provider]);
      left[entry.step.provider] = roundAmount(left[entry.step.provider] - entry.cost);
    }
  }

  async #start(entry: Progress, left: number): Promise<void> {
    const { step } = entry;
    if (step.action === "pick" && chosenAsset(this.children.drawingOf(step.nodes[0] ?? ""))) {
      return this.#end(entry, { id: step.id, cost: 0 });
    }
    try {
      const planned = await this.children.plan(step);
      const { max } = totalPrice(planned.planned.items);
      if (max <= left) return this.#follow(entry, await this.children.start(step, planned));
      const problem = `It needs up to ${max} ${
        SPENDING_UNITS[step.provider]
      }, more than is left of the budget.`;
      Object.assign(entry, { needs: max, problem });
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof StorageFailure) throw error;
      entry.problem = error.message;
      if (["daily_limit_reached", "monthly_limit_reached"].includes(error.code)) {
        entry.refusedAt = this.#endings;
      } else if (error.retryable && (entry.retries = (entry.retries ?? 0) + 1) <= MAX_RETRIES) {
        this.#retryLater(entry);
      } else entry.state = "failed";
    }
  }

  #retryLater(entry: Progress): void {
    const { run } = this;
    entry.needs = Infinity;
    this.#track(
      sleep(run.app.clock, RETRY_MS, AbortSignal.any([run.signal, this.#cancellation.signal])).then(() => {
        entry.needs = undefined;
        this.#endings++;
      }),
    );
  }

  #follow(entry: Progress, row: StepRow): void {
    Object.assign(entry, { state: "running", cost: row.cost, problem: undefined });
    const ending = this.children.finish(entry.step, row, this.#cancellation.signal);
    this.#track(ending.then((ended) => ended && this.#end(entry, ended)));
  }

  #end(entry: Progress, { cost, problem }: StepRow): void {
    const { nodes, action } = entry.step;
    const isMade = nodes.some(this.isMade) && (action === "draw" || !problem);
    const isDropped = this.run.record.cancelled && cost === 0;
    Object.assign(entry, { state: isMade ? "made" : isDropped ? "skipped" : "failed", cost, problem });
    this.#endings++;
  }

  #track(work: Promise<void>): void {
    const tracked = work.catch((error: unknown) => {
      this.#fault ??= { error };
    }).finally(() => {
      this.#running.delete(tracked);
      this.#changed.resolve();
    });
    this.#running.add(tracked);
  }
}
