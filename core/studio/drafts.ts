/** What the tools that work on a booth draft share. */
import { z } from "zod";
import type { StudioAccount } from "../../clients/studio/client.ts";
import { Draft, getDraft } from "../../clients/studio/drafts.ts";
import { verifyToken } from "../../clients/studio/figures.ts";
import { DAY, SECOND } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { withLock } from "../../store/locks.ts";
import type { App } from "../app.ts";
import type { JobRun } from "../jobs/run.ts";

const NOT_CREATED = "This is a draft: no booth exists until create_booth has finished.";
const DRAFT_MS = 7 * DAY;

/** The booth last made from a draft. Studio keeps no link between the two. */
export const LiveBooth = z.object({ boothUrl: z.string(), dashboardUrl: z.string() });
export type LiveBooth = z.infer<typeof LiveBooth>;

/** A run that has lost its lease leaves a record that is there, which may be of a later booth. */
export function recordLiveBooth(run: JobRun<unknown>, draftId: string, booth: LiveBooth): Promise<void> {
  const key = ["studio_draft_booth", draftId];
  return run.change(async (job, tx) => {
    if (!run.holds(job) && await tx.get(key, LiveBooth)) return false;
    tx.set(key, booth, DRAFT_MS);
  });
}

/** Call it only for a caller that Studio has let use the draft. */
export function liveBoothOf({ db }: App, draftId: string): Promise<LiveBooth | undefined> {
  return db.get(["studio_draft_booth", draftId], LiveBooth);
}

export function draftNote(live: LiveBooth | undefined): string {
  if (!live) return NOT_CREATED;
  return "A booth made from this draft is already live, and changes to the draft do not reach it. Tell the " +
    "operator to edit it at liveBooth.dashboardUrl. create_booth would make a second booth.";
}

export const DraftResult = z.object({
  kind: z.enum(["booth-draft"]),
  state: z.enum(["done"]),
  what: z.string().optional(),
  draftId: z.string(),
  draft: Draft,
  liveBooth: LiveBooth.optional(),
  note: z.string(),
});

export async function draftResult(app: App, draft: Draft): Promise<z.infer<typeof DraftResult>> {
  const liveBooth = await liveBoothOf(app, draft.draftId);
  return {
    kind: "booth-draft",
    state: "done",
    what: draft.title,
    draftId: draft.draftId,
    draft,
    liveBooth,
    note: draftNote(liveBooth),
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
