import { SECOND } from "../common/clock.ts";
import { SingleFlight } from "../common/exclusive.ts";
import { type App, service } from "../core/app.ts";
import { FORMAT_KEY, formatRecord } from "../store/format.ts";

const ANSWER_MS = 2 * SECOND;

/** Anybody may ask, so checks that overlap share one read. */
const reads = service(() => new SingleFlight<unknown>());

function databaseAnswers(app: App): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const cancelLimit = app.clock.limit(ANSWER_MS, () => resolve(false));
  reads(app).run("format", () => app.db.get(FORMAT_KEY, formatRecord))
    .then(() => resolve(true), () => resolve(false));
  return promise.finally(cancelLimit);
}

/** Why a load balancer should send this process no request. An upstream's outage is no reason: jobs wait it out. */
export async function whyNotReady(app: App): Promise<string | undefined> {
  if (app.closing.aborted) return "The server is stopping.";
  if (app.notReady) return app.notReady;
  return await databaseAnswers(app) ? undefined : "The database does not answer.";
}
