/** What lets a page of access keys be read without the rest: their orders, and how many share each name. */
import { z } from "zod";
import { digest } from "../../common/secrets.ts";
import type { Database, Key, Page, PageOptions, Reader, Transaction } from "../../store/database.ts";

const indexedKey = z.object({
  id: z.string(),
  name: z.string(),
  workspace: z.string(),
  createdAt: z.number(),
  revokedAt: z.number().optional(),
});
export type IndexedKey = z.infer<typeof indexedKey>;

const BY_WORKSPACE = "access_key_workspace";

function listKey({ id, createdAt, revokedAt }: IndexedKey): Key {
  return ["access_key_list", Number(revokedAt === undefined), createdAt, id];
}

/** Names that a reader could take for each other count as one. */
function foldName(name: string): string {
  return name.normalize("NFKC").toLowerCase().replace(/[\s\p{Cf}]+/gu, "");
}

function nameKey(name: string): Key {
  return ["access_key_name", digest(foldName(name))];
}

export async function countKeysNamed(reader: Reader, name: string): Promise<number> {
  return await reader.get(nameKey(name), z.number()) ?? 0;
}

async function recountName(tx: Transaction, name: string, change: 1 | -1): Promise<void> {
  const count = await countKeysNamed(tx, name) + change;
  if (count > 0) tx.set(nameKey(name), count);
  else tx.delete(nameKey(name));
}

/** Call in every transaction that writes a key. `before` is absent for a new one. */
export async function reindexAccessKey(
  tx: Transaction,
  before: IndexedKey | undefined,
  after: IndexedKey | undefined,
): Promise<void> {
  if (before) tx.delete(listKey(before));
  if (after) tx.set(listKey(after), after.id);
  if (before) tx.delete([BY_WORKSPACE, before.workspace, before.id]);
  if (after) tx.set([BY_WORKSPACE, after.workspace, after.id], indexedKey.parse(after));
  if (before?.name === after?.name) return;
  if (before) await recountName(tx, before.name, -1);
  if (after) await recountName(tx, after.name, 1);
}

/** Newest first, with the revoked ones last. */
export function listAccessKeyIds(db: Database, options: PageOptions): Promise<Page<string>> {
  return db.page({ prefix: ["access_key_list"] }, z.string(), { ...options, reverse: true });
}

/** The keys of the workspaces that sort after `after`, in that order. `expected` sizes the first read. */
export function keysByWorkspace(db: Database, after: string, expected: number): AsyncGenerator<IndexedKey> {
  return db.scan(
    { prefix: [BY_WORKSPACE], start: [BY_WORKSPACE, after, "\uffff"] },
    indexedKey,
    false,
    expected,
  );
}
