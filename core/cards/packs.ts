import type { ToolContext } from "../context.ts";
import type { Cell } from "../packs/job.ts";
import { assetsToShow, type Tile, tilesOf } from "./tiles.ts";

/** A pack as a grid with a tile for each asset, which has its picture once it is made. */
export async function showPack(
  context: ToolContext,
  workspace: string,
  cells: Cell[],
  { hasEnded }: { hasEnded: boolean },
): Promise<void> {
  if (context.withoutPictures) return;
  const named = await assetsToShow(context, [...new Set(cells.flatMap(({ id }) => id ?? []))]);
  // An id may come from a stranger's lock file.
  const assets = named.filter((asset) => asset.workspace === workspace);
  const made = await tilesOf(context, assets);
  const tiles = cells.flatMap(({ name, state, id, isInDoubt }): Tile[] => {
    if (state === "made" || state === "current") {
      return made.filter((tile) => tile.id === id).map((tile) => ({ ...tile, name }));
    }
    if (isInDoubt) return [{ name, status: "unknown" }];
    if (hasEnded || state === "failed" || state === "skipped") return [{ name, status: "failed" }];
    return [{ name, status: state === "running" ? "processing" : "queued" }];
  });
  context.meta({ card: { tiles, assetIds: assets.map(({ id }) => id) } });
}
