/** What lets a page of access keys be read without the rest: their order, and how many share each name. */
import { z } from "zod";
import { digest } from "../../common/secrets.ts";
import type { Database, Key, Page, PageOptions, Reader, Transaction } from "../../store/database.ts";

interface IndexedKey {
  id: string;
  name: string;
  createdAt: number;
  revokedAt?: number;
}

function listKey({ id, createdAt, revokedAt }: IndexedKey): Key {
  return ["access_key_list", Number(revokedAt === undefined), createdAt, id];
}

/** Names that a reader could take for each other count as one. */
export function foldName(name: string): string {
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
  if (before?.name === after?.name) return;
  if (before) await recountName(tx, before.name, -1);
  if (after) await recountName(tx, after.name, 1);
}

/** Newest first, with the revoked ones last. */
export function listAccessKeyIds(db: Database, options: PageOptions): Promise<Page<string>> {
  return db.page({ prefix: ["access_key_list"] }, z.string(), { ...options, reverse: true });
}
