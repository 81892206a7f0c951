/** The rows that lead to an asset. They all follow from its record, so they are written without being read. */
import { z } from "zod";
import type { Key } from "../../store/database.ts";
import { LOCAL_WORKSPACE } from "../accounts/workspaces.ts";
import type { Asset } from "./asset.ts";
import { dueAt } from "./retention.ts";
import { fold } from "./search_terms.ts";

export const listRow = z.object({
  id: z.string(),
  createdAt: z.number(),
  /** In the search index: a Bloom filter of the asset's terms and kind, in hexadecimal. */
  signature: z.string().optional(),
});
export type ListRow = z.infer<typeof listRow>;

/** Which processes look after an asset: only one on stdio can reach its caller's folder. */
export type Sweeper = "stdio" | "http" | "either";

export const lists = {
  all: (workspace: string): Key => ["asset_list", workspace, "all"],
  kind: (workspace: string, kind: string): Key => ["asset_list", workspace, `kind:${kind}`],
  status: (workspace: string, status: string): Key => ["asset_list", workspace, `status:${status}`],
  tag: (workspace: string, tag: string): Key => ["asset_list", workspace, `tag:${fold(tag)}`],
  children: (workspace: string, parent: string): Key => ["asset_list", workspace, `parent:${parent}`],
  term: (workspace: string, term: string): Key => ["asset_term", workspace, term],
};

export function rowKey(list: Key, { createdAt, id }: ListRow): Key {
  return [...list, createdAt, id];
}

export function upstreamKey(provider: string, upstreamId: string): Key {
  return ["asset_upstream", provider, upstreamId.toLowerCase()];
}

export function duePrefix(sweeper: Sweeper): Key {
  return ["asset_due", sweeper];
}

function sweeperOf({ saveTo, workspace }: Asset): Sweeper {
  if (saveTo) return "stdio";
  return workspace === LOCAL_WORKSPACE ? "either" : "http";
}

/** An image or upload is nothing until its file exists, while a sprite can be followed as it is drawn. */
export function isListed({ kind, status, files }: Asset): boolean {
  // Every candidate of this review has been kept.
  if (status === "review" && files.length === 0) return false;
  return status === "completed" || (kind !== "image" && kind !== "layer" && kind !== "upload");
}

function listsOf(asset: Asset): Key[] {
  if (!isListed(asset)) return [];
  const { workspace, kind, status, tags, parents } = asset;
  return [
    lists.all(workspace),
    lists.kind(workspace, kind),
    lists.status(workspace, status),
    ...tags.map((tag) => lists.tag(workspace, tag)),
    ...parents.map((parent) => lists.children(workspace, parent)),
  ];
}

/** Every key that holds a `ListRow` of this asset, by its JSON. */
export function indexKeys(asset: Asset | undefined): Map<string, Key> {
  if (!asset) return new Map();
  const keys = listsOf(asset).map((list) => rowKey(list, asset));
  if (asset.upstream?.id) keys.push(upstreamKey(asset.upstream.provider, asset.upstream.id));
  const due = dueAt(asset);
  if (due !== undefined) keys.push([...duePrefix(sweeperOf(asset)), due, asset.id]);
  return new Map(keys.map((key) => [JSON.stringify(key), key]));
}
