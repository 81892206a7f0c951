import { blobRef, deleteBlob, getBlob, putBlob } from "../blobs.ts";
import type { Database } from "../database.ts";
import type { FileStorage } from "./storage.ts";

/** Files in the database, for a server with nowhere else that all its instances can reach. They expire. */
export function databaseStorage(db: Database, keepMs: number): FileStorage {
  async function get(name: string): Promise<Uint8Array | undefined> {
    const blob = await db.get(["file", name], blobRef);
    return blob && await getBlob(db, blob);
  }

  return {
    get,
    async put(name, bytes): Promise<void> {
      await db.set(["file", name], await putBlob(db, bytes, keepMs), keepMs);
    },
    async open(name): Promise<ReadableStream<Uint8Array> | undefined> {
      const bytes = await get(name);
      return bytes && ReadableStream.from([bytes]);
    },
    async delete(name): Promise<void> {
      const blob = await db.get(["file", name], blobRef);
      if (!blob) return;
      await deleteBlob(db, blob);
      await db.delete(["file", name]);
    },
  };
}
