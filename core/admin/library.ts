/** Every workspace's assets, as the owner sees them. */
import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Database } from "../../store/database.ts";
import { LOCAL_WORKSPACE } from "../accounts/workspaces.ts";
import type { App } from "../app.ts";
import { whyEmpty } from "../export/build.ts";
import { type Asset, ASSET_KINDS, isFromArk } from "../library/asset.ts";
import { getAsset, listAssets, removeAsset } from "../library/records.ts";
import { deadlinesOf } from "../library/retention.ts";
import { summaryOf, titleOf } from "../library/summary.ts";
import { type Admin, audit, optionalTime } from "./admin.ts";
import { fields, paging, parseInput, workspaceName } from "./input.ts";
import type { AssetDetail, AssetView } from "./library_views.ts";
import type { PageOf } from "./views.ts";

const CHILDREN_SHOWN = 24;

const assetsQuery = fields({
  ...paging,
  workspace: workspaceName.default(LOCAL_WORKSPACE),
  query: z.string().max(200, "must be at most 200 characters").optional(),
  kind: z.enum(ASSET_KINDS, `must be one of ${ASSET_KINDS.join(", ")}`).optional(),
  parent: z.string().max(100, "is too long").optional(),
});

export function viewAsset(asset: Asset): AssetView {
  const { id, workspace, kind, status, createdAt } = asset;
  return {
    id,
    workspace,
    kind,
    status,
    title: titleOf(asset),
    size: summaryOf(asset).size,
    createdAt: isoTime(createdAt),
  };
}

export async function list({ db }: Admin, input: unknown): Promise<PageOf<AssetView>> {
  const { workspace, kind, ...query } = parseInput(assetsQuery, input);
  const { items, cursor } = await listAssets(db, workspace, { ...query, kinds: kind && [kind] });
  return { items: items.map(viewAsset), cursor };
}

export async function requireAsset(db: Database, id: string): Promise<Asset> {
  const asset = await getAsset(db, id.toLowerCase());
  if (!asset) {
    throw new Failure("resource_not_found", "That asset is not in the library. It may have been deleted.");
  }
  return asset;
}

export async function show({ db }: Admin, id: string): Promise<AssetDetail> {
  const asset = await requireAsset(db, id);
  const { description, tags, model, error, cost, upstream } = asset;
  const [parents, children] = await Promise.all([
    Promise.all(asset.parents.map((parent) => getAsset(db, parent))),
    listAssets(db, asset.workspace, { parent: asset.id, limit: CHILDREN_SHOWN }),
  ]);
  return {
    ...viewAsset(asset),
    ...{ description, tags, model, error },
    cost: cost && { ...cost, provider: isFromArk(asset) ? "ark" : "pixellab" },
    keptUntil: optionalTime(deadlinesOf(asset).keepUntil),
    canDownload: whyEmpty(asset) === undefined,
    isAtPixelLab: upstream?.provider === "pixellab" && upstream.id !== undefined,
    parents: parents.flatMap((parent) => parent ? viewAsset(parent) : []),
    deletedParents: parents.filter((parent) => !parent).length,
    children: children.items.map(viewAsset),
    moreChildren: children.more,
  };
}

export async function remove(app: App, admin: Admin, id: string): Promise<{ id: string }> {
  const asset = await requireAsset(app.db, id);
  if (!await removeAsset(app, asset.id, ({ openJobs }) => openJobs.length === 0)) {
    throw new Failure(
      "asset_busy",
      "A job is still working on it, so it was not deleted. Wait for that job, or cancel it.",
    );
  }
  const detail = `${titleOf(asset)}, in the workspace ${asset.workspace}`;
  await audit(admin, "asset.delete", { target: asset.id, detail });
  return { id: asset.id };
}
