/** Refreshes a sprite's record from PixelLab, unless a job of ours is working on it and so does that itself. */
import { MINUTE, SECOND, sleep } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { SingleFlight } from "../../common/exclusive.ts";
import { type App, service } from "../app.ts";
import type { Asset } from "../library/asset.ts";
import { copyFiles } from "../library/copies.ts";
import { changeAsset } from "../library/records.ts";
import { markMissing, takeFetched } from "./fetched_sprite.ts";
import { awaitsLostWork, detailsOf, isSpentReview, isSprite } from "./sprite.ts";
import { pixelLab, pixelLabPool } from "./upstream.ts";

const FRESH_MS = MINUTE;
/** How long a caller waits for PixelLab before it is given the record as stored. */
const PATIENCE_MS = 3 * SECOND;
/** How long a key is left alone after PixelLab could not be asked on it. */
const REST_MS = 15 * SECOND;
const AT_ONCE = 8;

const refreshes = service(() => new SingleFlight<Asset | undefined>());
const failedAt = service(() => new Map<string, number>());
const limit = service(async () => (await import("p-limit")).default(AT_ONCE));

function isStale({ clock, settings }: App, asset: Asset): boolean {
  // Only the job that is making a sprite reads all of its files.
  if (isSprite(asset) && detailsOf(asset).unfetched) return !asset.openJobs.includes(asset.jobId ?? "");
  if (!isSprite(asset) || !asset.upstream?.id || asset.openJobs.length > 0 || isSpentReview(asset)) {
    return false;
  }
  const { refreshedAt = 0, missing } = detailsOf(asset);
  if (asset.status === "failed" && !missing) return false;
  const isDrawing = asset.status === "processing" || awaitsLostWork(asset, clock.now());
  const freshMs = isDrawing ? settings.ATELIER_POLL_SECONDS * SECOND : FRESH_MS;
  return Math.abs(clock.now() - refreshedAt) >= freshMs;
}

export async function keepCopies(app: App, asset: Asset): Promise<Asset | undefined> {
  return await changeAsset(app.db, asset.id, await copyFiles(app, asset));
}

/** Asks PixelLab now, and gives the record as it then stands. */
async function refreshSprite(app: App, asset: Asset): Promise<Asset | undefined> {
  const { id, keyId } = asset.upstream ?? {};
  if (!id || !isSprite(asset)) return asset;
  if (detailsOf(asset).unfetched) {
    return await (await import("../migration/first_files.ts")).fetchFirstFiles(app, asset);
  }
  const fetched = await pixelLabPool(app).call(
    keyId,
    ({ secret }) => pixelLab(app).sprite(secret, { kind: asset.kind, id }),
  );
  return await changeAsset(app.db, asset.id, (stored) => {
    // Whatever has changed the record since it was read knows better than this reply.
    const hasChanged = stored.revision !== asset.revision ||
      detailsOf(stored).refreshedAt !== detailsOf(asset).refreshedAt;
    if (hasChanged || stored.openJobs.length > 0) return;
    if (fetched) takeFetched(stored, fetched, app.clock.now());
    else markMissing(stored, app.clock.now());
  });
}

async function tryRefresh(app: App, asset: Asset): Promise<Asset | undefined> {
  const keyId = asset.upstream?.keyId ?? "";
  if (Math.abs(app.clock.now() - (failedAt(app).get(keyId) ?? 0)) < REST_MS) return undefined;
  try {
    const fresh = await refreshSprite(app, asset);
    if (fresh?.copyAt !== undefined) app.background("pixellab_copies", () => keepCopies(app, fresh));
    return fresh;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    failedAt(app).set(keyId, app.clock.now());
    app.log("pixellab_refresh_failed", { asset: asset.id, code: error.code });
    return undefined;
  }
}

/** The sprite with any change made on PixelLab's website, or as we know it if PixelLab does not say in time. */
export async function freshSprite(app: App, asset: Asset): Promise<Asset> {
  if (!isStale(app, asset)) return asset;
  const refresh = refreshes(app).run(asset.id, async () => (await limit(app))(() => tryRefresh(app, asset)));
  app.background("pixellab_refresh", () => refresh);
  const answered = new AbortController();
  try {
    return await Promise.race([refresh, sleep(app.clock, PATIENCE_MS, answered.signal)]) || asset;
  } finally {
    answered.abort();
  }
}
