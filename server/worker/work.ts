/** The background worker: it runs a stdio server's jobs, and finishes them when that server has gone. */
import process from "node:process";
import { MINUTE, SECOND, sleep } from "../../common/clock.ts";
import { Mutex } from "../../common/exclusive.ts";
import type { Log } from "../../common/log.ts";
import { outputWriter } from "../../common/runtime/stdio.ts";
import type { Settings } from "../../common/settings.ts";
import type { App } from "../../core/app.ts";
import { asFailure } from "../../core/failures.ts";
import { releaseLeases } from "../../core/jobs/leases.ts";
import { persist } from "../../core/jobs/persist.ts";
import { getJob } from "../../core/jobs/records.ts";
import { jobRunner, type ResumeOptions } from "../../core/jobs/runner.ts";
import { hasWorkDue, sweepLibrary } from "../../core/library/sweep.ts";
import { type AppOptions, openApp, startBackground } from "../app.ts";
import { jobKinds, sweepJobs } from "../sweeps.ts";
import { Channel } from "./channel.ts";
import { appendToWorkerLog } from "./log_file.ts";

/** A file that could not be saved is tried again at growing intervals. The worker stays for those this near. */
const COPY_RETRY_MS = 5 * MINUTE;
const COPY_CHECK_MS = 5 * SECOND;
const HAND_OVER_MS = 4 * SECOND;
const DATABASE_ATTEMPTS = 10;

async function resume(app: App, jobId: string, options: ResumeOptions): Promise<void> {
  const job = await persist(app.clock, () => getJob(app.db, jobId), DATABASE_ATTEMPTS);
  const kind = jobKinds(app).find(({ name }) => name === job?.kind);
  if (job && kind) await jobRunner(app).resume(kind, job, options);
}

/** Takes jobs until the server has gone. Returns the server's name in leases. */
async function takeJobs(app: App, channel: Channel): Promise<string | undefined> {
  const runner = jobRunner(app);
  const inOrder = new Mutex();
  let server: string | undefined;
  channel.send({ type: "hello", holder: runner.leases.holder });
  await channel.listen(app.db, (message) => {
    if (message.type === "hello") server = message.holder;
    if (message.type !== "resume") return;
    const { id, jobId, options } = message;
    runner.track(inOrder.run(jobId, () => resume(app, jobId, options)))
      .catch((error: unknown) => asFailure(app, error))
      .then(() => channel.send({ type: "resumed", id }));
  });
  return server;
}

async function finishJobs(app: App, server: string | undefined): Promise<void> {
  const runner = jobRunner(app);
  const patiently = <T>(action: () => Promise<T>): Promise<T> =>
    persist(app.clock, action, DATABASE_ATTEMPTS);
  // The server may have been killed between storing a job and naming it.
  if (server) await patiently(() => releaseLeases(app, server));
  while (!app.closing.aborted) {
    await patiently(() => sweepJobs(app));
    if (runner.isBusy) await runner.idle();
    else if (await patiently(() => hasWorkDue(app, app.clock.now() + COPY_RETRY_MS))) {
      await sleep(app.clock, COPY_CHECK_MS, app.closing);
      await patiently(() => sweepLibrary(app));
    } else if (!runner.isBusy) return;
  }
}

/** Runs until the server has gone and nothing is left to do, or until `stop` aborts. */
export async function work(settings: Settings, stop: AbortSignal, options?: AppOptions): Promise<void> {
  const channel = new Channel(process.stdin, outputWriter());
  const log: Log = (event, fields) => {
    appendToWorkerLog(settings, event, fields);
    channel.send({ type: "log", event, fields });
  };
  const stopped = new Promise((resolve) => stop.addEventListener("abort", resolve));
  const app = await openApp(settings, "stdio", { ...options, log, isWorker: true });
  log("worker_started");
  startBackground(app);
  const finished = takeJobs(app, channel).then((server) => finishJobs(app, server)).catch(
    (error: unknown) => {
      log("worker_failed", { code: asFailure(app, error).code });
      return jobRunner(app).idle();
    },
  );
  await Promise.race([finished, stopped]);
  app.beginClosing();
  await jobRunner(app).handOver(HAND_OVER_MS);
  await app.close();
  log("worker_ended");
}
