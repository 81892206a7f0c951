/** Reads a whole list from Studio, or fails: a report with rows missing would look like a whole one. */
import { isDeepStrictEqual } from "node:util";
import type { Page } from "../../../clients/studio/figures.ts";
import type { PublicRows, Row } from "../../../clients/studio/rows.ts";
import { SECOND } from "../../../common/clock.ts";
import { Failure } from "../../../common/errors.ts";
import { retry } from "../../../common/retry.ts";
import type { ToolContext } from "../../context.ts";
import { NO_LIST } from "../booths.ts";

const MAX_ROWS = 50_000;
const PAGES_AT_ONCE = 4;
/** Leaves time to write the file within the 45 s that a call may take. */
const READING_MS = 40 * SECOND;
const PASSES = 3;
const SHORTER = "No file was made. Export a shorter period.";

type ListedPage = Page & PublicRows;

interface Pages {
  size: number;
  fetch(page: number): Promise<Page>;
}

function idOf(row: Row): unknown {
  return row._id ?? row.id;
}

function lastPage({ total, totalPages, rows }: ListedPage): number | undefined {
  if (totalPages !== undefined || total === undefined) return totalPages;
  return Math.ceil(total / Math.max(1, rows.length));
}

function checkSize(rows: number): void {
  if (rows <= MAX_ROWS) return;
  throw new Failure("export_too_large", `A report holds ${MAX_ROWS} rows at most. ${SHORTER}`);
}

/** Every page in order, up to the last that Studio names, or else up to an empty one. */
async function readPages(
  context: ToolContext,
  size: number,
  read: (page: number) => Promise<ListedPage>,
): Promise<ListedPage[]> {
  const first = await read(1);
  checkSize(first.total ?? 0);
  const pages = [first];
  let last = lastPage(first);
  while (pages.length < (last ?? Infinity) && pages.at(-1)?.rows.length) {
    context.progress(`Reading page ${pages.length + 1}${last ? ` of ${last}` : ""}`);
    const length = last ? Math.min(PAGES_AT_ONCE, last - pages.length) : 1;
    const next = await Promise.all(Array.from({ length }, (_, index) => read(pages.length + 1 + index)));
    if (next.every(({ rows }) => isDeepStrictEqual(rows, first.rows))) {
      if (!last && first.rows.length < size) break;
      throw new Failure("page_unavailable", `Studio sends only the first page. ${SHORTER}`);
    }
    pages.push(...next);
    checkSize(pages.reduce((sum, { rows }) => sum + rows.length, 0) - size);
    // A row that arrives meanwhile may push the oldest onto a further page.
    last &&= Math.max(last, ...next.map(({ total = 0 }) => Math.ceil(total / first.rows.length)));
  }
  return pages;
}

/** A new row moves the rest down, so one may be on two pages. */
function distinctRows(pages: ListedPage[]): Row[] {
  const rows = pages.flatMap(({ rows }) => rows);
  return [...new Map(rows.map((row) => [idOf(row) ?? row, row])).values()];
}

export async function allPages(context: ToolContext, { size, fetch }: Pages): Promise<PublicRows> {
  const { clock } = context.app;
  const deadline = clock.now() + READING_MS;
  async function read(number: number): Promise<ListedPage> {
    const { rows, leftOut = [], ...page } = await retry(clock, () => {
      if (clock.now() < deadline && !context.signal.aborted) return fetch(number);
      throw new Failure("export_too_large", `Studio did not send every page in time. ${SHORTER}`);
    });
    if (!rows) throw new Failure("upstream_error", NO_LIST);
    return { ...page, rows, leftOut };
  }

  for (let pass = 1; pass <= PASSES; pass++) {
    const pages = await readPages(context, size, read);
    const rows = distinctRows(pages);
    const total = pages[0]?.total ?? rows.length;
    if (rows.length === total || rows.length > total && rows.every(idOf)) {
      return { rows, leftOut: pages.flatMap(({ leftOut }) => leftOut) };
    }
  }
  throw new Failure(
    "page_unavailable",
    "Studio's pages do not add up to its own count, perhaps because rows keep changing. No file was made. " +
      "Try again, or end the period yesterday.",
  );
}
