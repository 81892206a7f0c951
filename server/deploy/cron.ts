import { MINUTE, sleep } from "../../common/clock.ts";
import type { App } from "../../core/app.ts";
import { jobRunner } from "../../core/jobs/runner.ts";
import { sweepJobs, sweepToolsets } from "../sweeps.ts";

/**
 * One cron run. It lasts while jobs run here, which keeps the instance up. Deploy skips the runs that would
 * overlap it, so it does their sweeps too.
 */
export async function carryOnJobs(app: App): Promise<void> {
  const runner = jobRunner(app);
  const failures: unknown[] = [];
  while (!app.notReady && !app.closing.aborted) {
    // One sweep's failure must neither skip the other nor end the run under the jobs that it began.
    for (const sweep of [sweepJobs, sweepToolsets]) {
      await runner.track(sweep(app)).catch((error: unknown) => failures.push(error));
    }
    const idle = new AbortController();
    runner.idle().then(() => idle.abort());
    await sleep(app.clock, MINUTE, AbortSignal.any([idle.signal, app.closing]));
    if (idle.signal.aborted) break;
  }
  if (failures.length > 0) throw failures[0];
}
