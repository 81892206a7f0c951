/** Keeping candidates is free, but makes objects whose ids must not be lost, so it is an operation. */
import { z } from "zod";
import type { Snapshot } from "../../../clients/pixellab/sprites.ts";
import { MINUTE } from "../../../common/clock.ts";
import { Failure, invalidArgument } from "../../../common/errors.ts";
import { defineOperation } from "../../jobs/engine.ts";
import type { Item } from "../../jobs/item.ts";
import type { Batch, Outcome, Rival, Yield } from "../../jobs/operation.ts";
import type { Asset } from "../../library/asset.ts";
import { changeAsset, getAsset } from "../../library/records.ts";
import { followJob } from "../follow.ts";
import { findUnrecorded, INTAKE_MS } from "../lost_replies.ts";
import { unlessEmpty } from "../receipt.ts";
import { matchCandidates, takeSnapshot } from "../snapshot.ts";
import { type Candidate, detailsOf, missingUpstream, requireUpstreamId, setDetails } from "../sprite.ts";
import { pixelLab, pixelLabPool } from "../upstream.ts";
import * as a from "./arguments.ts";
import { signatureOf, yieldOf } from "./creation.ts";

const FREE = { min: 0, max: 0 };

export const selectionArguments = z.object({
  object_id: a.objectId,
  indices: z.array(z.number().int().min(0)).min(1).max(64).describe("The candidates to keep, by index."),
  common_tag: a.text(50, "A tag for all the new objects."),
  name: a.assetName.describe("A name for the new object. Several are numbered."),
});

/** Each item is named by its candidate's id. */
const input = z.object({
  reviewId: z.string(),
  revision: z.number(),
  drawnAt: z.number(),
  tag: z.string().optional(),
});
const receipt = z.object({ id: z.string() });
const note = z.object({ reviewId: z.string(), prompt: z.string(), candidatesLeft: z.number() });

type Selection = Batch<z.infer<typeof input>>;

function candidatesChanged(id: string): Failure {
  return invalidArgument(`The candidates of ${id} have changed. Call get_object, and choose again.`);
}

/** The candidates that the caller was last shown under these numbers. */
function chosen(review: Asset, indices: number[]): Candidate[] {
  const { candidates, candidatesChanged: hasChanged, missing } = detailsOf(review);
  if (missing) throw missingUpstream(review);
  if (review.status === "processing") {
    throw new Failure(
      "resource_not_ready",
      "The candidates are still being drawn. Wait for them with get_object.",
    );
  }
  a.refuseIf(review.status !== "review", `The object ${review.id} has no candidates to choose from.`);
  if (hasChanged) throw candidatesChanged(review.id);
  return [...new Set(indices)].map((index) => {
    const found = candidates.find((candidate) => candidate.index === index);
    if (found) return found;
    throw invalidArgument(`There is no candidate ${index}. Call get_object for those that are left.`);
  });
}

function refuseKept(review: Asset, ids: string[]): void {
  const kept = detailsOf(review).candidates.find(({ id, keptAs }) => keptAs && ids.includes(id));
  a.refuseIf(
    kept,
    `Candidate ${kept?.index} has been kept already, as ${kept?.keptAs}. Call get_object for those that are left.`,
  );
}

/** Takes kept candidates out of their review. `after` is the review as PixelLab has it now, if that could be read. */
async function markKept({ app, job: { data } }: Selection, items: Item[], after?: Snapshot): Promise<void> {
  await changeAsset(app.db, data.reviewId, (review) => {
    const known = detailsOf(review).candidates;
    const keptAs = ({ id }: Candidate): string | undefined => items.find(({ name }) => name === id)?.assetId;
    // Candidates that were read anew since the choice have other ids, and lack these already.
    if (review.revision !== data.revision || !known.some((one) => keptAs(one) && !one.keptAs)) return;
    const candidates = known.map((candidate) => ({
      ...candidate,
      keptAs: candidate.keptAs ?? keptAs(candidate),
    }));
    setDetails(review, { candidates, refreshedAt: undefined });
    review.files = review.files.filter(({ path }) =>
      !items.some(({ name }) => path === `candidates/${name}`)
    );
    if (after) takeSnapshot(review, after, app.clock.now());
  });
}

async function readKept(batch: Selection, item: Item, id: string): Promise<Yield[] | undefined> {
  const snapshot = await pixelLab(batch.app).sprite(batch.key.secret, { kind: "object", id });
  if (snapshot?.status !== "completed") return undefined;
  await markKept(batch, [item]);
  return await yieldOf(batch, item, snapshot, { isState: false });
}

/** A kept object exists at once, so it is followed only if it cannot be read now. */
async function firstLook(batch: Selection, item: Item, id: string): Promise<Outcome> {
  const yields = await readKept(batch, item, id).catch(() => undefined);
  return yields
    ? { state: "made", yields, receipt: { id } }
    : { state: "accepted", receipt: { id }, upstreamId: id };
}

