import type { Key, Reader } from "../../store/database.ts";
import { type Asset, asset } from "./asset.ts";

export const MAX_ID_LENGTH = 100;

export function assetKey(id: string): Key {
  return ["asset", id];
}

export async function getAsset(reader: Reader, id: string): Promise<Asset | undefined> {
  return id.length > MAX_ID_LENGTH ? undefined : await reader.get(assetKey(id), asset);
}
