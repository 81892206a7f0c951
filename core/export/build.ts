/** Builds exports from the library's own copies, a few at a time. */
import pLimit from "p-limit";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { type App, service } from "../app.ts";
import type { Asset } from "../library/asset.ts";
import { readFile } from "../library/files.ts";
import { findAsset, listAssets } from "../library/records.ts";
import { failuresOf } from "../pixellab/sprite.ts";
import type { Subject } from "./bundle.ts";
import { type Bundle, type ExportOptions, withWarnings } from "./options.ts";
import type { Source } from "./sources.ts";

/** A build holds a whole sheet in memory. */
export const BUILDS_AT_ONCE = 2;
export const BUILDS_WAITING = 16;
const READS_AT_ONCE = 16;
const MAX_PORTRAITS = 20;

const builds = service(() => pLimit(BUILDS_AT_ONCE));
const reads = service(() => pLimit(READS_AT_ONCE));

/** Why an asset has nothing to export, if that is so. */
export function whyEmpty({ id, kind, status, error, files, upstream }: Asset): string | undefined {
  if (status === "review") return `The ${kind} ${id} is waiting for select_object_frames.`;
  if (files.length > 0) return undefined;
  if (status === "failed") return `The ${kind} ${id} failed${error ? ` (${error})` : ""}. Make it again.`;
  if (upstream?.id) {
    return `The files of the ${kind} ${id} could not be fetched from PixelLab yet. Try again; if its key is gone, ` +
      "download its ZIP from PixelLab's website and give that to add_asset.";
  }
  return `The ${kind} ${id} has no files, and its status is ${status}. Look at it with view_asset.`;
}

function sourceOf(app: App, asset: Asset): Source {
  return {
    asset,
    read: (file) => reads(app)(() => readFile(app, asset, file)),
    async related(id): Promise<Source | undefined> {
      const other = await findAsset(app.db, asset.workspace, id);
      return other && sourceOf(app, other);
    },
  };
}

async function subjectOf(app: App, asset: Asset): Promise<Subject> {
  const problem = whyEmpty(asset);
  if (problem) throw new Failure("nothing_to_export", problem);
  const query = { parent: asset.id, kinds: ["portrait" as const], limit: MAX_PORTRAITS };
  const children = asset.kind === "character" ? (await listAssets(app.db, asset.workspace, query)).items : [];
  const portraits = children.filter((child) => !whyEmpty(child)).map((child) => sourceOf(app, child));
  return { ...sourceOf(app, asset), portraits };
}

/** Work that failed, or whose reply was lost, leaves no trace in the files. */
function lostWork(asset: Asset): string[] {
  const groups = Map.groupBy(failuresOf(asset), ({ what, mayExist = false }) => `${mayExist} ${what}`);
  return Array.from(groups.values()).flatMap((parts) => {
    const last = parts.at(-1);
    if (!last) return [];
    const items = [...new Set(parts.map(({ item }) => item).filter(Boolean))].join(", ");
    const work = items ? `${last.what} (${items})` : last.what;
    if (!last.mayExist) return `PixelLab failed to make ${work}: ${last.reason}`;
    return `Not in these files: ${work}. Its outcome is unknown, and it may be paid for. ` +
      `Look with get_${asset.kind} before you ask for it again.`;
  });
}

async function build(app: App, assets: Asset | Asset[], options: ExportOptions): Promise<Bundle> {
  const { bundleMany, bundleOne } = await import("./bundle.ts");
  if (!Array.isArray(assets)) {
    return withWarnings(await bundleOne(await subjectOf(app, assets), options), lostWork(assets));
  }
  const subjects = await Promise.all(assets.map((asset) => subjectOf(app, asset)));
  const lost = assets.flatMap((asset) => lostWork(asset).map((warning) => `${asset.id}: ${warning}`));
  return withWarnings(await bundleMany(subjects, options), lost);
}

/**
 * The files of an asset as it is now. A list, even of one, gives an atlas of its small pictures and a folder for
 * each other asset. A caller that has left by the time a turn is free is passed over.
 */
export async function buildFiles(
  app: App,
  assets: Asset | Asset[],
  options: ExportOptions,
  signal?: AbortSignal,
): Promise<Bundle> {
  const inTurn = builds(app);
  const busy = new Failure("export_busy", "Too many exports are being built. Try again in a few seconds.", {
    retryable: true,
    retryAfterMs: 5 * SECOND,
  });
  if (inTurn.pendingCount >= BUILDS_WAITING) throw busy;
  return await inTurn(() => {
    if (signal?.aborted) throw busy;
    return build(app, assets, options);
  });
}
