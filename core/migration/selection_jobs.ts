/** A job that keeps some of a review's candidates. */
import { z } from "zod";
import { digest } from "../../common/secrets.ts";
import { FREE, type Item, item } from "../jobs/item.ts";
import { isOpen } from "../jobs/record.ts";
import { signatureOf } from "../pixellab/operations/creation.ts";
import { resource } from "./released.ts";
import { doneItem, type Translator, unknownItem, unsentItem } from "./translation.ts";

/** No review has it, so the candidates that a review has by now are not taken for those that were chosen. */
const PAST_REVISION = -1;

const selection = z.object({
  review: resource.pick({ id: true, keyId: true, createdAt: true, name: true, description: true }),
  args: z.object({ indices: z.array(z.number()), common_tag: z.string().optional() }),
  createdIds: z.array(z.string()).optional(),
});
const answer = z.object({ ids: z.array(z.string()) });

export const translateSelection: Translator = (job) => {
  const { review, args: { indices, common_tag }, createdIds } = selection.parse(job.data);
  const { name, description = "" } = review;
  const tag = common_tag || undefined;
  const { select } = job.steps;
  const named = answer.safeParse(select?.value).data?.ids ?? [];
  const request = { id: "select", keyId: review.keyId, sentAt: job.createdAt };
  // How many candidates there were was not noted, so only the objects that are found can tell.
  const note = {
    reviewId: review.id,
    prompt: description,
    candidatesLeft: Number.MAX_SAFE_INTEGER,
    doubtful: [],
  };

  const items = [...new Set(indices)].map((index, position): Item => {
    const unsent = { name: String(index), price: FREE };
    const id = (createdIds ?? named)[position];
    const kept = { ...unsent, request, assetId: id, receipt: id && { id } };
    if (createdIds) return doneItem(kept, job);
    if (!select) return unsentItem(unsent, job);
    if (id) return item.parse({ ...kept, state: "accepted" });
    const lost = {
      ...unsent,
      request,
      note,
      assetId: job.id.slice(0, -2) + position.toString(16).padStart(2, "0"),
    };
    return isOpen(job) ? item.parse({ ...lost, state: "sent" }) : unknownItem(lost, job, job.error);
  });
  const drafts = items.flatMap(({ assetId: id, state }) => id && state !== "done" ? [id] : []).map((id) => ({
    ...{ id, workspace: job.owner, name, description, createdAt: job.createdAt },
    kind: "object" as const,
    status: "processing" as const,
    tags: tag ? [tag] : [],
    parents: [review.id],
    details: { direction_count: 1 },
  }));
  const signature = digest(signatureOf("object", description));
  return Promise.resolve({
    data: { reviewId: review.id, revision: PAST_REVISION, drawnAt: review.createdAt, tag },
    plan: { provider: "pixellab", batching: "all", prompt: description, free: true, signature },
    items,
    drafts,
  });
};
