/** Access keys may share a name, so every list calls them by a label that tells them apart. */
import type { Database } from "../../store/database.ts";
import { type AccessKey, allAccessKeys } from "../accounts/access_keys.ts";
import type { KeyNames } from "./views.ts";

const ID_SHOWN = 6;

export type LabelledKeys = Map<string, AccessKey & { label: string }>;

function asRead({ name }: AccessKey): string {
  return name.normalize("NFKC").toLowerCase().replace(/[\s\p{Cf}]+/gu, "");
}

export async function labelledKeys(db: Database): Promise<LabelledKeys> {
  const labelled: LabelledKeys = new Map();
  for (const namesakes of Map.groupBy(await allAccessKeys(db), asRead).values()) {
    for (const key of namesakes) {
      const label = namesakes.length > 1 ? `${key.name} (${key.id.slice(0, ID_SHOWN)})` : key.name;
      labelled.set(key.id, { ...key, label });
    }
  }
  return labelled;
}

export function keyNames(keys: LabelledKeys, accessKeyId: string | undefined): KeyNames {
  const key = keys.get(accessKeyId ?? "");
  return { accessKeyId, accessKeyName: key?.name, accessKeyLabel: key?.label };
}
