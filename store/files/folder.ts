import { join } from "node:path";
import type { FileStorage } from "./storage.ts";

function ignoreMissing(error: unknown): undefined {
  if (error instanceof Deno.errors.NotFound) return undefined;
  throw error;
}

/** Kept files in a folder that only the server's user can read. */
export function folderStorage(folder: string): FileStorage {
  return {
    async put(name, bytes): Promise<void> {
      await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
      const draft = join(folder, `${name}.${crypto.randomUUID()}.part`);
      try {
        await Deno.writeFile(draft, bytes, { mode: 0o600 });
        await Deno.rename(draft, join(folder, name));
      } catch (error) {
        await Deno.remove(draft).catch(ignoreMissing);
        throw error;
      }
    },
    get: (name) => Deno.readFile(join(folder, name)).catch(ignoreMissing),
    delete: (name) => Deno.remove(join(folder, name)).catch(ignoreMissing),
  };
}
