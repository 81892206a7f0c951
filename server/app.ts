import { type Clock, MINUTE, SECOND, sleep, systemClock } from "../common/clock.ts";
import { type Log, stderrLog } from "../common/log.ts";
import { secretChanged } from "../common/secrets.ts";
import type { Settings } from "../common/settings.ts";
import { openStore, type StoreOptions } from "../store/open.ts";
import type { App } from "../core/app.ts";
import { asFailure } from "../core/failures.ts";
import { jobRunner } from "../core/jobs/runner.ts";
import { startTelemetry } from "./telemetry.ts";

const FIRST_SWEEP_MS = SECOND;
const JOB_SWEEP_MS = 5 * SECOND;

export interface AppOptions extends StoreOptions {
  clock?: Clock;
  log?: Log;
  /** The module that a stdio server runs as its worker, with its arguments. By default `main.ts worker`. */
  workerEntry?: string[];
  isWorker?: boolean;
}

/** An app, with the means to run its background work and to end it. */
export interface Host extends App {
  /** Ends waits, streams and background loops. Jobs are not touched. */
  beginClosing(): void;
  /** Waits for background work and running jobs, then closes the database. */
  close(): Promise<void>;
}

export async function openApp(
  settings: Settings,
  transport: App["transport"],
  { clock = systemClock, log = stderrLog, isWorker = false, ...storeOptions }: AppOptions = {},
): Promise<Host> {
  await startTelemetry();
  const closing = new AbortController();
  const pending = new Set<Promise<unknown>>();
  const app: Host = {
    ...await openStore(settings, clock, {
      converters: async ({ db }) =>
        (await import("../core/migration/converters.ts")).converters({ db, settings }),
      ...storeOptions,
      log,
    }),
    settings,
    clock,
    log,
    transport,
    isWorker,
    startedAt: clock.now(),
    closing: closing.signal,
    background(name, work) {
      const task = Promise.resolve().then(work)
        .catch((error: unknown) => log("background_failed", { task: name, code: asFailure(app, error).code }))
        .finally(() => pending.delete(task));
      pending.add(task);
    },
    beginClosing: () => closing.abort(),
    async close() {
      closing.abort();
      do {
        await Promise.all(pending);
        await jobRunner(app).idle();
      } while (pending.size > 0);
      await app.db.close();
    },
  };
  if (app.secretChanged) log("secret_changed", { message: secretChanged().message });
  return app;
}

function repeat(app: App, everyMs: number, sweep: "sweepJobs" | "sweepToolsets"): void {
  app.background(sweep, async () => {
    await sleep(app.clock, FIRST_SWEEP_MS, app.closing);
    if (app.closing.aborted) return;
    // Loaded now, so that it costs the start nothing.
    const sweeps = await import("./sweeps.ts");
    while (!app.closing.aborted) {
      await sweeps[sweep](app).catch((error: unknown) => asFailure(app, error));
      await sleep(app.clock, everyMs, app.closing);
    }
  });
}

/** Starts everything that runs beside requests. */
export function startBackground(app: App): void {
  // Deploy may stop an instance just as a timer here begins a job, so cron does the sweeps there.
  if (app.settings.DENO_DEPLOY) return;
  repeat(app, JOB_SWEEP_MS, "sweepJobs");
  repeat(app, MINUTE, "sweepToolsets");
}
