/** Lists and searches, newest first. One of the lists that every match is in is read, and its assets are checked. */
import { Buffer } from "node:buffer";
import { badCursor, type Database, type Key } from "../../store/database.ts";
import type { Asset, AssetKind } from "./asset.ts";
import { countAssetsOfKind } from "./counts.ts";
import { isListed, type ListRow, listRow, lists, rowKey } from "./indexes.ts";
import { getAsset } from "./lookup.ts";
import { inheritedText, kindTerm, OVERFLOW, requireSearchIndex } from "./search_index.ts";
import { fold, hasWords, ownText, queryTerms, signatureOf, wordsOf } from "./search_terms.ts";

/** With a page of 20, a call reads at most 100 rows. */
const SPARE_ROWS = 55;
const MAX_SAMPLED_TERMS = 6;
const SAMPLE_ROWS = 3;

export interface AssetQuery {
  kinds?: AssetKind[];
  status?: string;
  /** Any of them. */
  tags?: string[];
  /** Words that must all occur, whole or as parts of words. */
  query?: string;
  /** Leaves out what matches only through the words of its ancestors. */
  ownWordsOnly?: boolean;
  parent?: string;
  /** Made at or after `since`, and before `until`. */
  since?: number;
  until?: number;
  limit: number;
  cursor?: string;
  /** Pages by position, with no limit on the rows read, and gives `total` where that is cheap. */
  offset?: number;
}

export interface AssetPage {
  items: Asset[];
  /** Present when more may follow, even after a short page: one call reads only so many rows. */
  cursor?: string;
  more: boolean;
  total?: number;
}

function encodeCursor({ createdAt, id }: ListRow): string {
  return Buffer.from(`${createdAt} ${id}`).toString("base64url");
}

function decodeCursor(cursor: string): ListRow {
  const [, time, id] = /^([\d.]{1,24}) (\S{1,100})$/.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (!id || Number.isNaN(Number(time))) throw badCursor();
  return { createdAt: Number(time), id };
}

function newestFirst(a: ListRow, b: ListRow): number {
  return b.createdAt - a.createdAt || Number(a.id < b.id) - Number(a.id > b.id);
}

/** Several lists read as one, a stretch at a time. */
class MergedList {
  rows: ListRow[] = [];
  /** The lists with rows still unread, each with the last row that was read from it. */
  #open: Map<Key, ListRow>;

  constructor(private db: Database, lists: Key[], private since: number, start: ListRow) {
    this.#open = new Map(start.createdAt < since ? [] : lists.map((list) => [list, start]));
  }

