/** Renaming, tagging and deleting, as callers ask for them. */
import type { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { unlessEmpty } from "../../common/lists.ts";
import type { ToolContext } from "../context.ts";
import { type Asset, isFromArk } from "./asset.ts";
import { assetNotFound, changeAsset, findAsset, removeAsset } from "./records.ts";
import { deadlinesOf, imageRetention } from "./retention.ts";
import { type assetSummary, summaryOf } from "./summary.ts";

/** Trimmed, and each only once whatever its case. */
export function tidyTags(tags: string[]): string[] {
  const trimmed = tags.map((tag) => tag.trim()).filter(Boolean);
  const folded = trimmed.map((tag) => tag.normalize("NFC").toLowerCase());
  return trimmed.filter((_, position) => folded.indexOf(folded[position] ?? "") === position);
}

/** A key can see and reuse all of its workspace, but changes only what its own services made. */
function checkMayChange({ caller: { accessKey } }: ToolContext, asset: Asset): void {
  const { id, kind } = asset;
  if (!accessKey || kind === "upload") return;
  const toolset = isFromArk(asset) ? "seedream" : "pixellab";
  if (accessKey.toolsets.includes(toolset)) return;
  const message =
    `This access key does not cover the ${toolset} tools, so it cannot change ${id}. Ask the server's owner for one that does.`;
  throw new Failure("toolset_not_allowed", message);
}

function keepingNote(asset: Asset): string | undefined {
  if (!isFromArk(asset) || asset.status !== "completed") return undefined;
  const { keepUntil } = deadlinesOf(asset);
  if (!asset.files.some(({ copy }) => copy)) {
    return "This server has no copy of its picture, so a name or tag does not keep that.";
  }
  return keepUntil ? `With no name or tag, it is kept until ${isoTime(keepUntil)}.` : undefined;
}

/** An empty name, or no tags, clears them. */
export async function relabelAsset(
  context: ToolContext,
  asset: Asset,
  { name, tags }: { name?: string; tags?: string[] },
): Promise<z.infer<typeof assetSummary> & { note?: string }> {
  checkMayChange(context, asset);
  const { db, settings, clock } = context.app;
  const changed = await changeAsset(db, asset.id, (asset) => {
    const wasKeptForGood = deadlinesOf(asset).forgetAt === undefined;
    if (name !== undefined) asset.name = name.trim() || undefined;
    if (tags) asset.tags = tidyTags(tags);
    // Its days start afresh, so that taking a name away never deletes an old image on the spot.
    if (wasKeptForGood && deadlinesOf(asset).forgetAt) {
      Object.assign(asset, imageRetention(settings, clock.now()));
    }
  });
  if (!changed) throw assetNotFound(asset.id);
  return { ...summaryOf(changed), note: keepingNote(changed) };
}

function stillBusy({ id, openJobs }: Asset): Failure {
  const message = `${id} is still being worked on, so nothing was deleted. Wait for job ${
    openJobs[0]
  } with check_generation, or cancel it with cancel_generation.`;
  return new Failure("asset_busy", message);
}

/** What deleting our copies leaves behind, where it is out of our hands. */
function leftOf({ app, caller }: ToolContext, { id, kind, upstream, files }: Asset): string[] {
  const left = files.flatMap(({ savedAs }) =>
    savedAs ? `${id}: ${caller.local ? savedAs : "a file on the owner's computer"}` : []
  );
  const linksDieAt = Math.max(...files.map(({ urlsExpireAt = 0 }) => urlsExpireAt));
  if (upstream?.provider === "pixellab" && upstream.id) {
    left.push(`${id}: the ${kind} ${upstream.id} in the PixelLab account`);
  } else if (linksDieAt > app.clock.now()) {
    left.push(`${id}: the upstream's own link, until ${isoTime(linksDieAt)}`);
  }
  return left;
}

export interface Deletion {
  deleted: string[];
  not_found?: string[];
  /** A job began on each just as it was to be deleted. */
  busy?: string[];
  left?: string[];
}

export async function deleteAssets(
  context: ToolContext,
  workspace: string,
  ids: string[],
): Promise<Deletion> {
  const { app } = context;
  const found = await Promise.all(ids.map((id) => findAsset(app.db, workspace, id)));
  const assets = [...new Map(found.flatMap((asset) => asset ? [[asset.id, asset]] : [])).values()];
  if (assets.length === 0) throw assetNotFound(ids[0] ?? "");
  for (const asset of assets) {
    checkMayChange(context, asset);
    if (asset.openJobs.length > 0) throw stillBusy(asset);
  }
  const removed = await Promise.all(
    assets.map(({ id }) => removeAsset(app, id, ({ openJobs }) => openJobs.length === 0)),
  );
  const deleted = removed.filter((asset) => asset !== undefined);
  const kept = await Promise.all(
    assets.filter((_, at) => !removed[at]).map(({ id }) => findAsset(app.db, workspace, id)),
  );
  return {
    deleted: deleted.map(({ id }) => id),
    not_found: unlessEmpty(ids.filter((_, at) => !found[at])),
    busy: unlessEmpty(kept.flatMap((asset) => asset?.id ?? [])),
    left: unlessEmpty(deleted.flatMap((asset) => leftOf(context, asset))),
  };
}
