/** A workspace's Seedream images, as a view of its library. */
import { z } from "zod";
import { isoTime } from "../../common/clock.ts";
import { INLINE_BYTES } from "../cards/pictures.ts";
import { tilesOf } from "../cards/tiles.ts";
import type { ToolContext } from "../context.ts";
import { listAssets } from "../library/records.ts";
import { pictureOutput, viewPicture } from "./pictures.ts";

const PROMPT_CHARACTERS = 500;

export const historyOutput = z.object({
  kind: z.string(),
  images: z.array(
    pictureOutput.partial({ url: true }).extend({
      prompt: z.string(),
      model: z.string().optional(),
      created_at: z.string(),
      jobId: z.string().optional(),
    }),
  ),
  count: z.number(),
  next_cursor: z.string().optional(),
});

function shortened(prompt: string): string {
  return prompt.length > PROMPT_CHARACTERS ? `${prompt.slice(0, PROMPT_CHARACTERS).toWellFormed()}…` : prompt;
}

export async function listImages(
  context: ToolContext,
  workspace: string,
  search: { query?: string; limit: number; cursor?: string },
): Promise<z.infer<typeof historyOutput>> {
  const page = await listAssets(context.app.db, workspace, {
    ...search,
    kinds: ["image"],
    ownWordsOnly: true,
  });
  const images = page.items.flatMap((asset) => {
    const { description, model, createdAt, jobId } = asset;
    const picture = viewPicture(context, asset);
    if (!picture) return [];
    const url = picture.expired ? undefined : picture.url;
    return [{
      ...picture,
      url,
      prompt: shortened(description),
      model,
      created_at: isoTime(createdAt),
      jobId,
    }];
  });
  // No contact sheet shares this result.
  context.meta({ card: { tiles: await tilesOf(context, page.items, 2 * INLINE_BYTES) } });
  return { kind: "image_history", images, count: images.length, next_cursor: page.cursor };
}
