import type { z } from "zod";
import type { AssetKind } from "../../clients/pixellab/vocabulary.ts";
import { isoTime } from "../../common/clock.ts";
import { listResources } from "../../core/pixellab/resources.ts";
import type { App } from "../../core/app.ts";
import type { Hints } from "../_tool.ts";
import { tidyTags } from "./_changes.ts";
import type { listedAsset } from "../../core/pixellab/output.ts";

const DESCRIPTION_SHOWN = 200;

export const LIST_HINTS: Hints = { readOnly: true, destructive: false, idempotent: true, openWorld: false };

interface Filters {
  limit: number;
  offset: number;
  tags?: string;
  search?: string;
  status_filter?: string;
}

/** A page of the workspace's assets from our own records, as PixelLab's lists hold whole accounts. */
export async function listAssets(
  { db }: App,
  owner: { workspace: string; kind: AssetKind },
  { limit, offset, tags = "", search, status_filter: status }: Filters,
): Promise<{ rows: z.input<typeof listedAsset>[]; total?: number; offset: number; next_offset?: number }> {
  const query = { limit, offset, tags: tidyTags(tags.split(",")), search: search?.trim(), status };
  const { items, more, total } = await listResources(db, owner, query);
  const rows = items.map(({ createdAt, description, tags, ...row }) => ({
    ...row,
    description: description?.slice(0, DESCRIPTION_SHOWN).toWellFormed(),
    tags: tags?.length ? tags : undefined,
    created_at: isoTime(createdAt),
  }));
  return { rows, total, offset, next_offset: more ? offset + limit : undefined };
}
