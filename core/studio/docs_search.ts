import type MiniSearch from "minisearch";
import type { StudioClient } from "../../clients/studio/client.ts";
import { type DocsLocale, type DocsPage, fetchDocs } from "../../clients/studio/docs.ts";
import { HOUR, isAhead, MINUTE } from "../../common/clock.ts";
import { SingleFlight } from "../../common/exclusive.ts";

const REFRESH_MS = HOUR;
const RETRY_MS = MINUTE;
const EXCERPT_LENGTH = 500;
const LEAD_IN = 100;
const PLANS_NOTICE =
  "This page covers Dreambooth's own plans. Give the link, and do not quote prices or terms.";
/** Words of a question that say nothing about its subject, in both languages. */
const FILLER = new Set(
  ("a an and are can do does for how i in is it my of on or the to what when where why with " +
    "apa bagaimana cara dan di ini itu ke saya untuk yang").split(" "),
);

export interface DocsHit {
  title?: string;
  href?: string;
  excerpt?: string;
}

/** The stretch of `content` that holds the most of `terms`, cut between words. */
export function excerpt(content: string, terms: string[]): string {
  if (content.length <= EXCERPT_LENGTH) return content;
  const wanted = new Set(terms);
  const hits = [...content.matchAll(/[\p{L}\p{N}]+/gu)]
    .map((match) => ({ term: match[0].toLowerCase(), at: match.index }))
    .filter(({ term }) => wanted.has(term));
  let best = { at: 0, distinct: 0 };
  for (const [position, { at }] of hits.entries()) {
    const reach = at + EXCERPT_LENGTH - 2 * LEAD_IN;
    const near = hits.slice(position, position + LEAD_IN).filter((hit) => hit.at < reach);
    const distinct = new Set(near.map((hit) => hit.term)).size;
    if (distinct > best.distinct) best = { at, distinct };
  }
  const start = Math.max(0, Math.min(best.at - LEAD_IN, content.length - EXCERPT_LENGTH));
  const end = start + EXCERPT_LENGTH;
  let cut = content.slice(start, end);
  if (start > 0) cut = `…${cut.replace(/^\S{0,40}\s+/, "")}`;
  if (end < content.length) cut = `${cut.replace(/\s\S{0,40}$/, "")}…`;
  return cut.toWellFormed();
}

interface Index {
  pages: DocsPage[];
  engine: MiniSearch;
}

async function buildIndex(client: StudioClient, locale: DocsLocale): Promise<Index> {
  const [{ default: Engine }, pages] = await Promise.all([import("minisearch"), fetchDocs(client, locale)]);
  const engine = new Engine({
    fields: ["title", "keywords", "content"],
    processTerm: (term) => FILLER.has(term.toLowerCase()) ? null : term.toLowerCase(),
    searchOptions: {
      boost: { title: 4, keywords: 2 },
      prefix: (term) => term.length >= 3,
      // Two swapped letters, the commonest slip, count as two edits.
      fuzzy: (term) => term.length >= 6 ? 2 : term.length >= 4 && 1,
    },
  });
  engine.addAll(pages.map((page, id) => ({ id, ...page })));
  return { pages, engine };
}

/** One language's documentation. It is fetched again every hour, and the last good copy serves meanwhile. */
export class DocsSearch {
  #index?: Index;
  #loading = new SingleFlight<Index>();
  #refreshAt = 0;

  constructor(private client: StudioClient, private locale: DocsLocale) {}

  async search(query: string, limit: number): Promise<DocsHit[]> {
    const { pages, engine } = await this.#current();
    return engine.search(query).slice(0, limit).map(({ id, terms }) => {
      const { title, url, content, aboutPlans } = pages[id] ?? {};
      return { title, href: url, excerpt: aboutPlans ? PLANS_NOTICE : content && excerpt(content, terms) };
    });
  }

  #current(): Index | Promise<Index> {
    if (this.#index && isAhead(this.#refreshAt, this.client.clock.now(), REFRESH_MS)) return this.#index;
    const loading = this.#loading.run("index", () => this.#load());
    return this.#index ?? loading;
  }

  async #load(): Promise<Index> {
    try {
      this.#index = await buildIndex(this.client, this.locale);
      this.#refreshAt = this.client.clock.now() + REFRESH_MS;
    } catch (error) {
      if (!this.#index) throw error;
      this.#refreshAt = this.client.clock.now() + RETRY_MS;
    }
    return this.#index;
  }
}
