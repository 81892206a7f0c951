/** Reads and writes of asset records. Every write keeps the lists, counts and housekeeping in step. */
import { isDeepStrictEqual } from "node:util";
import { DAY, MINUTE } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Database, Key, Reader, Transaction } from "../../store/database.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { asFailure } from "../failures.ts";
import { type ProviderName, PROVIDERS } from "../keys/providers.ts";
import { type Asset, asset as assetSchema, type AssetKind, type NewAsset } from "./asset.ts";
import { recount } from "./counts.ts";
import { indexKeys, isListed, listRow, upstreamKey } from "./indexes.ts";
import { assetKey, getAsset, MAX_ID_LENGTH } from "./lookup.ts";
import { lacksCopies } from "./retention.ts";
import { markForIndexing } from "./search_index.ts";
import { ownText } from "./search_terms.ts";
import { copyNames, discard, storageOf } from "./storage.ts";

export { countAssetsOfKey } from "./counts.ts";
export { type AssetPage, type AssetQuery, listAssets } from "./listing.ts";
export { getAsset };

/** How long copies are left to the job or process that is making them, before another tries. */
export const COPY_CLAIM_MS = 5 * MINUTE;
/** An image that was never made is kept for longer than the job that tells of it. */
const DRAFT_KEPT_MS = 30 * DAY;

export async function assetIdOfUpstream(
  reader: Reader,
  provider: ProviderName,
  upstreamId: string,
): Promise<string | undefined> {
  if (upstreamId.length > MAX_ID_LENGTH) return undefined;
  return (await reader.get(upstreamKey(provider, upstreamId), listRow))?.id;
}

/** A workspace's asset by our id or its upstream's, as someone typed it. */
export async function findAsset(reader: Reader, workspace: string, text: string): Promise<Asset | undefined> {
  const id = text.trim().toLowerCase().toWellFormed();
  let found = await getAsset(reader, id);
  if (!found) {
    const ids = await Promise.all(PROVIDERS.map((provider) => assetIdOfUpstream(reader, provider, id)));
    const ours = ids.find(Boolean);
    found = ours ? await getAsset(reader, ours) : undefined;
  }
  return found?.workspace === workspace ? found : undefined;
}

export function assetNotFound(id: string, kind: string = "asset"): Failure {
  const shown = JSON.stringify(id.trim().slice(0, MAX_ID_LENGTH));
  return new Failure(
    "resource_not_found",
    `You have no ${kind} with the id ${shown}. Find it with list_assets.`,
  );
}

/** Another workspace's asset looks like one that does not exist. */
export async function ownAsset(
  { app }: Pick<ToolContext, "app">,
  workspace: string,
  id: string,
  kind?: AssetKind,
): Promise<Asset> {
  const found = await findAsset(app.db, workspace, id);
  if (!found) throw assetNotFound(id, kind);
  if (kind && found.kind !== kind) {
    const message =
      `${found.id} is of the kind ${found.kind}, not ${kind}. Find the right id with list_assets.`;
    throw new Failure("resource_not_found", message);
  }
  return found;
}

function scheduleCopies(asset: Asset, now: number): void {
  if (lacksCopies(asset, now)) {
    asset.copyAt ??= asset.openJobs.length > 0 ? now + COPY_CLAIM_MS : now;
    return;
  }
  delete asset.copyAt;
  delete asset.copyFailures;
}

function searchedBy(asset: Asset | undefined): string | undefined {
  return asset && isListed(asset) ? `${ownText(asset)} ${asset.parents.join()}` : undefined;
}

function missingFrom(keys: Map<string, Key>, others: Map<string, Key>): Key[] {
  return [...keys].filter(([name]) => !others.has(name)).map(([, key]) => key);
}

/** Replaces `before` with `after`, either of which may be nothing. */
async function replace(
  tx: Transaction,
  before: Asset | undefined,
  after: Asset | undefined,
  now: number,
): Promise<void> {
  const either = after ?? before;
  if (!either) return;
  const { id, workspace, createdAt } = either;
  if (after) {
    scheduleCopies(after, now);
    if (isListed(after) || after.openJobs.length > 0) delete after.dropAt;
    else after.dropAt ??= now + DRAFT_KEPT_MS;
    tx.set(assetKey(id), after);
  } else tx.delete(assetKey(id));

  const [was, is] = [indexKeys(before), indexKeys(after)];
  for (const key of missingFrom(was, is)) tx.delete(key);
  for (const key of missingFrom(is, was)) tx.set(key, { id, createdAt });
  if (searchedBy(before) !== searchedBy(after)) markForIndexing(tx, workspace, either);

  const kept = copyNames(after);
  for (const name of copyNames(before).filter((name) => !kept.includes(name))) discard(tx, id, name, now);
  await recount(tx, workspace, before, after);
}

/** The id must be new. It is not read first, so that one transaction can add dozens of assets. */
export async function addAsset(tx: Transaction, fresh: NewAsset, now: number): Promise<Asset> {
  const added = assetSchema.parse(fresh);
  await replace(tx, undefined, added, now);
  return added;
}

function asStored(asset: Asset): unknown {
  return JSON.parse(JSON.stringify(asset));
}

/** Returns the asset as edited, if it still exists. An edit that changes nothing writes nothing. */
export async function editAsset(
  tx: Transaction,
  id: string,
  edit: (asset: Asset) => void,
  now: number,
): Promise<Asset | undefined> {
  const before = await getAsset(tx, id);
  if (!before) return undefined;
  const after = structuredClone(before);
  edit(after);
  if (!isDeepStrictEqual(asStored(before), asStored(after))) await replace(tx, before, after, now);
  return after;
}

export function changeAsset(
  db: Database,
  id: string,
  edit: (asset: Asset) => void,
): Promise<Asset | undefined> {
  return db.transact((tx) => editAsset(tx, id, edit, db.clock.now()));
}

export function watchAsset(
  db: Database,
  id: string,
  options: Parameters<Database["watch"]>[2],
): AsyncGenerator<Asset | undefined> {
  return db.watch(assetKey(id), assetSchema, options);
}

/** Removes the record and its rows, and leaves our copies for housekeeping to delete. */
export async function deleteAssetRecord(tx: Transaction, id: string, now: number): Promise<void> {
  await replace(tx, await getAsset(tx, id), undefined, now);
}

/** Removes the record, its rows and our copies, unless `when` says no. Returns the asset as it was. */
export async function removeAsset(
  app: App,
  id: string,
  when: (asset: Asset) => boolean = () => true,
): Promise<Asset | undefined> {
  const removed = await app.db.transact(async (tx) => {
    const before = await getAsset(tx, id);
    if (!before || !when(before)) return undefined;
    await replace(tx, before, undefined, app.clock.now());
    return before;
  });
  const copies = removed?.files.flatMap(({ copy }) => copy ?? []) ?? [];
  await Promise.all(copies.map((copy) =>
    // Housekeeping deletes each again later, so a failure here loses nothing.
    storageOf(app, copy).delete(copy.name)
      .catch((error: unknown) => app.log("delete_failed", { asset: id, code: asFailure(app, error).code }))
  ));
  return removed;
}
