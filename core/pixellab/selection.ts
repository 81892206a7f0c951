/** Keeping candidates is free, but makes objects whose ids must not be lost, so it is a job. */
import { z } from "zod";
import type { Reply } from "../../clients/pixellab/client.ts";
import { newIdsIn } from "../../clients/pixellab/receipts.ts";
import { MINUTE } from "../../common/clock.ts";
import { UnknownOutcome } from "../../common/errors.ts";
import { addResource, resourceOrigin } from "./resources.ts";
import { clearUnanswered } from "./unanswered.ts";
import { defineJob, type Job } from "../jobs/kind.ts";
import type { JobRun } from "../jobs/run.ts";
import { findUnrecorded, LATEST_MS, reserving, type Search } from "./adoption.ts";
import { refreshRecord } from "./assets.ts";
import { tidyTags } from "../../tools/pixellab/_changes.ts";
import { onKey, pixelLab } from "./upstream.ts";

const TEXT_KEPT = 12_000;

const selection = z.object({
  review: resourceOrigin,
  args: z.looseObject({ indices: z.array(z.number()), common_tag: z.string().optional() }),
  createdIds: z.array(z.string()).optional(),
  text: z.string().optional(),
});
const answer = z.object({ ids: z.array(z.string()), text: z.string().optional() });

type Selection = z.infer<typeof selection>;

export const selectionOutput = z.object({
  id: z.string(),
  created_ids: z.array(z.string()).optional().describe("The new objects."),
  next: z.string(),
  text: z.string().optional(),
});

/** A kept candidate may carry the time at which it was drawn, which is just before we recorded its review. */
function searchFor({ id, data: { review, args }, record }: JobRun<Selection>): Search {
  return {
    jobId: id,
    workspace: review.workspace,
    keyId: review.keyId,
    kind: "object",
    description: review.description ?? "",
    madeFrom: review.createdAt - MINUTE,
    madeUntil: record.createdAt + LATEST_MS,
    count: args.indices.length,
  };
}

async function select(job: JobRun<Selection>): Promise<z.infer<typeof answer>> {
  const { app, data: { review, args } } = job;
  return await job.paid("select", {
    schema: answer,
    send: (sending) =>
      onKey(app, review.keyId, async ({ secret }) => {
        const call = (): Promise<Reply> => pixelLab(app).call(secret, job.record.tool, args, { paid: true });
        const { text } = await reserving(app, searchFor(job), () => sending(call));
        return { ids: newIdsIn(text, args).slice(0, args.indices.length), text: text.slice(0, TEXT_KEPT) };
      }),
    async reconcile() {
      const ids = await findUnrecorded(app, searchFor(job));
      return ids && { ids };
    },
  }).catch((error: unknown) => {
    if (!(error instanceof UnknownOutcome)) throw error;
    throw new UnknownOutcome(
      "PixelLab's reply was lost, so the candidates may have been kept. " +
        `Call check_generation with jobId ${job.id} to look for them again.`,
    );
  });
}

export function viewSelection(
  { data: { review, createdIds, text } }: Job<Selection>,
): z.input<typeof selectionOutput> {
  const next = createdIds
    ? "Call get_object with each new id."
    : "Call check_generation with this jobId for the new ids.";
  return { id: review.id, created_ids: createdIds, next, text };
}

export const selectionJob = defineJob({
  name: "pixellab_selection",
  data: selection,
  output: selectionOutput,
  deadlineMs: MINUTE,
  recheckUnknown: true,
  async run(job) {
    const { app, data: { review, args } } = job;
    const { ids: named, text } = await select(job);
    await job.update((data) => void (data.text = text));
    const ids = await job.step("ids", answer.shape.ids, async () => {
      const found = named.length > 0 ? named : await findUnrecorded(app, searchFor(job));
      if (found) return found;
      throw new UnknownOutcome("PixelLab's reply named no ids, and the new objects have not been found yet.");
    });
    const kept = { status: "completed", direction_count: 1, tags: tidyTags([args.common_tag ?? ""]) };
    for (const id of ids) await addResource(app.db, { ...review, ...kept, id, createdAt: app.clock.now() });
    await clearUnanswered(app.db, review.description ?? "", job.id);
    await job.update((data) => void (data.createdIds = ids));
    // PixelLab deletes a review once it is empty.
    await refreshRecord(app, review);
  },
  view: viewSelection,
});
