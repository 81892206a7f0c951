/** Keeping candidates is free, but makes objects whose ids must not be lost, so it is a job. */
import { z } from "zod";
import { newIdsIn } from "../../clients/pixellab/receipts.ts";
import { MINUTE } from "../../common/clock.ts";
import { UnknownOutcome } from "../../common/errors.ts";
import { addResource, resourceOrigin } from "../../store/resources.ts";
import { defineJob, type Job } from "../_jobs/kind.ts";
import type { JobRun } from "../_jobs/run.ts";
import { findUnrecorded, LATEST_MS } from "./_adoption.ts";
import { refreshRecord } from "./_assets.ts";
import { tidyTags } from "./_changes.ts";
import { onKey, pixelLab } from "./_upstream.ts";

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
function findKept({ app, data: { review, args }, record }: JobRun<Selection>): Promise<string[] | undefined> {
  return findUnrecorded(app, {
    keyId: review.keyId,
    kind: "object",
    description: review.description ?? "",
    madeFrom: review.createdAt - MINUTE,
    madeUntil: record.createdAt + LATEST_MS,
    count: args.indices.length,
  });
}

async function select(job: JobRun<Selection>): Promise<z.infer<typeof answer>> {
  const { app, data: { review, args } } = job;
  return await job.paid("select", {
    schema: answer,
    send: (sending) =>
      onKey(app, review.keyId, async ({ secret }) => {
        const { text } = await sending(() =>
          pixelLab(app).call(secret, job.record.tool, args, { paid: true })
        );
        return { ids: newIdsIn(text, args).slice(0, args.indices.length), text: text.slice(0, TEXT_KEPT) };
      }),
    async reconcile() {
      const ids = await findKept(job);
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
  const next = !createdIds
    ? "Call check_generation with this jobId for the new ids."
    : createdIds.length > 0
    ? "Call get_object with each new id."
    : "PixelLab named no new ids. Call get_object to see which candidates are left.";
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
    const ids = await job.step(
      "ids",
      answer.shape.ids,
      async () => named.length > 0 ? named : await findKept(job) ?? [],
    );
    const kept = { status: "completed", direction_count: 1, tags: tidyTags([args.common_tag ?? ""]) };
    for (const id of ids) await addResource(app.db, { ...review, ...kept, id, createdAt: app.clock.now() });
    await job.update((data) => void Object.assign(data, { createdIds: ids, text }));
    // PixelLab deletes a review once it is empty.
    await refreshRecord(app, review);
  },
  view: viewSelection,
});
