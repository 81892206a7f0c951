/** Reads a ZIP that anyone may have made, within limits. An entry's name is never used as a path. */
import { Buffer } from "node:buffer";
import { Unzip, UnzipInflate, unzipSync } from "fflate";
import { Failure } from "../../common/errors.ts";

export const MAX_ENTRIES = 20_000;
/** Deflate expands about 1,000 times at most, so this bounds the work done between two checks of the size. */
const CHUNK_BYTES = 8192;

export function badArchive(problem: string, cause?: unknown): Failure {
  const message =
    `This ZIP cannot be added: ${problem}. Download it from PixelLab again, or add its images singly.`;
  return new Failure("bad_archive", message, { cause });
}

function unzipping<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Failure ? error : badArchive("it is not a whole ZIP file", error);
  }
}

export function listEntries(zip: Uint8Array): string[] {
  const names: string[] = [];
  const filter = ({ name }: { name: string }): boolean => {
    if (names.push(name) > MAX_ENTRIES) throw badArchive(`it has over ${MAX_ENTRIES} entries`);
    return false;
  };
  unzipping(() => unzipSync(zip, { filter }));
  return names;
}

/** Inflates as a stream and counts what comes out, because the sizes that a ZIP declares can be false. */
export function extract(zip: Uint8Array, names: string[], maxBytes: number): Map<string, Uint8Array> {
  const wanted = new Set(names);
  const files = new Map<string, Uint8Array>();
  let entries = 0;
  let inflated = 0;
  const reader = new Unzip((entry) => {
    if (++entries > MAX_ENTRIES) throw badArchive(`it has over ${MAX_ENTRIES} entries`);
    if (!wanted.has(entry.name)) return;
    const chunks: Uint8Array[] = [];
    entry.ondata = (error, chunk, isLast) => {
      if (error) throw error;
      inflated += chunk.length;
      if (inflated > maxBytes) throw badArchive(`it unpacks to over ${maxBytes / 2 ** 20} MiB`);
      chunks.push(chunk);
      if (isLast) files.set(entry.name, Buffer.concat(chunks));
    };
    entry.start();
  });
  reader.register(UnzipInflate);
  unzipping(() => {
    for (let at = 0; at < zip.length; at += CHUNK_BYTES) {
      reader.push(zip.subarray(at, at + CHUNK_BYTES), at + CHUNK_BYTES >= zip.length);
    }
  });
  if (files.size < wanted.size) throw badArchive("a file that it lists is missing");
  return files;
}
