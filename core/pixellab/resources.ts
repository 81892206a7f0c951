/** PixelLab characters and objects: which key made each, whose it is, and enough about it to list it. */
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Database, Key, Reader, Transaction } from "../../store/database.ts";

const summary = z.object({
  id: z.string(),
  createdAt: z.number(),
  status: z.string(),
  name: z.string().optional(),
  description: z.string().optional(),
  tags: z.array(z.string()).optional(),
  width: z.number().optional(),
  height: z.number().optional(),
  direction_count: z.number().optional(),
  animation_count: z.number().optional(),
  preview_url: z.string().optional(),
});

const resource = summary.extend({
  kind: z.enum(["character", "object"]),
  workspace: z.string(),
  keyId: z.string(),
  /** PixelLab last said that it does not exist. It is not listed, but can still be reached if that was wrong. */
  missing: z.boolean().optional(),
  /** The slots that its running work holds on the key, oldest first. */
  holds: z.array(z.object({ id: z.string(), slots: z.number() })).default([]),
  /** Jobs that are waiting to animate it. */
  queued: z.array(z.string()).default([]),
  /** The latest queued animations that could not be sent after all, or whose reply was lost. */
  unsent: z.array(z.object({ animation: z.string(), reason: z.string(), mayExist: z.boolean().optional() }))
    .default([]),
  /** An object's finished directions by animation group. */
  animated: z.record(z.string(), z.array(z.string())).optional(),
});

/** What an asset that is made from this one starts with. */
export const resourceOrigin = resource.pick({
  id: true,
  kind: true,
  workspace: true,
  keyId: true,
  createdAt: true,
  name: true,
  description: true,
  width: true,
  height: true,
});

export type ResourceSummary = z.infer<typeof summary>;
export type Resource = z.infer<typeof resource>;
export type NewResource = z.input<typeof resource>;

export interface ResourceQuery {
  limit: number;
  offset: number;
  /** Any of them. */
  tags: string[];
  search?: string;
  status?: string;
}

type Owner = Pick<Resource, "workspace" | "kind">;

function listKey({ workspace, kind }: Owner, facet: string): Key {
  return ["resource_list", workspace, kind, facet];
}

function countKey({ workspace, kind }: Owner): Key {
  return ["resource_count", workspace, kind];
}

function fold(text: string): string {
  return text.normalize("NFC").toLowerCase();
}

/** A listed resource has a row in the whole list, in its status's and in each of its tags'. */
function rowKeys(listed: Resource | undefined): Key[] {
  if (!listed) return [];
  const facets = ["all", `status:${listed.status}`, ...(listed.tags ?? []).map((tag) => `tag:${fold(tag)}`)];
  return facets.map((facet) => [...listKey(listed, facet), listed.createdAt, listed.id]);
}

async function addTo(tx: Transaction, key: Key, change: number): Promise<void> {
  if (change !== 0) tx.set(key, (await tx.get(key, z.number()) ?? 0) + change);
}

/** Replaces `before` with `after`, either of which may be nothing, and keeps the lists and counts in step. */
async function replace(
  tx: Transaction,
  before: Resource | undefined,
  after: Resource | undefined,
): Promise<void> {
  const either = after ?? before;
  if (!either) return;
  if (after) tx.set(["resource", either.id], after);
  else tx.delete(["resource", either.id]);
  await addTo(tx, ["resource_count_by_key", either.keyId], Number(!!after) - Number(!!before));

  const [was, is] = [before, after].map((version) => version?.missing ? undefined : version);
  const row = is && summary.parse(is);
  if (isDeepStrictEqual(was && summary.parse(was), row)) return;
  for (const key of rowKeys(was)) tx.delete(key);
  for (const key of rowKeys(is)) tx.set(key, row);
  await addTo(tx, countKey(either), Number(!!is) - Number(!!was));
}

export function getResource(reader: Reader, id: string): Promise<Resource | undefined> {
  return id.length > 100 ? Promise.resolve(undefined) : reader.get(["resource", id], resource);
}

/** Records a new resource. An id that is already known keeps its owner, and the answer is false. */
export function addResource(db: Database, fresh: NewResource): Promise<boolean> {
  return db.transact(async (tx) => {
    if (await getResource(tx, fresh.id)) return false;
    await replace(tx, undefined, resource.parse(fresh));
    return true;
  });
}

/** Edits a resource within a transaction, if it still exists. An edit that changes nothing writes nothing. */
export async function editResource(
  tx: Transaction,
  id: string,
  edit: (resource: Resource) => void,
): Promise<void> {
  const before = await getResource(tx, id);
  if (!before) return;
  const after = structuredClone(before);
  edit(after);
  if (!isDeepStrictEqual(before, after)) await replace(tx, before, after);
}

export function changeResource(db: Database, id: string, edit: (resource: Resource) => void): Promise<void> {
  return db.transact((tx) => editResource(tx, id, edit));
}

export function removeResource(db: Database, id: string): Promise<void> {
  return db.transact(async (tx) => replace(tx, await getResource(tx, id), undefined));
}

export async function countResourcesOfKey(db: Database, keyId: string): Promise<number> {
  return await db.get(["resource_count_by_key", keyId], z.number()) ?? 0;
}

/** The first `wanted` matches in one facet, newest first. Reading stops once they are found. */
async function firstMatches(
  db: Database,
  prefix: Key,
  wanted: number,
  matches: (row: ResourceSummary) => boolean,
): Promise<ResourceSummary[]> {
  const found: ResourceSummary[] = [];
  for await (const row of db.scan({ prefix }, summary, true, wanted)) {
    if (matches(row) && found.push(row) === wanted) break;
  }
  return found;
}

/** One page, newest first. A filtered list has a `total` only on its last page, as counting would read it all. */
export async function listResources(
  db: Database,
  owner: Owner,
  { limit, offset, tags, search, status }: ResourceQuery,
): Promise<{ items: ResourceSummary[]; more: boolean; total?: number }> {
  const words = fold(search ?? "");
  const matches = (row: ResourceSummary): boolean =>
    (!status || row.status === status) &&
    [row.name, row.description].some((text) => fold(text ?? "").includes(words));
  const facets = tags.length > 0
    ? tags.map((tag) => `tag:${fold(tag)}`)
    : [status ? `status:${status}` : "all"];
  const end = offset + limit;
  const lists = await Promise.all(
    facets.map((facet) => firstMatches(db, listKey(owner, facet), end + 1, matches)),
  );
  const found = [...new Map(lists.flat().map((row) => [row.id, row])).values()]
    .sort((a, b) => b.createdAt - a.createdAt || (a.id < b.id ? 1 : -1));
  const items = found.slice(offset, end);
  if (found.length <= end) return { items, more: false, total: found.length };
  const isFiltered = tags.length > 0 || search || status;
  return { items, more: true, total: isFiltered ? undefined : await db.get(countKey(owner), z.number()) };
}
