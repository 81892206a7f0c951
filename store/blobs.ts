import { Buffer } from "node:buffer";
import { z } from "zod";
import type { Database } from "./database.ts";

/** A value holds 64 KiB, and a transaction 800 KiB. */
const CHUNK_BYTES = 60_000;
const WRITE_BYTES = 12 * CHUNK_BYTES;
/** Few enough to leave PostgreSQL connections for other calls. */
const WRITES_AT_ONCE = 4;

export const blobRef = z.object({ id: z.string(), size: z.number() });
export type BlobRef = z.infer<typeof blobRef>;

/** Stores bytes too large for one value. Keep the reference only afterwards, so no reader sees a part. */
export async function putBlob(db: Database, bytes: Uint8Array, keepMs?: number): Promise<BlobRef> {
  const id = crypto.randomUUID();
  const write = (from: number): Promise<void> =>
    db.transact((tx) => {
      for (let at = from; at < Math.min(bytes.length, from + WRITE_BYTES); at += CHUNK_BYTES) {
        // A view would be stored with the whole buffer behind it.
        tx.set(["blob", id, at], new Uint8Array(bytes.subarray(at, at + CHUNK_BYTES)), keepMs);
      }
    });
  const starts = Array.from({ length: Math.ceil(bytes.length / WRITE_BYTES) }, (_, n) => n * WRITE_BYTES);
  while (starts.length > 0) await Promise.all(starts.splice(0, WRITES_AT_ONCE).map(write));
  return { id, size: bytes.length };
}

/** The bytes, or `undefined` once any part has expired or been deleted. */
export async function getBlob(db: Database, { id, size }: BlobRef): Promise<Buffer | undefined> {
  const bytes = Buffer.concat(
    await Array.fromAsync(db.scan({ prefix: ["blob", id] }, z.instanceof(Uint8Array))),
  );
  return bytes.length === size ? bytes : undefined;
}

export function deleteBlob(db: Database, { id, size }: BlobRef): Promise<void> {
  return db.transact((tx) => {
    for (let at = 0; at < size; at += CHUNK_BYTES) tx.delete(["blob", id, at]);
  });
}
