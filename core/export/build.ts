import pLimit from "p-limit";
import { fetchArchive } from "../../clients/pixellab/archive.ts";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { retry } from "../../common/retry.ts";
import { type App, service } from "../app.ts";
import { pixelLab } from "../pixellab/upstream.ts";
import { type Bundle, makeBundle } from "./bundle.ts";
import type { Order } from "./order.ts";

/** A build holds a whole archive and a whole sheet in memory. */
export const BUILDS_AT_ONCE = 2;
export const BUILDS_WAITING = 16;

const builds = service(() => pLimit(BUILDS_AT_ONCE));

/** Downloads the asset and makes its files, once a turn is free. A caller that has left by then is passed over. */
export async function buildExport(app: App, order: Order, signal: AbortSignal): Promise<Bundle> {
  const inTurn = builds(app);
  const busy = new Failure("export_busy", "Too many exports are being built. Try again in a few seconds.", {
    retryable: true,
    retryAfterMs: 5 * SECOND,
  });
  if (inTurn.pendingCount >= BUILDS_WAITING) throw busy;
  return await inTurn(async () => {
    if (signal.aborted) throw busy;
    const archive = await retry(app.clock, () => fetchArchive(pixelLab(app), order.kind, order.id), {
      // Neither an unfinished asset nor a stalled download is worth holding a turn for.
      when: ({ code }) => code === "download_failed",
      maxMs: 2 * SECOND,
      signal,
    });
    return await makeBundle(archive, order);
  });
}
