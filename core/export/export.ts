/** A caller's export, from choosing the assets to a folder or a link. */
import { join } from "node:path";
import { SECOND } from "../../common/clock.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import type { ToolContext } from "../context.ts";
import type { Asset } from "../library/asset.ts";
import { tidyTags } from "../library/changes.ts";
import { listAssets, ownAsset } from "../library/records.ts";
import { saveFolder } from "../local_paths.ts";
import { isDone, waitForSprite } from "../pixellab/waiting.ts";
import { buildFiles, whyEmpty } from "./build.ts";
import { listPaths, saveInNewFolder, updateFolder } from "./folder.ts";
import { linkTo } from "./link.ts";
import {
  type Bundle,
  type ExportOptions,
  exportOptions,
  MAX_ASSETS,
  type Report,
  withWarnings,
} from "./options.ts";

/** Leaves time to build within the 45 s that a call may take. */
const LONGEST_WAIT_SECONDS = 30;

export interface ExportRequest extends ExportOptions {
  id?: string;
  ids?: string[];
  tags?: string[];
  output_dir?: string;
  update: boolean;
  wait_seconds: number;
}

export interface ExportResult extends Report {
  id?: string;
  name: string;
  folder?: string;
  download_url?: string;
  expires_at?: string;
  written?: number;
}

async function taggedAssets({ app }: ToolContext, workspace: string, tags: string[]): Promise<Asset[]> {
  if (tags.length === 0) return [];
  const { items } = await listAssets(app.db, workspace, { tags, limit: MAX_ASSETS + 1, offset: 0 });
  if (items.length > 0) return items;
  throw new Failure("nothing_to_export", "No asset has any of those tags. Find them with list_assets.");
}

async function chooseAssets(
  context: ToolContext,
  workspace: string,
  request: ExportRequest,
): Promise<Asset[]> {
  const { id, ids = [] } = request;
  const tags = tidyTags(request.tags ?? []);
  if (!id === (ids.length + tags.length === 0)) {
    throw invalidArgument("Give either id, for one asset, or ids or tags, for several.");
  }
  const [named, tagged] = await Promise.all([
    Promise.all((id ? [id] : ids).map((id) => ownAsset(context, workspace, id))),
    taggedAssets(context, workspace, tags),
  ]);
  const assets = [...new Map([...named, ...tagged].map((asset) => [asset.id, asset])).values()];
  if (assets.length <= MAX_ASSETS) return assets;
  throw new Failure(
    "export_too_large",
    `One export holds up to ${MAX_ASSETS} assets. Use narrower tags, or ids.`,
  );
}

async function whenReady(context: ToolContext, asset: Asset, seconds: number): Promise<Asset> {
  const latest = await waitForSprite(context, asset, Math.min(seconds, LONGEST_WAIT_SECONDS));
  if (isDone(latest)) return latest;
  throw new Failure(
    "resource_not_ready",
    `The ${asset.kind} ${asset.id} or one of its animations is still being made. Try again shortly.`,
    { retryable: true, retryAfterMs: 5 * SECOND },
  );
}

function save(bundle: Bundle, parent: string, update: boolean): ExportResult {
  const { name, files } = bundle;
  if (!update) return { name, folder: saveInNewFolder(parent, name, files), ...bundle.report };
  const folder = join(parent, name);
  const { written, removed, kept } = updateFolder(folder, files);
  const { report } = withWarnings(bundle, [
    kept.length > 0 && `Changed since the last export, and left as they are: ${listPaths(kept)}.`,
    removed.length > 0 && `No longer part of this export, and removed: ${listPaths(removed)}.`,
  ]);
  return { name, folder, written: written.length, ...report };
}

export async function exportAssets(
  context: ToolContext,
  workspace: string,
  request: ExportRequest,
): Promise<ExportResult> {
  const { app, caller, signal } = context;
  const parent = saveFolder(context, request.output_dir);
  if (request.update && !caller.local) {
    throw invalidArgument(
      "update works only on a local (stdio) server. Leave it out: a link's ZIP always has the same paths.",
    );
  }
  const chosen = await chooseAssets(context, workspace, request);
  const ready = await Promise.all(chosen.map((asset) => whenReady(context, asset, request.wait_seconds)));
  // One failure among many does not hold up the rest. With none left, the build says why.
  const usable = ready.filter((asset) => !whyEmpty(asset));
  const one = request.id ? ready[0] : undefined;
  const assets = one ?? (usable.length > 0 ? usable : ready);
  const options = exportOptions.parse({ ...request, name: request.name || request.tags?.[0] });
  // Built for a remote caller too, so that its report is true and its link is known to work.
  const bundle = withWarnings(
    await buildFiles(app, assets, options, signal),
    ready.flatMap((asset) => whyEmpty(asset) ?? []).map((problem) => `Left out: ${problem}`),
  );
  if (parent !== undefined) return { id: one?.id, ...save(bundle, parent, request.update) };
  const { name, report } = bundle;
  return {
    id: one?.id,
    name,
    ...await linkTo(app, caller.origin ?? "", assets, { ...options, name }),
    ...report,
  };
}