/** The next choice is checked against the record, so it is brought up to date before the objects are read. */
async function recordKept(batch: Selection, id: string): Promise<void> {
  const after = await pixelLab(batch.app).sprite(batch.key.secret, { kind: "object", id }).catch(() =>
    undefined
  );
  await markKept(batch, batch.items, after);
}

async function reconcile(batch: Selection, rivals: () => Promise<Rival[]>): Promise<Record<string, Outcome>> {
  const { app, key, job, items } = batch;
  const sentAt = items[0]?.request?.sentAt ?? 0;
  const before = note.parse(items[0]?.note);
  const now = await pixelLab(app).sprite(key.secret, { kind: "object", id: before.reviewId });
  if ((now?.candidates.length ?? 0) > before.candidatesLeft - items.length) return {};
  const found = await findUnrecorded(batch, {
    kind: "object",
    // A kept candidate may carry the time at which it was drawn.
    from: job.data.drawnAt - MINUTE,
    until: sentAt + INTAKE_MS,
    rivals,
    matches: (row) => row.status === "completed" && row.directionCount === 1 && row.prompt === before.prompt,
  });
  if (found.length !== items.length) return {};
  await recordKept(batch, before.reviewId);
  const outcomes = items.map(async (
    item,
    i,
  ) => [item.name, await firstLook(batch, item, found[i]?.id ?? "")]);
  return Object.fromEntries(await Promise.all(outcomes));
}

export const selectFrames = defineOperation({
  name: "pixellab_selection",
  pool: pixelLabPool,
  args: selectionArguments,
  input,
  async plan({ object_id, indices, common_tag, name }, planning) {
    const review = await planning.asset(object_id, "object");
    const tag = common_tag || undefined;
    const picks = chosen(review, indices).map((candidate) => ({
      ...candidate,
      assetId: crypto.randomUUID(),
    }));
    const ids = picks.map(({ id }) => id);
    const nameOf = (position: number): string | undefined =>
      name && picks.length > 1 ? `${name} ${position + 1}` : name || review.name;
    return {
      input: { reviewId: review.id, revision: review.revision, drawnAt: review.createdAt, tag },
      what: review.name ?? review.description,
      identity: { review: review.id, revision: review.revision, ids: ids.toSorted(), tag, name },
      items: picks.map(({ id, assetId }) => ({ name: id, assetId, price: FREE })),
      batching: "all",
      creates: picks.map(({ assetId }, position) => ({
        id: assetId,
        kind: "object" as const,
        name: nameOf(position),
        description: review.description,
        tags: tag ? [tag] : [],
        parents: [review.id],
        details: { direction_count: 1 },
      })),
      sources: [review.id],
      // A kept candidate looks like any other object of its description.
      signature: signatureOf("object", review.description),
      free: true,
      // Only now, since a call that is sent again must get its first job and not a refusal.
      admit: async (tx) => refuseKept(await getAsset(tx, review.id) ?? review, ids),
    };
  },
  async request(batch) {
    const { app, key, job: { data }, items } = batch;
    const review = await getAsset(app.db, data.reviewId);
    if (review?.revision !== data.revision) throw candidatesChanged(data.reviewId);
    refuseKept(review, items.map(({ name }) => name));
    const reviewId = requireUpstreamId(review);
    const snapshot = await pixelLab(app).sprite(key.secret, { kind: "object", id: reviewId });
    if (!snapshot) throw missingUpstream(review);
    const numbered = matchCandidates(detailsOf(review).candidates, snapshot);
    const indices = items.flatMap(({ name }) => numbered?.find(({ id }) => id === name)?.upstreamIndex ?? []);
    if (indices.length < items.length) {
      await changeAsset(app.db, review.id, (stored) => takeSnapshot(stored, snapshot, app.clock.now()));
      throw candidatesChanged(review.id);
    }
    return {
      note: { reviewId, prompt: snapshot.prompt, candidatesLeft: snapshot.candidates.length },
      async send(report): Promise<void> {
        const ids = await pixelLab(app).selectFrames(key.secret, reviewId, indices, data.tag);
        // If this write fails, reading each object records the same.
        await recordKept(batch, reviewId).catch(() => undefined);
        await Promise.all(
          items.map(async (item, i) => report(item.name, await firstLook(batch, item, ids[i] ?? ""))),
        );
      },
    };
  },
  follow: (batch, item) =>
    followJob(batch, item, {}, () => readKept(batch, item, receipt.parse(item.receipt).id)),
  reconcile,
  output: z.object({
    id: z.string().optional(),
    created_ids: z.array(z.string()).optional().describe("The new objects."),
    next: z.string(),
  }),
  view({ data, items }) {
    const kept = items.filter(({ receipt }) => receipt !== undefined).flatMap(({ assetId }) => assetId ?? []);
    const next = kept.length > 0
      ? "The rest stay in review. Call get_object on it before choosing again."
      : "Call check_generation with this jobId for the new ids.";
    return { id: data.reviewId, created_ids: unlessEmpty(kept), next };
  },
});
