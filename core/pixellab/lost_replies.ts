/** Finding what a request made when its reply was lost. */
import { PAGE_SIZE } from "../../clients/pixellab/client.ts";
import type { SpriteSummary } from "../../clients/pixellab/sprites.ts";
import type { AssetKind, Page } from "../../clients/pixellab/vocabulary.ts";
import { MINUTE, SECOND } from "../../common/clock.ts";
import type { Batch, Rival } from "../jobs/operation.ts";
import { assetIdOfUpstream } from "../library/records.ts";
import { pixelLab } from "./upstream.ts";

/** No request is still being taken in this long after it was sent, so a later sprite is someone else's. */
export const INTAKE_MS = 3 * MINUTE;
/** PixelLab's times may be in whole seconds, and its Date header is. */
const ROUNDING_MS = 3 * SECOND;
/** How far apart the two clocks are taken to be at most, when PixelLab does not tell its time. */
const UNKNOWN_SKEW_MS = 10 * MINUTE;
const MAX_PAGES = 20;

export interface Search<Row> {
  /** The earliest and the latest that the request can have made anything, by our clock. */
  from: number;
  until: number;
  matches(row: Row): boolean;
  rivals(): Promise<Rival[]>;
}

/** One of an account's lists. */
export interface Listing<Row> {
  pageSize: number;
  read(offset: number): Promise<Page<Row>>;
}

export function findUnrecorded(
  batch: Batch<unknown>,
  search: Search<SpriteSummary> & { kind: AssetKind },
): Promise<SpriteSummary[]> {
  const read = (offset: number) => pixelLab(batch.app).list(batch.key.secret, search.kind, offset);
  return findUnrecordedIn(batch, { pageSize: PAGE_SIZE, read }, search);
}

/** The rows that fit the search and that we have no record of, oldest first. None, if a rival could have made them. */
export async function findUnrecordedIn<Row extends { id: string; createdAt: number }>(
  { app }: Batch<unknown>,
  { pageSize, read }: Listing<Row>,
  search: Search<Row>,
): Promise<Row[]> {
  const found = new Map<string, Row>();
  for (let page = 0;; page++) {
    // A list that was not read far enough back could hide a second match.
    if (page === MAX_PAGES) return [];
    const askedAt = app.clock.now();
    const { rows, now } = await read(page * pageSize);
    const skew = now === undefined ? 0 : now - askedAt;
    const margin = now === undefined ? UNKNOWN_SKEW_MS : ROUNDING_MS + app.clock.now() - askedAt;
    const [from, until] = [search.from + skew - margin, search.until + skew + margin];
    for (const row of rows) {
      if (row.createdAt >= from && row.createdAt <= until && search.matches(row)) found.set(row.id, row);
    }
    const last = rows[pageSize - 1];
    if (!last || last.createdAt < from) break;
  }
  // In this order, any other request is either still a rival or has recorded what it made.
  const rivals = await search.rivals();
  if (rivals.some(({ sentAt }) => sentAt + INTAKE_MS >= search.from && sentAt <= search.until)) return [];
  const rows = [...found.values()].reverse();
  const owners = await Promise.all(rows.map(({ id }) => assetIdOfUpstream(app.db, "pixellab", id)));
  return rows.filter((_, i) => !owners[i]);
}
