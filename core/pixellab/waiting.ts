/** Waiting for an asset to be done. */
import type { Asset } from "../../clients/pixellab/asset.ts";
import { SECOND, sleep } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { getResource, type Resource } from "./resources.ts";
import type { App } from "../app.ts";
import { MAX_WAIT_SECONDS } from "../jobs/calls.ts";
import type { ToolContext } from "../context.ts";
import { type Getter, lookAt, type Sighting } from "./assets.ts";
import { stillWaiting } from "./line.ts";

const FIRST_POLL_MS = 250;
const LONGEST_POLL_MS = 3 * SECOND;
/** What the last look is given, so that the longest wait still ends in time. */
const LAST_LOOK_MS = 2 * SECOND;

export interface Standing extends Sighting {
  resource: Resource;
  queuedJobs: string[];
  /** Nothing is running at PixelLab, and nothing of ours is waiting to be sent. */
  done: boolean;
}

/** Leaves out a request whose reply was lost once its animation shows. PixelLab shortens long names. */
export function neverMade(
  { unsent }: Resource,
  { animations = [], pending = [] }: Asset,
): Resource["unsent"] {
  const shown = [
    ...animations.map(({ name }) => name),
    ...pending.flatMap(({ animation }) => animation ?? []),
  ];
  return unsent.filter(({ animation, mayExist }) =>
    !mayExist || !shown.some((name) => animation.startsWith(name))
  );
}

async function standing(app: App, resource: Resource, getter: Getter): Promise<Standing> {
  const sighting = await lookAt(app, resource, getter);
  // Only a crash leaves an ended job behind, and then it is at the front.
  const queuedJobs = [...resource.queued];
  while (queuedJobs[0] && !await stillWaiting(app, queuedJobs[0])) queuedJobs.shift();
  // A job that has ended since the record was read may have started work that the reply does not show.
  const isOutdated = queuedJobs.length < resource.queued.length;
  if (!isOutdated) {
    return { ...sighting, resource, queuedJobs, done: sighting.asset.done && queuedJobs.length === 0 };
  }
  return await standing(
    app,
    { ...await getResource(app.db, resource.id) ?? resource, queued: queuedJobs },
    getter,
  );
}

/** Another look, or `undefined` if PixelLab has a passing fault or is silent for `limitMs`. */
function lookAgain(app: App, last: Resource, getter: Getter, limitMs: number): Promise<Standing | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<Standing | undefined>();
  const cancel = app.clock.limit(limitMs, () => resolve(undefined));
  app.background("pixellab_look", async () => {
    try {
      resolve(await standing(app, await getResource(app.db, last.id) ?? last, getter));
    } catch (error) {
      if (error instanceof Failure && error.retryable) resolve(undefined);
      else reject(error);
    }
  });
  return promise.finally(cancel);
}

function progressLine({ asset: { status, progress, pending }, queuedJobs }: Standing): string {
  if (pending) return `${pending.length} running, ${queuedJobs.length} queued`;
  return progress === undefined ? status : `${status}, ${progress}%`;
}

/** Returns once the asset, its animations and our own queued work on it are done, or after `seconds`. */
export async function waitForAsset(
  context: ToolContext,
  resource: Resource,
  { seconds, ...getter }: Getter & { seconds: number },
): Promise<Standing> {
  const { app } = context;
  const until = app.clock.now() + Math.min(seconds * SECOND, MAX_WAIT_SECONDS * SECOND - LAST_LOOK_MS);
  const timeLeft = (): number => Math.max(0, until - app.clock.now());
  let now = await standing(app, resource, getter);
  for (
    let pause = FIRST_POLL_MS;
    !now.done && now.asset.status !== "unknown" && timeLeft() > 0;
    pause *= 1.5
  ) {
    context.progress(progressLine(now));
    const stop = AbortSignal.any([context.signal, app.closing]);
    await sleep(app.clock, Math.min(pause, LONGEST_POLL_MS, timeLeft()), stop);
    if (stop.aborted) break;
    now = await lookAgain(app, now.resource, getter, timeLeft() + LAST_LOOK_MS) ?? now;
  }
  return now;
}
