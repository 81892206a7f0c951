/** Finding what a request made when its reply was lost or named no id. */
import type { AssetKind } from "../../clients/pixellab/vocabulary.ts";
import { MINUTE } from "../../common/clock.ts";
import { Failure, UnknownOutcome } from "../../common/errors.ts";
import { retry } from "../../common/retry.ts";
import { getResource } from "./resources.ts";
import { clearUnanswered, noteUnanswered, scanUnanswered, type Unanswered } from "./unanswered.ts";
import type { App } from "../app.ts";
import { onKey, pixelLab } from "./upstream.ts";

/** No request is still being taken in this long after it was sent, so a later asset is someone else's. */
export const LATEST_MS = 3 * MINUTE;
const SEARCH_CHARACTERS = 100;

/** What one request would have made. */
export interface Search extends Unanswered {
  kind: AssetKind;
  description: string;
  count: number;
}

/** Sends a request whose assets no other job may adopt. Once they are recorded, call `clearUnanswered`. */
export async function reserving<T>({ db }: App, search: Search, request: () => Promise<T>): Promise<T> {
  await noteUnanswered(db, search.description, search);
  try {
    return await request();
  } catch (error) {
    const wasRefused = error instanceof Failure && !(error instanceof UnknownOutcome);
    if (wasRefused) await clearUnanswered(db, search.description, search.jobId);
    throw error;
  }
}

/** Whether another request could have made the assets. One's own workspace's counts only while it may be answered. */
async function isContested({ db, clock }: App, search: Search): Promise<boolean> {
  for await (const rival of scanUnanswered(db, search.description)) {
    const isAlike = rival.jobId !== search.jobId && rival.keyId === search.keyId &&
      rival.madeFrom <= search.madeUntil && rival.madeUntil >= search.madeFrom;
    if (isAlike && (rival.workspace !== search.workspace || clock.now() < rival.madeUntil)) return true;
  }
  return false;
}

async function unrecorded(app: App, ids: string[]): Promise<string[]> {
  const records = await Promise.all(ids.map((id) => getResource(app.db, id)));
  return ids.filter((_, index) => !records[index]);
}

async function candidates(app: App, secret: string, search: Search): Promise<string[]> {
  const { kind, description, madeFrom, madeUntil } = search;
  const words = [...description.trim()].slice(0, SEARCH_CHARACTERS).join("");
  const found: { id: string; createdAt: number }[] = [];
  for (const id of await unrecorded(app, await pixelLab(app).search(secret, kind, words))) {
    const { prompt, createdAt } = await pixelLab(app).provenance(secret, kind, id);
    const fits = prompt.trim() === description.trim() && createdAt >= madeFrom && createdAt <= madeUntil;
    if (fits) found.unshift({ id, createdAt });
  }
  return found.sort((a, b) => a.createdAt - b.createdAt).map(({ id }) => id);
}

/** The ids, oldest first, if the account has exactly as many unrecorded matches as the request would have made. */
export async function findUnrecorded(app: App, search: Search): Promise<string[] | undefined> {
  const look = async (): Promise<string[]> => {
    const found = await onKey(app, search.keyId, ({ secret }) => candidates(app, secret, search));
    // In this order, a rival request is either still in flight or has recorded its asset.
    const ids = await isContested(app, search) ? [] : await unrecorded(app, found);
    if (ids.length === search.count) return ids;
    throw new Failure("not_adopted", "The assets could not be told apart.", { retryable: true });
  };
  try {
    return await retry(app.clock, look);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return undefined;
  }
}
