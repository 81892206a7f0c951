/** The last good list of PixelLab's input schemas, which is too large for one value. */
import { Buffer } from "node:buffer";
import { z } from "zod";
import { digest } from "../../common/secrets.ts";
import { blobRef, deleteBlob, getBlob, putBlob } from "../../store/blobs.ts";
import type { Database } from "../../store/database.ts";

const KEY = ["live_schemas", "pixellab"];
const pointer = z.object({ digest: z.string(), blob: blobRef });

export async function loadLiveSchemas(db: Database): Promise<string | undefined> {
  const stored = await db.get(KEY, pointer);
  return stored && (await getBlob(db, stored.blob))?.toString();
}

export async function saveLiveSchemas(db: Database, json: string): Promise<void> {
  if ((await db.get(KEY, pointer))?.digest === digest(json)) return;
  const blob = await putBlob(db, Buffer.from(json));
  const replaced = await db.transact(async (tx) => {
    tx.set(KEY, { digest: digest(json), blob });
    return await tx.get(KEY, pointer);
  });
  if (replaced) await deleteBlob(db, replaced.blob);
}
