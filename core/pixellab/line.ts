/** Who may go first among waiting jobs. */
import { getJob } from "../jobs/records.ts";
import { isOpen } from "../jobs/record.ts";
import { leaveLine, type Place, placesAhead, type Ticket } from "./queue_entries.ts";
import { type App, service } from "../app.ts";
import type { JobKind } from "../jobs/kind.ts";
import { jobRunner } from "../jobs/runner.ts";

/** The kind of job that stands in line. It is told to us, since it is itself built on this file. */
let waitingKind: JobKind | undefined;

export function linesUp<Kind extends JobKind>(kind: Kind): Kind {
  waitingKind = kind;
  return kind;
}

/** A job that waits for its asset holds up that asset's later work only. One that waits for slots holds its keys. */
function holdsUp(earlier: Place, later: Ticket): boolean {
  if (earlier.assetId !== undefined && earlier.assetId === later.assetId) return true;
  return earlier.waitsFor === "slots" && (earlier.keyId === undefined || earlier.keyId === later.keyId);
}

/** Whether a job is still open. If it is due and nobody is running it, it is carried on here. */
export async function stillWaiting(app: App, jobId: string, early = false): Promise<boolean> {
  const job = await getJob(app.db, jobId);
  if (!job || !isOpen(job)) return false;
  if (waitingKind) await jobRunner(app).resume(waitingKind, job, { early });
  return true;
}

/** The first job that `ticket` must let go first, or else the keys that earlier jobs are waiting for. */
export async function lookAhead(
  app: App,
  ticket: Ticket,
): Promise<{ behind?: Place; promised: Set<string> }> {
  const promised = new Set<string>();
  for await (const place of placesAhead(app.db, ticket)) {
    const wantsKey = place.waitsFor === "slots" && !ticket.keyId ? place.keyId : undefined;
    if (!holdsUp(place, ticket) && (!wantsKey || promised.has(wantsKey))) continue;
    if (!await stillWaiting(app, place.jobId)) await leaveLine(app.db, place);
    else if (holdsUp(place, ticket)) return { behind: place, promised };
    else if (wantsKey) promised.add(wantsKey);
  }
  return { promised };
}

async function wakeFirsts(app: App): Promise<void> {
  const ahead: Place[] = [];
  for await (const place of placesAhead(app.db)) {
    const isFirst = !ahead.some((earlier) => holdsUp(earlier, place));
    if (isFirst && !await stillWaiting(app, place.jobId, true)) await leaveLine(app.db, place);
    else if (place.waitsFor === "slots" && place.keyId === undefined) return;
    else ahead.push(place);
  }
}

/** Wakes every job that has nobody to wait behind. Calls made before it begins count as one. */
export const moveLine = service((app) => {
  let isDue = false;
  return (): void => {
    if (isDue || app.closing.aborted) return;
    isDue = true;
    app.background("pixellab_line", () => {
      isDue = false;
      return wakeFirsts(app);
    });
  };
});
