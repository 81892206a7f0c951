/** What a sprite's card needs beyond what the model is told. */
import type { ToolContext } from "../context.ts";
import type { Asset } from "../library/asset.ts";
import { filesIn } from "../library/parts.ts";
import { detailsOf, failuresOf } from "../pixellab/sprite.ts";
import type { SpriteView } from "../pixellab/view.ts";
import { cardPicture, INLINE_BYTES } from "./pictures.ts";
import { assetsToShow, type Tile, tilesOf } from "./tiles.ts";

/** A review's candidates, each named by its number. PixelLab's links may pass to others, so they show our copies. */
export async function candidateTiles(
  context: ToolContext,
  review: Asset,
): Promise<{ offered: Tile[]; kept: Tile[] }> {
  const { candidates } = detailsOf(review);
  const share = INLINE_BYTES / (candidates.length || 1);
  const offered = await Promise.all(
    Array.from(filesIn(review, "candidates"), async ([name, file]): Promise<Tile> => ({
      name,
      status: "review",
      picture: await cardPicture(context, review, file, share),
      pixelated: true,
    })),
  );
  const objects = await assetsToShow(context, candidates.flatMap(({ keptAs }) => keptAs ?? []));
  const own = objects.filter(({ workspace }) => workspace === review.workspace);
  const kept = (await tilesOf(context, own, share * own.length))
    .map((tile) => ({ ...tile, name: candidates.find(({ keptAs }) => keptAs === tile.id)?.id ?? tile.name }));
  return { offered, kept };
}

/** `view` is the full one. The jobs behind its animations and failures let a card pick out those that it asked for. */
export async function spriteCard(
  context: ToolContext,
  sprite: Asset,
  view: SpriteView,
): Promise<Record<string, unknown>> {
  const { offered, kept } = await candidateTiles(context, sprite);
  const groups = detailsOf(sprite).animations.flatMap(({ jobId, group }) => jobId ? [[jobId, group]] : []);
  const setbacks = failuresOf(sprite).map(({ what, item, ...rest }) => ({
    animation: what,
    direction: item,
    ...rest,
  }));
  return {
    ...view,
    candidates: view.candidates?.map(({ index }) => ({
      index,
      url: offered.find(({ name }) => name === String(index))?.picture,
    })),
    kept,
    groups: Object.fromEntries(groups),
    failed: setbacks.filter(({ mayExist }) => !mayExist),
    unknown: setbacks.filter(({ mayExist }) => mayExist),
  };
}
