/** What the tools that work on a booth draft share. */
import { z } from "zod";
import type { StudioAccount } from "../../clients/studio/client.ts";
import { Draft, getDraft } from "../../clients/studio/drafts.ts";
import { verifyToken } from "../../clients/studio/figures.ts";
import { SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { withLock } from "../../store/locks.ts";
import type { App } from "../app.ts";

export const NOT_CREATED = "This is a draft: no booth exists until create_booth has finished.";

export const DraftResult = z.object({
  kind: z.enum(["booth-draft"]),
  state: z.enum(["done"]),
  what: z.string().optional(),
  draftId: z.string(),
  draft: Draft,
  note: z.string(),
});

export function draftResult(draft: Draft): z.infer<typeof DraftResult> {
  return {
    kind: "booth-draft",
    state: "done",
    what: draft.title,
    draftId: draft.draftId,
    draft,
    note: NOT_CREATED,
  };
}

/** Keeps an edit and the start of a job apart, on any process. `work` gets the name of the lock that a job holds. */
export function withDraft<T>(
  { db }: App,
  draftId: string,
  work: (jobLock: string) => Promise<T>,
): Promise<T> {
  const name = `studio-draft:${draftId}`;
  return withLock(db, name, { holdMs: 35 * SECOND, waitMs: 10 * SECOND }, () => work(name));
}

/** The result of a read that an older Studio lacks. There the token is checked by another. */
export async function ifDeployed<T>(account: StudioAccount, read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== "not_deployed") throw error;
    await verifyToken(account);
    return undefined;
  }
}

/** The draft, unless Studio has no route to read one. It fails unless the caller may use the draft. */
export function readDraft(account: StudioAccount, draftId: string): Promise<Draft | undefined> {
  return ifDeployed(account, getDraft(account, draftId));
}
