/** How many assets a workspace has, by kind and by the key that holds them upstream. */
import { z } from "zod";
import type { Database, Reader, Transaction } from "../../store/database.ts";
import { type Asset, type AssetKind, isFromArk } from "./asset.ts";
import { isListed } from "./indexes.ts";

const counts = z.record(z.string(), z.number());
type Counts = z.infer<typeof counts>;

/** Lets changes made side by side in one transaction add up. */
const underWay = new WeakMap<Transaction, Promise<Counts>>();

/** Images are not counted: no list gives their total, and they need no key once they are made. */
function countedAs(asset: Asset | undefined): string[] {
  if (!asset || isFromArk(asset) || asset.kind === "upload") return [];
  if (!isListed(asset)) return [];
  return asset.upstream ? [`kind:${asset.kind}`, `key:${asset.upstream.keyId}`] : [`kind:${asset.kind}`];
}

export async function recount(
  tx: Transaction,
  workspace: string,
  before?: Asset,
  after?: Asset,
): Promise<void> {
  const [was, is] = [countedAs(before), countedAs(after)];
  if (was.join() === is.join()) return;
  const key = ["asset_counts", workspace];
  const change = async (): Promise<Counts> => {
    const totals = { ...await tx.get(key, counts) };
    for (const name of was) totals[name] = (totals[name] ?? 0) - 1;
    for (const name of is) totals[name] = (totals[name] ?? 0) + 1;
    tx.set(key, totals);
    return totals;
  };
  const changed = underWay.get(tx)?.then(change) ?? change();
  underWay.set(tx, changed);
  await changed;
}

export async function countAssetsOfKind(reader: Reader, workspace: string, kind: AssetKind): Promise<number> {
  return (await reader.get(["asset_counts", workspace], counts))?.[`kind:${kind}`] ?? 0;
}

export async function countAssetsOfKey(db: Database, keyId: string): Promise<number> {
  const workspaces = await Array.fromAsync(db.scan({ prefix: ["asset_counts"] }, counts));
  return workspaces.reduce((total, totals) => total + (totals[`key:${keyId}`] ?? 0), 0);
}
