/** Assets as the tiles of a card. They go in the result's `_meta`, so the model pays for none of it. */
import type { Box } from "../../common/geometry.ts";
import type { ToolContext } from "../context.ts";
import type { Asset } from "../library/asset.ts";
import { mainFile, stillsOf } from "../library/parts.ts";
import { getAsset } from "../library/records.ts";
import { titleOf } from "../library/summary.ts";
import { layerDetails } from "../seedream/layers.ts";
import { cardPicture, INLINE_BYTES, isPixelArt, mapPicture } from "./pictures.ts";

const MAX_TILES = 100;

export interface Tile {
  id?: string;
  name: string;
  kind?: string;
  status: Asset["status"] | "queued";
  picture?: string;
  pixelated?: boolean;
  width?: number;
  height?: number;
  /** Of a layer, in its background's pixels. */
  box?: Box;
  error?: string;
}

async function pictureOf(context: ToolContext, asset: Asset, maxBytes: number): Promise<string | undefined> {
  if (asset.kind === "tileset") return await mapPicture(context.app, asset, maxBytes);
  const file = mainFile(asset) ?? stillsOf(asset).values().next().value;
  return file && await cardPicture(context, asset, file, maxBytes);
}

export function tilesOf(context: ToolContext, assets: Asset[], maxBytes = INLINE_BYTES): Promise<Tile[]> {
  const shown = assets.slice(0, MAX_TILES);
  const share = maxBytes / shown.filter(({ files }) => files.length > 0).length;
  return Promise.all(shown.map(async (asset) => {
    const { id, kind, status, width, height, error } = asset;
    return {
      ...{ id, kind, status, width, height, error },
      name: titleOf(asset),
      picture: await pictureOf(context, asset, share),
      pixelated: isPixelArt(asset),
      box: kind === "layer" ? layerDetails.safeParse(asset.details).data?.box : undefined,
    };
  }));
}

/** Those of the first `MAX_TILES` that still exist. */
export async function assetsToShow({ app }: ToolContext, ids: string[]): Promise<Asset[]> {
  const assets = await Promise.all(ids.slice(0, MAX_TILES).map((id) => getAsset(app.db, id)));
  return assets.filter((asset) => asset !== undefined);
}

/** `assetIds` may name more than is made yet. A card finds the result by them once the job is forgotten. */
export async function showTiles(
  context: ToolContext,
  assets: Asset[],
  assetIds = assets.map(({ id }) => id),
): Promise<void> {
  if (context.withoutPictures) return;
  context.meta({ card: { assetIds, tiles: await tilesOf(context, assets) } });
}
