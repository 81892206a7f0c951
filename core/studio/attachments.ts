/** Choosing the frames, filters and effect that go on a new booth. */
import type { CatalogItem } from "../../clients/studio/catalog.ts";
import type { Draft } from "../../clients/studio/drafts.ts";
import { Failure } from "../../common/errors.ts";

const STARTERS = 3;
const MAX_SUGGESTIONS = 8;
export const MAX_ATTACHED = 24;

/** The frames whose names share the most words with the draft's theme. Ties keep the catalogue's order. */
export function starterFrames(pool: CatalogItem[], theme: Pick<Draft, "frameTags" | "filterMood">): string[] {
  const phrases = [...theme.frameTags ?? [], theme.filterMood ?? ""];
  const words = [...new Set(phrases.join(" ").toLowerCase().match(/[a-z0-9]{3,}/g))];
  const ranked = pool
    .map(({ id, name = "" }) => ({
      id,
      score: words.filter((word) => name.toLowerCase().includes(word)).length,
    }))
    .sort((a, b) => b.score - a.score);
  return [...new Set(ranked.map(({ id }) => id))].slice(0, STARTERS);
}

export function findNamed(items: CatalogItem[], wanted: string): CatalogItem | undefined {
  const plain = (name = ""): string => name.trim().replace(/\s+/g, " ").toLowerCase();
  return items.find(({ name }) => plain(name) === plain(wanted));
}

/** A word as well as "", which a client that fills every unused argument with "" cannot say. */
export function isNoEffect(title: string): boolean {
  return /^(none)?$/i.test(title);
}

export function effectNamed(effects: CatalogItem[], title: string): CatalogItem {
  const effect = findNamed(effects, title);
  if (effect) return effect;
  const titles = effects.flatMap(({ name }) => name ?? []).slice(0, MAX_SUGGESTIONS);
  const choice = titles.length > 0
    ? `Choose from: ${titles.join(", ")} (list_catalog has all).`
    : "It offers none.";
  throw new Failure("unknown_effect", `Studio has no AI effect called "${title}". ${choice}`);
}
