import type { ToolContext } from "../context.ts";
import type { Asset } from "../library/asset.ts";
import { detailsOf, isSprite } from "../pixellab/sprite.ts";
import { layerDetails } from "../seedream/layers.ts";
import { candidateTiles } from "./sprites.ts";
import { assetsToShow, showTiles } from "./tiles.ts";

/** A lone background is shown with its layers, and a lone review as its candidates, kept or not. */
export async function showWithParts(context: ToolContext, assets: Asset[]): Promise<void> {
  const only = assets.length === 1 ? assets[0] : undefined;
  if (only && isSprite(only) && detailsOf(only).candidates.length > 0) {
    const { offered, kept } = await candidateTiles(context, only);
    return context.meta({ card: { tiles: [...kept, ...offered] } });
  }
  const layers = only?.kind === "layer" ? layerDetails.parse(only.details).layers : undefined;
  await showTiles(context, [...assets, ...await assetsToShow(context, layers ?? [])]);
}
