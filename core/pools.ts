import type { ToolsetName } from "../common/settings.ts";
import type { App } from "./app.ts";
import type { KeyPool } from "./keys/pool.ts";
import { pixelLabPool } from "./pixellab/upstream.ts";
import { arkPool } from "./seedream/ark.ts";

const POOLS: Partial<Record<ToolsetName, (app: App) => KeyPool>> = {
  pixellab: pixelLabPool,
  seedream: arkPool,
};

/** The keys that pay for a toolset. Studio has none, as each user brings an account. */
export function poolOf(app: App, toolset: ToolsetName): KeyPool | undefined {
  return POOLS[toolset]?.(app);
}
