import { Buffer } from "node:buffer";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { World } from "../harness/world.ts";

export interface StoredKey {
  /** The key's first part, such as `job`. */
  type: string;
  bytes: number;
  /** From now, in real time. `Infinity` if it never expires. */
  keptMs: number;
}

/** Every key in the world's database, read from the file, since Deno KV does not say when one expires. */
export function storedKeys(world: World): StoredKey[] {
  using file = new DatabaseSync(join(world.folder, "data", "atelier.sqlite"), {
    readOnly: true,
    timeout: 10_000,
  });
  return file.prepare("select k, length(v) as bytes, expiration_ms as expiry from kv").all().map((row) => {
    // After the nine bytes of the format's number, a text part is the byte 2, the text, and the byte 0.
    const key = Buffer.from(row.k as Uint8Array).subarray(9);
    const keptMs = Number(row.expiry) < 0 ? Infinity : Number(row.expiry) - Date.now();
    return { type: key.toString("utf8", 1, key.indexOf(0)), bytes: Number(row.bytes), keptMs };
  });
}
