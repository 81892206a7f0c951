import { notReady } from "../../clients/pixellab/archive.ts";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { retry } from "../../common/retry.ts";
import type { Resource } from "../pixellab/resources.ts";
import type { ToolContext } from "../context.ts";
import { neverMade, type Standing, waitForAsset } from "../pixellab/waiting.ts";
import { buildExport } from "./build.ts";
import type { Bundle } from "./bundle.ts";
import type { Order } from "./order.ts";

/** An animation that was never made leaves no trace in the download. */
function lostWork({ asset, resource }: Standing): string[] {
  const failed = Map.groupBy(asset.failed ?? [], ({ animation }) => animation ?? "an animation");
  return [
    ...Array.from(
      failed,
      ([name, jobs]) =>
        `PixelLab failed to make ${name} (${jobs.map((job) => job.direction ?? "?").join(", ")}).`,
    ),
    ...neverMade(resource, asset).map(({ animation, reason }) =>
      `${animation} was queued but not made: ${reason}`
    ),
  ];
}

/** Waits for the work on an asset, and returns warnings about any that is missing. */
async function settle(context: ToolContext, resource: Resource, seconds: number): Promise<string[]> {
  const standing = await waitForAsset(context, resource, { seconds }).catch((error: unknown) => {
    // Downloads need no key, so art that was paid for can be saved even when its key is gone.
    const mayGoOn = error instanceof Failure && error.code !== "resource_not_found";
    if (!mayGoOn || resource.queued.length > 0) throw error;
    return error;
  });
  if (standing instanceof Failure) return [`Failed animations could not be looked up (${standing.code}).`];
  // PixelLab locks the download for its own running work, but knows nothing of our queue.
  if (standing.queuedJobs.length > 0) throw notReady(resource.kind);
  return lostWork(standing);
}

/** Builds the export once nothing more is on its way, or throws `asset_not_ready` after `seconds`. */
export async function buildWhenReady(
  context: ToolContext,
  resource: Resource,
  order: Order,
  seconds: number,
): Promise<Bundle> {
  const { app, signal } = context;
  const until = app.clock.now() + seconds * SECOND;
  const lost = await settle(context, resource, seconds);
  // The lock can outlast the getter's word that all is done.
  const { files, report } = await retry(app.clock, () => buildExport(app, order, signal), {
    attempts: Infinity,
    maxMs: seconds * SECOND,
    when: ({ code, retryAfterMs = 0 }) =>
      code === "asset_not_ready" && app.clock.now() + retryAfterMs < until,
    signal,
  });
  const warnings = [...lost, ...report.warnings ?? []];
  return { files, report: { ...report, warnings: warnings.length > 0 ? warnings : undefined } };
}
