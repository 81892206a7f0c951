import { SECOND } from "../../common/clock.ts";
import type { ToolContext } from "../context.ts";
import type { Asset } from "./asset.ts";
import { assetNotFound, watchAsset } from "./records.ts";

/** The asset once no job is making it or adding to it, or as it is after `seconds`. */
export async function waitForAsset(context: ToolContext, asset: Asset, seconds: number): Promise<Asset> {
  if (asset.openJobs.length === 0 || seconds <= 0) return asset;
  const { app } = context;
  const timeUp = new AbortController();
  const cancel = app.clock.limit(seconds * SECOND, () => timeUp.abort());
  const signal = AbortSignal.any([timeUp.signal, context.signal, app.closing]);
  let latest = asset;
  try {
    for await (const now of watchAsset(app.db, asset.id, { pollMs: () => SECOND, signal })) {
      if (!now) throw assetNotFound(asset.id);
      latest = now;
      if (latest.openJobs.length === 0) break;
      context.progress(`Waiting for the ${latest.kind}: ${latest.openJobs.length} running or queued`);
    }
    return latest;
  } finally {
    cancel();
  }
}
