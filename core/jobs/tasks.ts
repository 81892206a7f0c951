/** Runs an operation's job: whatever each item needs next, side by side, until none needs anything. */
import { SECOND, sleep } from "../../common/clock.ts";
import { asFailure } from "../failures.ts";
import { deleteInputs } from "../library/inputs.ts";
import type { Execution } from "./execution.ts";
import { follow, recover } from "./following.ts";
import { HELD } from "./hold.ts";
import { isUnfinished, isUpstream, type Item } from "./item.ts";
import { deliver } from "./recording.ts";
import { jobCancelled, Suspended } from "./run.ts";
import { send } from "./sending.ts";

const FAULT_PAUSE_MS = SECOND;

/** Work on some items. It may `release` one early, for the next task to take. */
type Task = (release: (name: string) => void) => Promise<void>;

function namesOf(items: Item[]): string[] {
  return items.map(({ name }) => name);
}

class Tasks<Input> {
  /** Each item that is being worked on, and its task. */
  #taken = new Map<string, Task>();
  #running = new Set<Task>();
  #sending = new Set<Task>();
  #changed = Promise.withResolvers<void>();

  constructor(private execution: Execution<Input>) {}

  async runAll(): Promise<void> {
    const { run, cancellation } = this.execution;
    run.onChange = () => this.#changed.resolve();
    this.#recover(run.record.items.filter(({ state }) => state === "unknown"));
    while (true) {
      this.#changed = Promise.withResolvers();
      if (run.record.cancelled) cancellation.abort();
      this.#startDue();
      if (this.#running.size === 0) return;
      await this.#changed.promise;
    }
  }

  #startDue(): void {
    const { execution } = this;
    const { run } = execution;
    const free = (wanted: Item["state"]): Item[] =>
      run.record.items.filter(({ name, state }) => state === wanted && !this.#taken.has(name));
    if (!run.holds(run.record)) return;
    // Even a process that is stopping finishes what has arrived.
    for (const item of free("made")) this.#start([item], () => deliver(run, item));
    if (run.signal.aborted) return;
    for (const item of free("accepted")) this.#start([item], () => follow(execution, item.name));
    // No task of this run is waiting for the reply, so it is lost.
    this.#recover(free("sent"));
    const waiting = free("waiting");
    if (waiting.length === 0) return;
    if (run.record.cancelled) {
      this.#start(waiting, () => execution.failUnsent(namesOf(waiting), jobCancelled()));
    } else if (!run.record.held) this.#send(waiting);
  }

  #send(waiting: Item[]): void {
    const { execution } = this;
    const { plan: { batching }, operation, job } = execution;
    const mustWait = job.items.some(isUpstream) && operation.maySend?.(job) === false;
    if (batching !== "each" && (this.#sending.size > 0 || mustWait)) return;
    for (const batch of batching === "each" ? waiting.map((item) => [item]) : [waiting]) {
      this.#sending.add(this.#start(batch, (release) => send(execution, namesOf(batch), release)));
    }
  }

  #recover(items: Item[]): void {
    for (const lost of Map.groupBy(items, ({ request }) => request?.id).values()) {
      this.#start(lost, () => recover(this.execution, namesOf(lost)));
    }
  }

  #start(items: Item[], task: Task): Task {
    const { app } = this.execution;
    const release = (name: string): void => {
      if (this.#taken.get(name) === task) this.#taken.delete(name);
      this.#changed.resolve();
    };
    for (const { name } of items) this.#taken.set(name, task);
    this.#running.add(task);
    task(release).catch((error: unknown) => {
      // The items are as they were, so the same task is started again.
      asFailure(app, error);
      return sleep(app.clock, FAULT_PAUSE_MS);
    }).finally(() => {
      this.#running.delete(task);
      this.#sending.delete(task);
      for (const { name } of items) release(name);
    });
    return task;
  }
}

export async function execute<Input>(execution: Execution<Input>): Promise<void> {
  const { app, run, plan } = execution;
  await new Tasks(execution).runAll();
  if (run.record.items.some(isUnfinished)) {
    throw new Suspended(run.signal.aborted ? {} : { reason: "release", state: "queued", progress: HELD });
  }
  app.background("job_inputs", () => deleteInputs(app, run.id, plan.images));
}
