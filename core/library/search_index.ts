/**
 * The search index has a row for each term of each asset, which is too much for the transaction that changes the
 * asset. That leaves a mark, and the rows are written by housekeeping or before the workspace's next search.
 */
import { z } from "zod";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Database, Key, Reader, Transaction } from "../../store/database.ts";
import type { Asset } from "./asset.ts";
import { isListed, type ListRow, listRow, lists, rowKey } from "./indexes.ts";
import { getAsset } from "./lookup.ts";
import { indexTerms, ownText, signatureOf, wordsOf, writtenText } from "./search_terms.ts";

/** About 400 different words. An asset with more is also filed under `OVERFLOW`, which every search reads. */
const MAX_TERMS = 3000;
export const OVERFLOW = " ";
const MAX_INHERITED_CHARACTERS = 1000;
/** A transaction holds 1,000 writes and 90 KiB of keys. */
const ROWS_PER_WRITE = 400;
const MARKS_PER_PAGE = 50;
const CATCH_UP_MS = 20 * SECOND;

const mark = listRow.extend({ workspace: z.string(), token: z.string() });
type Mark = z.infer<typeof mark>;

/** The text that an asset's rows were made from. `inherited` came from its ancestors, and `passedOn` goes to its children. */
const entry = z.object({ own: z.string(), inherited: z.string(), passedOn: z.string() });
type Entry = z.infer<typeof entry>;

function markKey(workspace: string, row: ListRow): Key {
  return rowKey(["asset_unindexed", workspace], row);
}

function entryKey(id: string): Key {
  return ["asset_indexed", id];
}

export function markForIndexing(tx: Transaction, workspace: string, { id, createdAt }: ListRow): void {
  tx.set(markKey(workspace, { id, createdAt }), { id, createdAt, workspace, token: crypto.randomUUID() });
}

export async function inheritedText(reader: Reader, id: string): Promise<string> {
  return (await reader.get(entryKey(id), entry))?.inherited ?? "";
}

export function kindTerm(kind: string): string {
  return `kind ${kind}`;
}

function shortened(texts: string[]): string {
  return wordsOf(texts.join(" ")).join(" ").slice(0, MAX_INHERITED_CHARACTERS).toWellFormed();
}

async function entryOf(db: Database, asset: Asset): Promise<Entry> {
  const parents = await Promise.all(asset.parents.map((id) => db.get(entryKey(id), entry)));
  const inherited = shortened(parents.map((parent) => parent?.passedOn ?? ""));
  // The name and the oldest words come first, so that a long line of edits is still found by how it began.
  const passedOn = shortened([asset.name ?? "", inherited, writtenText(asset)]);
  return { own: ownText(asset), inherited, passedOn };
}

function termsOf(indexed: Entry | undefined): string[] {
  return indexed ? indexTerms(`${indexed.own} ${indexed.inherited}`) : [];
}

function filedUnder(terms: string[]): string[] {
  return terms.length > MAX_TERMS ? [...terms.slice(0, MAX_TERMS), OVERFLOW] : terms;
}

type Write = (tx: Transaction) => void;

/** Returns false once the asset has been marked again, or another process has finished the work. */
async function writeWhileMarked(db: Database, marked: Mark, writes: Write[]): Promise<boolean> {
  for (let start = 0; start < writes.length; start += ROWS_PER_WRITE) {
    const isCurrent = await db.transact(async (tx) => {
      if ((await tx.get(markKey(marked.workspace, marked), mark))?.token !== marked.token) return false;
      for (const write of writes.slice(start, start + ROWS_PER_WRITE)) write(tx);
      return true;
    });
    if (!isCurrent) return false;
  }
  return true;
}

async function index(db: Database, marked: Mark): Promise<void> {
  const { id, createdAt, workspace } = marked;
  const [asset, before] = await Promise.all([getAsset(db, id), db.get(entryKey(id), entry)]);
  const after = asset && isListed(asset) ? await entryOf(db, asset) : undefined;
  const terms = termsOf(after);
  const row = { id, createdAt, signature: signatureOf([...terms, kindTerm(asset?.kind ?? "")]).toString(16) };
  const filed = new Set(filedUnder(terms));
  const keyOf = (term: string): Key => rowKey(lists.term(workspace, term), row);
  const isWritten = await writeWhileMarked(db, marked, [
    ...filedUnder(termsOf(before)).filter((term) => !filed.has(term)).map((term): Write => (tx) =>
      tx.delete(keyOf(term))
    ),
    ...[...filed].map((term): Write => (tx) => tx.set(keyOf(term), row)),
    (tx) => after ? tx.set(entryKey(id), after) : tx.delete(entryKey(id)),
  ]);
  if (!isWritten) return;
  // Read after the entry is written, so that any child that is missed here inherits from the new one.
  const children = await Array.fromAsync(db.scan({ prefix: lists.children(workspace, id) }, listRow));
  await writeWhileMarked(db, marked, [
    ...children.filter((child) => child.id !== id).map((child): Write => (tx) =>
      markForIndexing(tx, workspace, child)
    ),
    (tx) => tx.delete(markKey(workspace, marked)),
  ]);
}

/** Brings the index up to date, for one workspace or for all. Returns false if `goOn` stopped it first. */
export async function updateSearchIndex(
  db: Database,
  workspace?: string,
  goOn = () => true,
): Promise<boolean> {
  const prefix = workspace === undefined ? ["asset_unindexed"] : ["asset_unindexed", workspace];
  while (goOn()) {
    const { items: marks } = await db.page({ prefix }, mark, { limit: MARKS_PER_PAGE });
    if (marks.length === 0) return true;
    await Promise.all(marks.map((marked) => index(db, marked)));
  }
  return false;
}

/** A search of half an index would miss things without saying so. */
export async function requireSearchIndex(db: Database, workspace: string): Promise<void> {
  const end = performance.now() + CATCH_UP_MS;
  if (await updateSearchIndex(db, workspace, () => performance.now() < end)) return;
  const message =
    "Many new assets are still being indexed. Search again in a minute, or list them without words.";
  throw new Failure("server_busy", message, { retryable: true });
}
