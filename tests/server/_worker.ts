import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../../dev/harness/world.ts";

export const THREE = { prompt: "a lake", size: "1K", num_images: 3 };

export function savedImages(world: World): string[] {
  const folder = join(world.folder, "output");
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".jpeg")) : [];
}
