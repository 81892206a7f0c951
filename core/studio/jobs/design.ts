import { z } from "zod";
import type { StudioAccount } from "../../../clients/studio/client.ts";
import { Design, designDraft, designProgress, Draft, getDraft } from "../../../clients/studio/drafts.ts";
import { MINUTE, SECOND, sleep } from "../../../common/clock.ts";
import { retry } from "../../../common/retry.ts";
import type { JobRun } from "../../jobs/run.ts";
import { draftNote, LiveBooth, readDraft } from "../drafts.ts";
import { draftPictures } from "../pictures.ts";
import { jobData } from "./data.ts";
import { defineStudioJob, lookUntil } from "./shared.ts";

const POLL_MS = 5 * SECOND;
/** The longest that a design usually takes. */
const DESIGN_MS = 3 * MINUTE;
const REBUILT = "A rebuild can replace the title, the link and earlier edits, so check them.";

const IMAGES = {
  phone: ["welcomePortraitUrl"],
  laptop: ["welcomeLandscapeUrl"],
  welcome: ["welcomePortraitUrl", "welcomeLandscapeUrl"],
  "app-background": ["appBackgroundUrl"],
  everything: ["welcomePortraitUrl", "welcomeLandscapeUrl", "appBackgroundUrl"],
} as const;

const Sent = z.object({ at: z.number(), before: Draft.optional() });

function isRebuild(design: Design): design is { draftId: string; prompt: string } {
  return "draftId" in design && "prompt" in design;
}

/** Whether quota was spent and every image that was asked for has been replaced. */
function hasLanded(design: Design, before: Draft, now: Draft): boolean {
  const quota = "redraw" in design ? "remainingRegens" : "remainingFullGenerations";
  const images = IMAGES["redraw" in design ? design.redraw : "everything"];
  return (now[quota] ?? Infinity) < (before[quota] ?? 0) &&
    images.every((image) => now[image] !== before[image]);
}

/** Studio reports steps only for a rebuild, and a failed look at them costs nothing. */
async function relayProgress(
  job: JobRun<unknown>,
  account: StudioAccount,
  draftId: string,
  over: AbortSignal,
): Promise<void> {
  while (!over.aborted) {
    await sleep(job.app.clock, POLL_MS, over);
    const step = over.aborted ? undefined : await designProgress(account, draftId).catch(() => undefined);
    if (step && !over.aborted) await job.progress(step);
  }
}

async function send(job: JobRun<unknown>, account: StudioAccount, design: Design): Promise<Draft> {
  const over = new AbortController();
  if (isRebuild(design)) {
    job.app.background("studio_progress", () => relayProgress(job, account, design.draftId, over.signal));
  }
  try {
    return await designDraft(account, design);
  } finally {
    over.abort();
  }
}

/** Designs a new draft, or redraws or rebuilds one. */
export const designJob = defineStudioJob({
  name: "studio_design",
  shownAs: "booth-draft",
  deadlineMs: 10 * MINUTE,
  data: jobData.extend({ design: Design, draft: Draft.optional(), liveBooth: LiveBooth.optional() }),
  output: z.object({
    draftId: z.string().optional(),
    draft: Draft.optional(),
    liveBooth: LiveBooth.optional(),
  }),

  async run(job, account) {
    const { clock } = job.app;
    const { design } = job.data;
    const draftId = "draftId" in design ? design.draftId : undefined;
    const drawn = await job.paid("design", {
      schema: Draft,
      async send(sending) {
        await job.progress(
          "redraw" in design
            ? "Redrawing, which takes about a minute"
            : "Designing, which takes 1 to 3 minutes",
        );
        const before = draftId ? await retry(clock, () => readDraft(account, draftId)) : undefined;
        const attempt = (): Promise<Draft> =>
          sending(() => send(job, account, design), { at: clock.now(), before });
        return await retry(clock, attempt, { attempts: 2 });
      },
      // A new draft's id comes only in the reply, and no route lists drafts, so there is nowhere to look for one.
      async reconcile(note) {
        const { at, before } = Sent.parse(note);
        return before && await lookUntil(job, { since: at, forMs: DESIGN_MS, everyMs: POLL_MS }, async () => {
          const now = await getDraft(account, before.draftId);
          return hasLanded(design, before, now) ? now : undefined;
        });
      },
    });
    // The reply leaves out the operator's edits, and a rebuild may have reset them. Only a read shows which.
    const stored = draftId ? await getDraft(account, draftId).catch(() => undefined) : undefined;
    const draft = stored ? { ...stored, regenerated: drawn.regenerated } : drawn;
    await job.storeResult({ draftId: draft.draftId, draft });
  },

  pictures: ({ draft }) => draftPictures(draft),
  card: ({ design }) => ({ redrawn: "redraw" in design ? design.redraw : undefined }),

  view({ state, data: { draftId, design, draft, liveBooth } }) {
    const standing = draftNote(liveBooth);
    if (draft) {
      return { draftId, draft, liveBooth, note: isRebuild(design) ? `${REBUILT} ${standing}` : standing };
    }
    if (state !== "unknown") return { draftId, liveBooth };
    const note = draftId
      ? "Look at the draft with get_booth_draft before spending another redraw."
      : "No booth was created. If a draft was made it cannot be found again, so ask before starting another.";
    return { draftId, note };
  },
});
