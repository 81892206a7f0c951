import { basename, dirname, extname, join } from "node:path";
import { prepareFolder, saveNew } from "../../store/files/local.ts";

/** Making a folder fails if the name is taken, so two exports at once cannot share one. */
async function claimFolder(parent: string, name: string): Promise<string> {
  await prepareFolder(parent);
  for (let attempt = 1;; attempt++) {
    const folder = join(parent, attempt === 1 ? name : `${name}-${attempt}`);
    try {
      await Deno.mkdir(folder);
      return folder;
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    }
  }
}

/** The files name each other, so each export gets a new folder and their own names never change. */
export async function saveBundle(
  parent: string,
  name: string,
  files: Map<string, Uint8Array>,
): Promise<string> {
  const folder = await claimFolder(parent, name);
  try {
    for (const [path, bytes] of files) {
      const extension = extname(path);
      await saveNew(join(folder, dirname(path)), basename(path, extension), { [extension.slice(1)]: bytes });
    }
    return folder;
  } catch (error) {
    await Deno.remove(folder, { recursive: true });
    throw error;
  }
}
