/** Bringing a sprite up to date, and waiting for it. Waiters watch its record, and ask PixelLab nothing. */
import { SECOND } from "../../common/clock.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { POLL_MS, waitForJob } from "../jobs/calls.ts";
import { type Job, type JobKind, parseJob } from "../jobs/kind.ts";
import { isActive } from "../jobs/record.ts";
import { getJob } from "../jobs/records.ts";
import { jobRunner } from "../jobs/runner.ts";
import type { Asset } from "../library/asset.ts";
import { assetNotFound, getAsset, watchAsset } from "../library/records.ts";
import { waitUpTo } from "../waiting.ts";
import { SPRITE_OPERATIONS } from "./operations/all.ts";
import { freshSprite } from "./refresh.ts";
import { awaitsLostWork } from "./sprite.ts";

/** How often the record is read while no other process is at work on it. */
const WATCH_MS = SECOND;
/** Time for a job that has just been taken up again to make its first look. */
const CATCH_UP_SECONDS = 2;
const JUST_STARTED_MS = 5 * SECOND;

export interface SpriteJob {
  kind: JobKind;
  job: Job<unknown>;
}

export async function spriteJobs(app: App, ids: string[]): Promise<SpriteJob[]> {
  const records = await Promise.all([...new Set(ids)].map((id) => getJob(app.db, id)));
  return records.flatMap((record) => {
    const kind = SPRITE_OPERATIONS.find(({ name }) => name === record?.kind);
    return record && kind ? { kind, job: parseJob(kind, record) } : [];
  });
}

/** Nothing is known to be drawn now, and nothing is waiting to be sent. */
export function isDone({ status, openJobs }: Asset): boolean {
  return status !== "processing" && openJobs.length === 0;
}

/** It is done, and no animation whose reply was lost is still expected. */
export function isSettled(app: App, asset: Asset): boolean {
  return isDone(asset) && !awaitsLostWork(asset, app.clock.now());
}

/** The jobs whose reply was lost, which look again each time that they are resumed. */
function lostJobs({ status, jobId, failures }: Asset): string[] {
  const additions = failures.flatMap(({ mayExist, jobId }) => mayExist && jobId ? jobId : []);
  return status === "unknown" && jobId ? [jobId, ...additions] : additions;
}

/** Whether nobody has been following it, so that what it last saw may be long out of date. */
async function isBehind(app: App, job: Job<unknown>): Promise<boolean> {
  const runner = jobRunner(app);
  if (!isActive(job)) return true;
  if (job.createdAt < app.startedAt && app.clock.now() - app.startedAt < JUST_STARTED_MS) return true;
  return !runner.isRunning(job.id) && !await runner.leases.isHeldElsewhere(job);
}

/** The sprite as it stands, once any job of it that nobody runs has been resumed. */
export async function currentSprite(context: ToolContext, known: Asset): Promise<Asset> {
  const { app } = context;
  const jobs = await spriteJobs(app, [...known.openJobs, ...lostJobs(known)]);
  const resumed = await Promise.all(
    jobs.map(async ({ kind, job }) =>
      await isBehind(app, job) && await waitForJob(context, kind, job, { seconds: CATCH_UP_SECONDS })
    ),
  );
  return await freshSprite(app, resumed.some(Boolean) ? await getAsset(app.db, known.id) ?? known : known);
}

/** Returns once the sprite is settled, or as it stands after `seconds`. */
export function waitForSprite(context: ToolContext, known: Asset, seconds: number): Promise<Asset> {
  const { app } = context;
  if (seconds === 0) return currentSprite(context, known);
  return waitUpTo(context, seconds, async ({ signal, report }) => {
    let sprite = await currentSprite(context, known);
    if (isSettled(app, sprite)) return sprite;
    const pollMs = (): number =>
      sprite.openJobs.every((id) => jobRunner(app).isRunning(id)) ? WATCH_MS : POLL_MS;
    for await (const stored of watchAsset(app.db, known.id, { pollMs, signal })) {
      if (!stored) throw assetNotFound(known.id, known.kind);
      // One that no job of ours follows shows its end only when PixelLab is asked.
      const mustAsk = stored.status === "processing" || awaitsLostWork(stored, app.clock.now());
      sprite = mustAsk && !signal.aborted ? await freshSprite(app, stored) : stored;
      if (isSettled(app, sprite)) break;
      report(sprite.status === "processing" ? "Drawing" : "Animating");
    }
    return sprite;
  });
}
