import { type Commit, type Engine, type EngineWrapper, overriding } from "../../store/engine.ts";

/** Whether a commit fails without reaching the database, or lands and then loses its reply. */
export type FailurePoint = "before" | "after";

/**
 * Sits between stores and their engines, to slow, count and fail trips:
 * `startWorld({ wrapEngine: probe.wrap })`, or the same option of `openApp` and `openStore`.
 */
export class EngineProbe {
  /** Real time added to each trip, half on the way there and half on the way back. */
  latencyMs = 0;
  /** While set, every trip fails. */
  isDown = false;
  trips = { reads: 0, lists: 0, commits: 0 };
  /** The longest chain of trips in which each started after the one before had ended. */
  tripsInSequence = 0;
  /** How many of the failures that `failCommit` asked for have happened. */
  failures = 0;
  /** Asked about each commit that `failCommit` did not pick: the source of random faults in long runs. */
  chaos?: () => FailurePoint | undefined;
  #faults: { left: number; point: FailurePoint; matches: (commit: Commit) => boolean }[] = [];

  constructor({ latencyMs = 0 } = {}) {
    this.latencyMs = latencyMs;
  }

  /** Starts counting afresh, and drops the failures that have not happened. */
  reset(): void {
    this.trips = { reads: 0, lists: 0, commits: 0 };
    this.tripsInSequence = 0;
    this.failures = 0;
    this.#faults = [];
  }

  /** Fails the `nth` commit from now, counting from 1 and only those that `matches` accepts. */
  failCommit(nth: number, point: FailurePoint, matches: (commit: Commit) => boolean = () => true): void {
    this.#faults.push({ left: nth, point, matches });
  }

  wrap: EngineWrapper = (engine) =>
    overriding(engine, {
      read: (keys) => this.#trip("reads", () => engine.read(keys)),
      list: (range, options) => this.#trip("lists", () => engine.list(range, options)),
      commit: (commit) => this.#trip("commits", () => this.#commit(engine, commit)),
    });

  async #commit(engine: Engine, commit: Commit): Promise<string | undefined> {
    const [fault] = this.#faults.filter((fault) => fault.matches(commit) && --fault.left === 0);
    const point = fault?.point ?? this.chaos?.();
    if (!point) return await engine.commit(commit);
    if (point === "after") await engine.commit(commit);
    this.failures++;
    throw new Error("database or disk is full");
  }

  async #trip<T>(kind: keyof EngineProbe["trips"], call: () => Promise<T>): Promise<T> {
    const { trips } = this;
    const place = this.tripsInSequence + 1;
    trips[kind]++;
    await this.#travel();
    try {
      if (this.isDown) throw new Error("connection refused");
      return await call();
    } finally {
      await this.#travel();
      if (trips === this.trips) this.tripsInSequence = Math.max(this.tripsInSequence, place);
    }
  }

  async #travel(): Promise<void> {
    if (this.latencyMs > 0) await new Promise((resolve) => setTimeout(resolve, this.latencyMs / 2));
  }
}