  /** Every row from this one on to the newest has been read. Absent once all have. */
  get frontier(): ListRow | undefined {
    return [...this.#open.values()].sort(newestFirst)[0];
  }

  /** Reads about `count` more rows, and returns how many it did. */
  async fill(count: number): Promise<number> {
    const limit = Math.max(1, Math.floor(count / this.#open.size));
    const counts = await Promise.all([...this.#open].map(async ([list, after]) => {
      const range = { start: [...list, this.since], end: rowKey(list, after) };
      const { items } = await this.db.page(range, listRow, { limit, reverse: true });
      const last = items[limit - 1];
      if (last) this.#open.set(list, last);
      else this.#open.delete(list);
      this.rows.push(...items);
      return Math.max(1, items.length);
    }));
    return counts.reduce((total, count) => total + count, 0);
  }

  /** Removes and returns the rows whose place in the merged order is certain. */
  take(): ListRow[] {
    const { frontier } = this;
    const rows = [...new Map(this.rows.map((row) => [row.id, row])).values()].sort(newestFirst);
    const certain = rows.filter((row) => !frontier || newestFirst(row, frontier) <= 0);
    this.rows = rows.slice(certain.length);
    return certain;
  }
}

/** One query as it runs, with the rows that it may still read. */
class Search {
  #words: string[];
  #terms: string[];
  #rowsLeft: number;

  constructor(private db: Database, private workspace: string, private query: AssetQuery) {
    this.#words = wordsOf(query.query ?? "");
    this.#terms = queryTerms(this.#words);
    this.#rowsLeft = query.offset === undefined ? SPARE_ROWS + 2 * query.limit : Infinity;
  }

  /** Each choice is a set of lists that between them hold every match. */
  #choices(): Key[][] {
    const { workspace, query: { kinds, status, tags, parent } } = this;
    const choices = this.#terms.slice(0, MAX_SAMPLED_TERMS)
      .map((term) => [lists.term(workspace, term), lists.term(workspace, OVERFLOW)]);
    if (parent) choices.push([lists.children(workspace, parent)]);
    if (tags?.length) choices.push(tags.map((tag) => lists.tag(workspace, tag)));
    if (status) choices.push([lists.status(workspace, status)]);
    if (kinds?.length) choices.push(kinds.map((kind) => lists.kind(workspace, kind)));
    return choices.length > 0 ? choices : [[lists.all(workspace)]];
  }

  /** The choice whose first few rows reach furthest back is taken to be the shortest. */
  async #shortestList(): Promise<MergedList> {
    const { cursor, since = 0, until = Number.MAX_SAFE_INTEGER } = this.query;
    const start = cursor === undefined ? { createdAt: until, id: "" } : decodeCursor(cursor);
    const choices = this.#choices();
    const merged = choices.map((lists) => new MergedList(this.db, lists, since, start));
    if (choices.length > 1) {
      await Promise.all(merged.map((list, at) => this.#fill(list, SAMPLE_ROWS * (choices[at]?.length ?? 1))));
    }
    return merged.reduce((best, list) => {
      if (!best.frontier) return list.frontier || best.rows.length <= list.rows.length ? best : list;
      return !list.frontier || newestFirst(list.frontier, best.frontier) > 0 ? list : best;
    });
  }

  async #fill(list: MergedList, count: number): Promise<void> {
    const read = await list.fill(count);
    this.#rowsLeft -= read;
  }

  #mayMatch({ signature }: ListRow): boolean {
    if (signature === undefined) return true;
    const bits = BigInt(`0x${signature}`);
    const has = (terms: string[]): boolean => (signatureOf(terms) & ~bits) === 0n;
    const { kinds = [] } = this.query;
    return has(this.#terms) && (kinds.length === 0 || kinds.some((kind) => has([kindTerm(kind)])));
  }

  async #read({ id }: ListRow): Promise<Asset | undefined> {
    const { kinds, status, tags, parent, ownWordsOnly } = this.query;
    this.#rowsLeft--;
    const asset = await getAsset(this.db, id);
    if (asset?.workspace !== this.workspace || !isListed(asset)) return undefined;
    if (kinds?.length && !kinds.includes(asset.kind)) return undefined;
    if ((status && asset.status !== status) || (parent && !asset.parents.includes(parent))) return undefined;
    if (tags?.length && !tags.some((tag) => asset.tags.map(fold).includes(fold(tag)))) return undefined;
    if (hasWords(ownText(asset), this.#words)) return asset;
    if (ownWordsOnly || asset.parents.length === 0) return undefined;
    this.#rowsLeft--;
    return hasWords(`${ownText(asset)} ${await inheritedText(this.db, id)}`, this.#words) ? asset : undefined;
  }

  /** Up to `wanted` matches, and the row after which to go on if the lists were not read to their end. */
  async run(wanted: number): Promise<{ found: Asset[]; stoppedAt?: ListRow }> {
    if (this.#terms.length > 0) await requireSearchIndex(this.db, this.workspace);
    const list = await this.#shortestList();
    // Checking a row takes a read of its asset, and perhaps one of its ancestors' words.
    const rowsPerCheck = this.#words.length > 0 && !this.query.ownWordsOnly ? 2 : 1;
    const found: Asset[] = [];
    let candidates: ListRow[] = [];
    let checked: ListRow | undefined;
    for (let round = 0; found.length < wanted; round++) {
      const missing = wanted - found.length;
      if (candidates.length < missing && list.frontier && this.#rowsLeft > 2 * rowsPerCheck) {
        await this.#fill(list, Math.min(missing * 2 ** round, Math.floor(this.#rowsLeft / 2), 500));
      } else if (round > 0 && candidates.length === 0) return { found, stoppedAt: list.frontier };
      candidates = [...candidates, ...list.take().filter((row) => this.#mayMatch(row))];
      // One row is always checked, so that every call gets further than the last.
      const affordable = Math.max(checked ? 0 : 1, Math.floor(this.#rowsLeft / rowsPerCheck));
      if (affordable === 0 && candidates.length > 0) return { found, stoppedAt: checked };
      const batch = candidates.splice(0, Math.min(missing, affordable));
      found.push(...(await Promise.all(batch.map((row) => this.#read(row)))).flatMap((asset) => asset ?? []));
      checked = batch.at(-1) ?? checked;
    }
    return { found, stoppedAt: checked };
  }
}

async function pageByOffset(
  db: Database,
  workspace: string,
  query: AssetQuery,
  offset: number,
): Promise<AssetPage> {
  const { kinds = [], status, tags, parent, since, until, limit } = query;
  const isFiltered = kinds.length === 0 || status || tags?.length || query.query?.trim() || parent || since ||
    until;
  const [{ found }, counts] = await Promise.all([
    new Search(db, workspace, query).run(offset + limit + 1),
    isFiltered ? undefined : Promise.all(kinds.map((kind) => countAssetsOfKind(db, workspace, kind))),
  ]);
  const more = found.length > offset + limit;
  // A filtered list has a total only on its last page, as counting would read it all.
  const total = more ? counts?.reduce((sum, count) => sum + count, 0) : found.length;
  return { items: found.slice(offset, offset + limit), more, total };
}

export async function listAssets(db: Database, workspace: string, query: AssetQuery): Promise<AssetPage> {
  if (query.offset !== undefined) return await pageByOffset(db, workspace, query, query.offset);
  const { found, stoppedAt } = await new Search(db, workspace, query).run(query.limit + 1);
  const items = found.slice(0, query.limit);
  const last = found.length > query.limit ? items.at(-1) : stoppedAt;
  return { items, cursor: last && encodeCursor(last), more: last !== undefined };
}
