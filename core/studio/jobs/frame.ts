import { z } from "zod";
import { drawFrame, FrameVersion, openThread, Thread } from "../../../clients/studio/frames.ts";
import { MINUTE } from "../../../common/clock.ts";
import { retry } from "../../../common/retry.ts";
import { jobData } from "./data.ts";
import { defineStudioJob } from "./shared.ts";

const NOT_SAVED = "Not saved yet: save_frame makes it a frame, and refine_frame changes it.";
const NO_ID = "Studio gave this version no id, so it can be saved only in the dashboard.";
const MAYBE_DRAWN =
  "A version may have been drawn from today's allowance. Look in the dashboard, and ask the " +
  "operator before drawing another with refine_frame.";

/** Draws one version of a frame, in a thread that it opens first if it is given a layout. */
export const frameJob = defineStudioJob({
  name: "studio_frame",
  shownAs: "generation",
  deadlineMs: 5 * MINUTE,
  data: jobData.extend({
    prompt: z.string(),
    thread: z.union([Thread, z.object({ layout: z.string(), shape: z.string() })]),
    version: FrameVersion.optional(),
  }),
  output: z.object({ ...Thread.shape, ...FrameVersion.shape }).partial(),

  async run(job, account) {
    const { clock } = job.app;
    const { prompt, thread: wanted } = job.data;
    const opened = "threadId" in wanted
      ? wanted
      : await retry(clock, () => openThread(account, wanted.layout, wanted.shape));
    await job.report({ thread: opened }, "Drawing the frame, which takes 30 to 90 s");
    const { threadId } = opened;
    // Studio is not known to answer a repeated request id from memory, so a lost reply is not asked for again.
    const version = await job.paid("draw", {
      schema: FrameVersion,
      send: (sending) =>
        retry(clock, () => sending(() => drawFrame(account, { threadId, prompt, requestId: job.id }))),
    });
    await job.storeResult({ version });
  },

  pictures: ({ version }) => ({ frame: version?.imageUrl }),

  view({ state, data: { thread, version } }) {
    if (!version) return state === "unknown" ? { ...thread, note: MAYBE_DRAWN } : thread;
    const next = version.generationId ? NOT_SAVED : NO_ID;
    const note = version.imageUrl ? next : `Studio gave no image that can be shown. ${next}`;
    return { ...thread, ...version, note };
  },
});
