/** Access keys may share a name, so every list calls them by a label that tells them apart. */
import type { Database } from "../../store/database.ts";
import { countKeysNamed } from "../accounts/access_key_indexes.ts";
import { type AccessKey, getAccessKeys } from "../accounts/access_keys.ts";
import type { KeyNames } from "./views.ts";

const ID_SHOWN = 6;

type LabelledKey = AccessKey & { label: string };
type LabelledKeys = Map<string, LabelledKey>;

export async function labelOf(db: Database, { id, name }: Pick<AccessKey, "id" | "name">): Promise<string> {
  return await countKeysNamed(db, name) > 1 ? `${name} (${id.slice(0, ID_SHOWN)})` : name;
}

export async function withLabel(db: Database, key: AccessKey): Promise<LabelledKey> {
  return { ...key, label: await labelOf(db, key) };
}

/** The keys that these rows name, by id. */
export async function labelledKeys(db: Database, rows: { accessKeyId?: string }[]): Promise<LabelledKeys> {
  const keys = await getAccessKeys(db, [...new Set(rows.flatMap(({ accessKeyId }) => accessKeyId ?? []))]);
  return new Map(await Promise.all(keys.map(async (key) => [key.id, await withLabel(db, key)] as const)));
}

export function keyNames(keys: LabelledKeys, accessKeyId: string | undefined): KeyNames {
  const key = keys.get(accessKeyId ?? "");
  return { accessKeyId, accessKeyName: key?.name, accessKeyLabel: key?.label };
}

export async function withKeyNames<Row extends { accessKeyId?: string }>(
  db: Database,
  rows: Row[],
): Promise<(Row & KeyNames)[]> {
  const keys = await labelledKeys(db, rows);
  return rows.map((row) => ({ ...row, ...keyNames(keys, row.accessKeyId) }));
}
