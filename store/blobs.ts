import { Buffer } from "node:buffer";
import { z } from "zod";
import type { Database } from "./database.ts";

/** A value holds 64 KiB, and a transaction 800 KiB. */
const CHUNK_BYTES = 60_000;
const CHUNKS_PER_WRITE = 12;

export const blobRef = z.object({ id: z.string(), size: z.number() });
export type BlobRef = z.infer<typeof blobRef>;

/** Stores bytes too large for one value. Keep the reference only afterwards, so no reader sees a part. */
export async function putBlob(db: Database, bytes: Uint8Array, keepMs?: number): Promise<BlobRef> {
  const id = crypto.randomUUID();
  for (let from = 0; from < bytes.length; from += CHUNK_BYTES * CHUNKS_PER_WRITE) {
    const to = Math.min(bytes.length, from + CHUNK_BYTES * CHUNKS_PER_WRITE);
    await db.transact((tx) => {
      for (let at = from; at < to; at += CHUNK_BYTES) {
        // A view would be stored with the whole buffer behind it.
        tx.set(["blob", id, at], new Uint8Array(bytes.subarray(at, at + CHUNK_BYTES)), keepMs);
      }
    });
  }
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
