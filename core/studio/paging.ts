import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Page } from "../../clients/studio/figures.ts";
import { LeftOut, leftOutNames } from "../../clients/studio/rows.ts";
import { Failure } from "../../common/errors.ts";
import { NO_LIST } from "./booths.ts";

export const PageFacts = z.object({
  total: z.number().optional().describe("Rows on all pages."),
  returned: z.number().optional(),
  page: z.number(),
  totalPages: z.number().optional(),
  leftOut: LeftOut,
  note: z.string().optional(),
});

/** Reads one page, and refuses to pass off another as it if Studio does not honour the page number. */
export async function readPage(
  wanted: number | undefined,
  fetchPage: (page: number | undefined) => Promise<Page>,
): Promise<z.infer<typeof PageFacts> & Pick<Page, "rows">> {
  const { rows, leftOut, total, totalPages, page: sent } = await fetchPage(wanted);
  const page = wanted ?? 1;
  if (page > 1 && rows?.length) {
    const isOther = sent === undefined ? isDeepStrictEqual(rows, (await fetchPage(1)).rows) : sent !== page;
    if (isOther) {
      throw new Failure(
        "page_unavailable",
        `Studio sent another page than ${page}. Narrow the dates instead.`,
      );
    }
  }
  const note = rows ? undefined : NO_LIST;
  return { total, returned: rows?.length, page, totalPages, rows, leftOut: leftOutNames(leftOut), note };
}
