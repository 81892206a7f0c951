/** A stdio server's side of its background worker. */
import { SECOND, sleep, systemClock } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { App } from "../../core/app.ts";
import { releaseLeases } from "../../core/jobs/leases.ts";
import { jobRunner, type ResumeOptions } from "../../core/jobs/runner.ts";
import { sweepJobs } from "../sweeps.ts";
import { Channel } from "./channel.ts";
import { workerLogPath } from "./log_file.ts";
import { spawnWorker } from "./spawn.ts";

/** These are real time, whatever the app's clock, since they are about a real process. */
const START_MS = 30 * SECOND;
const RESTART_PAUSE_MS = SECOND;

/** One worker process. */
class Worker {
  /** Resolves with its name in leases once it can run jobs, or with nothing if it has ended first. */
  readonly started: Promise<string | undefined>;
  readonly ended: Promise<void>;
  #channel: Channel;
  #acknowledgements = new Map<number, () => void>();
  #nextId = 0;

  constructor(app: App, entry?: string[]) {
    const child = spawnWorker(app.settings, entry);
    const { stdin, stdout } = child;
    // A failure to start or to write shows as the end of its output.
    child.on("error", () => stdout?.push(null));
    stdin?.on("error", () => {});
    if (!stdin || !stdout) throw new Error("The worker has no pipes");
    this.#channel = new Channel(stdout, (line) => stdin.write(line));
    const hello = Promise.withResolvers<string | undefined>();
    const cancelLimit = systemClock.limit(START_MS, () => child.kill("SIGKILL"));
    this.started = hello.promise.finally(cancelLimit);
    this.ended = this.#channel.listen(app.db, (message) => {
      if (message.type === "hello") hello.resolve(message.holder);
      if (message.type === "resumed") this.#acknowledgements.get(message.id)?.();
      if (message.type === "log") app.log(message.event, message.fields);
    }).then(() => {
      hello.resolve(undefined);
      for (const acknowledge of this.#acknowledgements.values()) acknowledge();
    });
    this.#channel.send({ type: "hello", holder: jobRunner(app).leases.holder });
  }

  /** Resolves once the worker has acted on it, or has ended. */
  async resume(jobId: string, options: ResumeOptions): Promise<void> {
    const id = this.#nextId++;
    await new Promise<void>((resolve) => {
      this.#acknowledgements.set(id, resolve);
      this.#channel.send({ type: "resume", id, jobId, options });
    });
    this.#acknowledgements.delete(id);
  }
}

/** Keeps one worker for as long as there is work to give it. */
export class WorkerLink {
  #worker?: Promise<Worker>;
  #startedAt = -Infinity;

  /** `entry` is the module that runs a worker, with its arguments. */
  constructor(private app: App, private entry?: string[]) {}

  /** Resolves once a worker can take jobs. */
  async ready(): Promise<void> {
    await this.#current();
  }

  /** A job that no worker takes stays stored, and the next sweep offers it again. */
  async resume(jobId: string, options: ResumeOptions): Promise<void> {
    await (await this.#current()).resume(jobId, options);
  }

  #current(): Promise<Worker> {
    return this.#worker ??= this.#start().catch((error: unknown) => {
      this.#worker = undefined;
      throw error;
    });
  }

  async #start(): Promise<Worker> {
    const { app } = this;
    await sleep(systemClock, Math.max(0, this.#startedAt + RESTART_PAUSE_MS - performance.now()));
    const worker = new Worker(app, this.entry);
    this.#startedAt = performance.now();
    const holder = await worker.started;
    if (!holder) {
      const message =
        "The background process that does paid work could not start, so nothing new was sent. " +
        `Try again, and if it fails again, see ${workerLogPath(app.settings)}.`;
      throw new Failure("worker_unavailable", message, { retryable: true });
    }
    worker.ended.then(() => this.#replace(holder));
    return worker;
  }

  /** Its jobs need not wait for their leases to lapse. The sweep starts another worker if there are any. */
  #replace(holder: string): void {
    const { app } = this;
    this.#worker = undefined;
    if (app.closing.aborted) return;
    app.log("worker_lost");
    app.background("worker_replace", async () => {
      await releaseLeases(app, holder);
      await sweepJobs(app);
    });
  }
}
