import { join } from "node:path";
import { Failure } from "../../common/errors.ts";
import type { FileStorage } from "./storage.ts";

function diskFailure(cause: unknown): Failure {
  const message = "The server could not use its data folder. Its owner should check the disk.";
  return new Failure("storage_failed", message, { cause });
}

function ignoreMissing(error: unknown): undefined {
  if (error instanceof Deno.errors.NotFound) return undefined;
  throw diskFailure(error);
}

/** Kept files in a folder that only the server's user can read. */
export function folderStorage(folder: string): FileStorage {
  return {
    async put(name, bytes): Promise<void> {
      const draft = join(folder, `${name}.${crypto.randomUUID()}.part`);
      try {
        await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
        await Deno.writeFile(draft, bytes, { mode: 0o600 });
        await Deno.rename(draft, join(folder, name));
      } catch (cause) {
        await Deno.remove(draft).catch(() => {});
        throw diskFailure(cause);
      }
    },
    get: (name) => Deno.readFile(join(folder, name)).catch(ignoreMissing),
    open: (name) => Deno.open(join(folder, name)).then((file) => file.readable, ignoreMissing),
    delete: (name) => Deno.remove(join(folder, name)).catch(ignoreMissing),
  };
}
