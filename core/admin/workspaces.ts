/** The workspaces that have assets or an access key in use, a page at a time. */
import type { Database } from "../../store/database.ts";
import { type IndexedKey, keysByWorkspace } from "../accounts/access_key_indexes.ts";
import { LOCAL_WORKSPACE } from "../accounts/workspaces.ts";
import { listRow, lists } from "../library/indexes.ts";
import { getAsset } from "../library/records.ts";
import { type Admin, optionalTime } from "./admin.ts";
import { fields, paging, parseInput, workspaceName } from "./input.ts";
import { labelOf } from "./key_names.ts";
import type { WorkspaceView } from "./library_views.ts";
import type { PageOf } from "./views.ts";

const workspacesQuery = fields({ limit: paging.limit, cursor: workspaceName.optional() });

/** Workspaces have no record of their own, so this jumps from the lists of one to those of the next. */
async function nextWithAssets(db: Database, after: string): Promise<string | undefined> {
  const prefix = lists.all(after).slice(0, 1);
  for await (const { id } of db.scan({ prefix, start: [...prefix, after, "\uffff"] }, listRow, false, 1)) {
    const asset = await getAsset(db, id);
    if (asset) return asset.workspace;
  }
  return undefined;
}

/**
 * Those that sort after `after`, up to and with `last`. The search forks at the middle one of the sorted `known`
 * names, so that it does not make a trip for each workspace in turn.
 */
async function workspacesWithAssets(
  db: Database,
  known: string[],
  after: string,
  last: string,
): Promise<string[]> {
  const next = await nextWithAssets(db, after);
  if (!next || next > last) return [];
  const between = known.filter((name) => name > next && name < last);
  const middle = between[Math.floor(between.length / 2)];
  const halves = await Promise.all([
    workspacesWithAssets(db, between, next, middle ?? last),
    middle ? workspacesWithAssets(db, between, middle, last) : [],
  ]);
  return [next, ...halves.flat()];
}

/** The keys of the first `limit` workspaces after `after` that have any. `last` is set if others follow. */
async function keysOfPage(
  db: Database,
  after: string,
  limit: number,
): Promise<{ keysIn: Map<string, IndexedKey[]>; last?: string }> {
  const keysIn = new Map<string, IndexedKey[]>();
  for await (const key of keysByWorkspace(db, after, limit + 1)) {
    const keys = keysIn.get(key.workspace) ?? [];
    if (keys.length === 0 && keysIn.size === limit) return { keysIn, last: [...keysIn.keys()].at(-1) };
    keys.push(key);
    keysIn.set(key.workspace, keys);
  }
  return { keysIn };
}

async function view(
  db: Database,
  name: string,
  keys: IndexedKey[],
  hasAssets: boolean,
): Promise<WorkspaceView> {
  const [labels, newest] = await Promise.all([
    Promise.all(keys.map((key) => labelOf(db, key))),
    hasAssets ? db.page({ prefix: lists.all(name) }, listRow, { limit: 1, reverse: true }) : undefined,
  ]);
  return { name, accessKeys: labels.sort(), lastAssetAt: optionalTime(newest?.items[0]?.createdAt) };
}

/** By name. The cursor is the last name that was looked at. */
export async function list({ db }: Admin, input: unknown): Promise<PageOf<WorkspaceView>> {
  const { limit, cursor: after = "" } = parseInput(workspacesQuery, input);
  const { keysIn, last } = await keysOfPage(db, after, limit);
  const end = last ?? "\uffff";
  const stocked = new Set(await workspacesWithAssets(db, [...keysIn.keys()], after, end));
  const inUse = [...keysIn.values()].flat().filter(({ revokedAt }) => revokedAt === undefined);
  const names = [...new Set([...stocked, ...inUse.map(({ workspace }) => workspace), LOCAL_WORKSPACE])]
    .filter((name) => name > after && name <= end).sort();
  const items = await Promise.all(
    names.slice(0, limit).map((name) => view(db, name, keysIn.get(name) ?? [], stocked.has(name))),
  );
  return { items, cursor: names.length > limit ? items.at(-1)?.name : last };
}
