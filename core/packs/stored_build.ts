/** What a build's job needs and its record has no space for. */
import { Buffer } from "node:buffer";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import { type BlobRef, getBlob, putBlob } from "../../store/blobs.ts";
import type { Database } from "../../store/database.ts";
import { JOB_KEPT_MS } from "../jobs/records.ts";
import { drawing } from "./drawings.ts";
import { folder } from "./folders.ts";
import { node } from "./manifest.ts";
import { project } from "./project.ts";
import { step } from "./steps.ts";

/** A build that stands still for longer ends. The next one takes up what it has made. */
export const BUILD_KEPT_MS = JOB_KEPT_MS + DAY;

export const storedBuild = z.object({
  nodes: z.array(node),
  /** Each node's drawing, or the draft of it. */
  chosen: z.array(z.tuple([z.string(), drawing])),
  drafts: z.array(z.string()),
  wanted: z.array(z.string()),
  steps: z.array(step),
  /** Rows that renaming, `accept`, `picks` or the lock file have changed, and rows that came to nothing. */
  saved: z.array(drawing),
  dropped: z.array(z.string()),
  problems: z.array(z.string()),
  project: project.optional(),
});

export const storedArchive = z.object({
  folders: z.array(folder),
  texts: z.array(z.tuple([z.string(), z.string()])),
});

export type StoredBuild = z.infer<typeof storedBuild>;

export function putJson(db: Database, value: StoredBuild | z.infer<typeof storedArchive>): Promise<BlobRef> {
  const packed = brotliCompressSync(JSON.stringify(value), {
    params: { [constants.BROTLI_PARAM_QUALITY]: 3 },
  });
  return putBlob(db, packed, BUILD_KEPT_MS);
}

export async function getJson<T>(db: Database, ref: BlobRef, schema: z.ZodType<T>): Promise<T | undefined> {
  const bytes = await getBlob(db, ref);
  return bytes && schema.parse(JSON.parse(Buffer.from(brotliDecompressSync(bytes)).toString()));
}
