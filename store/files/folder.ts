import { mkdir, open, readdir, readFile, rename, rm, unlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, StorageFailure } from "../../common/errors.ts";
import { isFileName, type LastingStorage } from "./storage.ts";

const CHUNK_BYTES = 256 * 1024;

function diskFailure(cause: unknown): StorageFailure {
  const message = "The server could not use its data folder. Its owner should check the disk.";
  return new StorageFailure("storage_failed", message, cause);
}

function ignoreMissing(error: unknown): undefined {
  if (codeOf(error) === "ENOENT") return undefined;
  throw diskFailure(error);
}

async function streamOf(path: string): Promise<ReadableStream<Uint8Array>> {
  const file = await open(path);
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { buffer, bytesRead } = await file.read(new Uint8Array(CHUNK_BYTES), 0, CHUNK_BYTES, null)
        .catch(async (error: unknown) => {
          await file.close();
          throw diskFailure(error);
        });
      if (bytesRead > 0) return controller.enqueue(buffer.subarray(0, bytesRead));
      await file.close();
      controller.close();
    },
    cancel: () => file.close(),
  }, { highWaterMark: 0 });
}

/** Kept files in a folder that only the server's user can read. */
export function folderStorage(folder: string): LastingStorage {
  return {
    async put(name, bytes): Promise<void> {
      const draft = join(folder, `${name}.${crypto.randomUUID()}.part`);
      try {
        await mkdir(folder, { recursive: true, mode: 0o700 });
        await writeFile(draft, bytes, { mode: 0o600 });
        await rename(draft, join(folder, name));
      } catch (cause) {
        await rm(draft).catch(() => {});
        throw diskFailure(cause);
      }
    },
    async list(): Promise<string[]> {
      const entries = await readdir(folder, { withFileTypes: true }).catch(ignoreMissing) ?? [];
      return entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name).filter(isFileName);
    },
    get: (name) => readFile(join(folder, name)).catch(ignoreMissing),
    open: (name) => streamOf(join(folder, name)).catch(ignoreMissing),
    delete: (name) => unlink(join(folder, name)).catch(ignoreMissing),
  };
}
