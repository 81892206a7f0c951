/** What can be put on a booth: frames, official filters and AI effects. */
import { z } from "zod";
import type { StudioAccount } from "./client.ts";
import { lenient, listOf, renamed, text } from "./lenient.ts";
import { unreadable } from "./refusals.ts";
import { ROUTES } from "./routes.ts";

export const CatalogItem = z.object({ id: z.string().min(1), name: text });
export type CatalogItem = z.infer<typeof CatalogItem>;

export const FRAMES_PER_PAGE = 24;

const items = listOf(renamed(CatalogItem, { id: "_id", name: "title" }));
const ItemsReply = z.object({ mine: items, items });
const FiltersReply = z.object({ filters: lenient(z.object({ official: items })) });

/** The account's own frames, and one page of Studio's by popularity. */
export async function listFrames(
  account: StudioAccount,
  page = 1,
): Promise<{ mine: CatalogItem[]; shared: CatalogItem[] }> {
  const query = { page, pageSize: FRAMES_PER_PAGE, mode: "creator" };
  const { mine = [], items } = await account.call(ROUTES.frameCatalog, ItemsReply, { query });
  if (!items) throw unreadable(ROUTES.frameCatalog);
  return { mine, shared: items };
}

export async function listFilters(account: StudioAccount): Promise<CatalogItem[]> {
  const { filters } = await account.call(ROUTES.filterCatalog, FiltersReply, { query: { mode: "creator" } });
  if (!filters?.official) throw unreadable(ROUTES.filterCatalog);
  return filters.official;
}

export async function listEffects(account: StudioAccount): Promise<CatalogItem[]> {
  const { items } = await account.call(ROUTES.effects, ItemsReply);
  if (!items) throw unreadable(ROUTES.effects);
  return items;
}
