/** Getting and listing sprites, from our own records. */
import type { z } from "zod";
import type { AssetKind } from "../../clients/pixellab/vocabulary.ts";
import { spriteCard } from "../cards/sprites.ts";
import type { ToolContext } from "../context.ts";
import type { Asset } from "../library/asset.ts";
import { tidyTags } from "../library/changes.ts";
import { attachSheet } from "../library/contact_sheet.ts";
import { listAssets } from "../library/records.ts";
import { ownSprite } from "./sprite.ts";
import { type listedSprite, type SpriteView, viewListed, viewSprite } from "./view.ts";
import { currentSprite, spriteJobs, waitForSprite } from "./waiting.ts";

/** How many unfinished sprites are brought up to date before a list is filtered by status. */
const UNFINISHED_CHECKED = 50;

export interface GetOptions {
  wait_seconds: number;
  detail?: string;
  include_preview?: boolean;
}

export async function getSprite(
  context: ToolContext,
  workspace: string,
  { id, kind }: { id: string; kind: AssetKind },
  { wait_seconds, detail, include_preview = true }: GetOptions,
): Promise<SpriteView> {
  const { app } = context;
  const sprite = await waitForSprite(context, await ownSprite(context, workspace, id, kind), wait_seconds);
  const jobs = await spriteJobs(app, sprite.openJobs);
  const view = viewSprite(context, sprite, jobs, detail === "full");
  context.meta({ card: await spriteCard(context, sprite, viewSprite(context, sprite, jobs, true)) });
  if (include_preview && view.done && sprite.files.length > 0) await attachSheet(context, [sprite]);
  return view;
}

export interface ListOptions {
  limit: number;
  offset: number;
  tags?: string;
  search?: string;
  status_filter?: string;
  detail?: string;
}

export interface SpritePage {
  rows: z.input<typeof listedSprite>[];
  total?: number;
  offset: number;
  next_offset?: number;
}

export async function listSprites(
  context: ToolContext,
  workspace: string,
  kind: AssetKind,
  { limit, offset, tags = "", search, status_filter, detail }: ListOptions,
): Promise<SpritePage> {
  const { db } = context.app;
  const current = (assets: Asset[]): Promise<Asset[]> =>
    Promise.all(assets.map((one) => currentSprite(context, one)));
  const kinds = [kind];
  const status = status_filter === "pending" ? "processing" : status_filter;
  if (status) {
    await current(
      (await listAssets(db, workspace, { kinds, status: "processing", limit: UNFINISHED_CHECKED })).items,
    );
  }
  const filters = { kinds, status, tags: tidyTags(tags.split(",")), query: search, ownWordsOnly: true };
  const { items, more, total } = await listAssets(db, workspace, { ...filters, limit, offset });
  const rows = (await current(items)).map((sprite) => viewListed(context, sprite, detail === "full"));
  return { rows, total, offset, next_offset: more ? offset + limit : undefined };
}
