import { z } from "zod";
import { anyone } from "../_access.ts";
import { service } from "../../core/app.ts";
import { defineTool } from "../_tool.ts";
import { line } from "./_arguments.ts";
import { studioClient } from "../../core/studio/client.ts";
import { DocsSearch } from "../../core/studio/docs_search.ts";
import { READS } from "./_hints.ts";

const docs = service((app) => ({
  en: new DocsSearch(studioClient(app), "en"),
  id: new DocsSearch(studioClient(app), "id"),
}));

export default defineTool({
  name: "search_docs",
  title: "Search Dreambooth's docs",
  description: "Call first for questions on Dreambooth photobooth set-up, hardware, features or faults. " +
    "Needs no account. Answer from the excerpts and give the links.",
  input: z.object({
    query: line(2, 200).describe("Keywords in the locale's language."),
    locale: z.enum(["en", "id"]).default("en"),
    limit: z.int().min(1).max(10).default(5),
  }),
  output: z.object({
    locale: z.string(),
    query: z.string(),
    resultCount: z.number(),
    results: z.array(z.object({ title: z.string(), href: z.string(), excerpt: z.string() }).partial()),
  }),
  hints: READS,
  access: anyone,
  async run({ query, locale, limit }, { app }) {
    const results = await docs(app)[locale].search(query, limit);
    return { locale, query, resultCount: results.length, results };
  },
});
