import { z } from "zod";
import type { StudioClient } from "./client.ts";
import { listOf, text } from "./lenient.ts";
import { unreadable } from "./refusals.ts";
import { ROUTES } from "./routes.ts";

export type DocsLocale = "en" | "id";

export interface DocsPage {
  title?: string;
  /** Absolute. */
  url?: string;
  keywords?: string;
  content?: string;
  /** It is about Dreambooth's own plans, which app directories do not let an assistant quote. */
  aboutPlans: boolean;
}

const PLAN_PAGES = new Set([
  "account/pricing-and-plans",
  "account/payments-and-currency",
  "account/subscription-billing",
  "faq/account-billing-faq",
  "faq/getting-started-faq",
  "getting-started/first-session-no-install",
]);

const slug = z.preprocess((value) => Array.isArray(value) ? value.join("/") : value, text).optional();
const IndexReply = z.object({
  pages: listOf(z.object({ slug, title: text, href: text, keywords: text, content: text })),
});

export async function fetchDocs(client: StudioClient, locale: DocsLocale): Promise<DocsPage[]> {
  const reply = await client.send(ROUTES.docsIndex, { id: locale });
  const { pages } = client.read(ROUTES.docsIndex, IndexReply, reply);
  if (!pages?.length) throw unreadable(ROUTES.docsIndex);
  return pages.map(({ slug, title, href = slug && `/docs/${slug}`, keywords, content }) => ({
    title,
    url: href && client.urls.docsPage(locale, href),
    keywords,
    content,
    aboutPlans: PLAN_PAGES.has(href?.replace(/^\/?docs\/|\/$/g, "") ?? ""),
  }));
}
