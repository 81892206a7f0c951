import { z } from "zod";
import { drawFrame, FrameVersion, openThread, Thread } from "../../../clients/studio/frames.ts";
import { MINUTE } from "../../../common/clock.ts";
import { Failure } from "../../../common/errors.ts";
import { retry } from "../../../common/retry.ts";
import { defineStudioJob, jobData } from "./shared.ts";

const NOT_SAVED = "Not saved yet: save_frame makes it a frame, and refine_frame changes it.";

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
    await job.update((data) => {
      // A process that stalled here must not replace the thread that its successor drew in.
      if (!("threadId" in data.thread)) data.thread = opened;
    }, "Drawing the frame, which takes 30 to 90 s");
    const { threadId } = Thread.parse(job.data.thread);
    const draw = (): Promise<FrameVersion> => drawFrame(account, { threadId, prompt, requestId: job.id });
    const version = await job.paid("draw", {
      schema: FrameVersion,
      send: (sending) => retry(clock, () => sending(draw)),
      // Under the same idempotency key, Studio answers with the turn that it has already taken.
      reconcile: () =>
        job.checkMayPay().then(draw).catch((error: unknown) => {
          if (error instanceof Failure) return undefined;
          throw error;
        }),
    });
    await job.update((data) => data.version = version);
  },

  view({ data: { thread, version } }) {
    if (!version) return thread;
    const note = version.imageUrl ? NOT_SAVED : `Studio gave no image that can be shown. ${NOT_SAVED}`;
    return { ...thread, ...version, note };
  },
});
