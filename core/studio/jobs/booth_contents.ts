/** Gathers what goes on a new booth. Whatever cannot be had is listed, and the booth is made without it. */
import { z } from "zod";
import { drawDraftFrames } from "../../../clients/studio/booths.ts";
import { listFilters, listFrames } from "../../../clients/studio/catalog.ts";
import type { StudioAccount } from "../../../clients/studio/client.ts";
import type { Draft } from "../../../clients/studio/drafts.ts";
import { MINUTE, SECOND } from "../../../common/clock.ts";
import { Failure } from "../../../common/errors.ts";
import { retry } from "../../../common/retry.ts";
import { type JobRun, Suspended } from "../../jobs/run.ts";
import { findNamed, MAX_ATTACHED, starterFrames } from "../attachments.ts";
import { orFailure, pause } from "./shared.ts";

const DEFAULT_FILTER = "Normal";
/** The longest that Studio works on a request for a draft's frames. */
const DRAWING_MS = 5 * MINUTE;
/** Enough to outlast an earlier request for the same frames. */
const DRAWING_LOOKS = 40;
const OWN_FRAMES = "frames drawn for this booth";
const UNCONFIRMED =
  "Studio's reply was lost. They are on the booth if Studio finished them: check the dashboard.";

export const NotAttached = z.array(z.object({ item: z.string(), reason: z.string() }));

export const Part = z.object({
  ids: z.array(z.string()),
  count: z.number().optional(),
  missing: NotAttached,
});
type Part = z.infer<typeof Part>;

function without(item: string, reason: string): Part {
  return { ids: [], missing: [{ item, reason }] };
}

/** Like `Promise.all`, but nothing is still writing checkpoints when it throws. */
export async function together<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return await Promise.all(work);
}

/** A failure as a value. Giving up because this process is stopping must not cost the booth anything. */
async function attempt<T>(job: JobRun<unknown>, work: Promise<T>): Promise<T | Failure> {
  const result = await orFailure(work);
  if (result instanceof Failure && job.signal.aborted) throw new Suspended();
  return result;
}

function read<T>(job: JobRun<unknown>, request: () => Promise<T>): Promise<T | Failure> {
  return attempt(job, retry(job.app.clock, request, { signal: job.signal }));
}

/** Studio keeps these on the draft and attaches them itself, so there is a count but no ids. */
export async function ownFrames(
  job: JobRun<unknown>,
  account: StudioAccount,
  draftId: string,
): Promise<Part> {
  const { clock } = job.app;
  const drawing = job.paid("draw-frames", {
    schema: Part,
    async send(sending) {
      await job.progress("Drawing the booth's frames, which can take 5 minutes");
      const { count } = await retry(
        clock,
        () => sending(() => drawDraftFrames(account, draftId), clock.now()),
        { attempts: DRAWING_LOOKS, maxMs: 10 * SECOND, signal: job.signal },
      );
      return count === 0
        ? { ...without(OWN_FRAMES, "Studio could not draw them."), count }
        : { ids: [], count, missing: [] };
    },
    // Asking again might draw again. Studio attaches whatever it has drawn, so it is given time to finish.
    async reconcile(sentAt) {
      await job.progress("Studio's reply was lost: giving it time to finish the frames");
      await pause(job, Math.min(DRAWING_MS, z.number().parse(sentAt) + DRAWING_MS - clock.now()));
      return without(OWN_FRAMES, UNCONFIRMED);
    },
  });
  const drawn = await attempt(job, drawing);
  return drawn instanceof Failure ? without(OWN_FRAMES, drawn.message) : drawn;
}

/** From Studio's catalogue only: the operator's own frames were made for other booths. */
export async function starters(
  job: JobRun<unknown>,
  account: StudioAccount,
  draft: Draft | undefined,
  chosen: string[],
): Promise<Part> {
  const frames = await read(job, () => listFrames(account));
  if (frames instanceof Failure) return without("starter frames", frames.message);
  const excluded = new Set([...chosen, ...frames.mine.map(({ id }) => id)]);
  const ids = starterFrames(frames.shared.filter(({ id }) => !excluded.has(id)), draft ?? {});
  return ids.length > 0 ? { ids, missing: [] } : without("starter frames", "Studio's catalogue offers none.");
}

export async function defaultFilter(job: JobRun<unknown>, account: StudioAccount): Promise<Part> {
  const item = `the ${DEFAULT_FILTER} filter`;
  const filters = await read(job, () => listFilters(account));
  if (filters instanceof Failure) return without(item, filters.message);
  const found = findNamed(filters, DEFAULT_FILTER);
  return found ? { ids: [found.id], missing: [] } : without(item, "Studio's catalogue does not have it.");
}

/** As many of `wanted` as a booth takes, each once. */
export function fitting(noun: string, wanted: string[]): Part {
  const ids = [...new Set(wanted)];
  const reason = `A new booth takes ${MAX_ATTACHED} ${noun}s at most.`;
  const missing = ids.slice(MAX_ATTACHED).map((id) => ({ item: `${noun} ${id}`, reason }));
  return { ids: ids.slice(0, MAX_ATTACHED), missing };
}
