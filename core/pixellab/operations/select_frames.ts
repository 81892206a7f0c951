/** Keeping candidates is free, but makes objects whose ids must not be lost, so it is an operation. */
import { z } from "zod";
import { briefly } from "../../../common/listing.ts";
import type { FetchedSprite } from "../../../clients/pixellab/sprites.ts";
import { MINUTE } from "../../../common/clock.ts";
import { Failure, invalidArgument } from "../../../common/errors.ts";
import { unlessEmpty } from "../../../common/lists.ts";
import { assetsToShow, showTiles } from "../../cards/tiles.ts";
import { defineOperation } from "../../jobs/engine.ts";
import { FREE, type Item } from "../../jobs/item.ts";
import type { Batch, Outcome, Rival, Yield } from "../../jobs/operation.ts";
import type { Asset } from "../../library/asset.ts";
import { changeAsset, getAsset } from "../../library/records.ts";
import { adoptPixelLabAsset } from "../adoption.ts";
import { type Choice, doubtfulLinks, keepAtPixelLab, offersAny } from "../candidates.ts";
import { followJob } from "../follow.ts";
import { findUnrecorded, INTAKE_MS } from "../lost_replies.ts";
import { takeFetched } from "../fetched_sprite.ts";
import { type Candidate, detailsOf, missingUpstream, requireUpstreamId, setDetails } from "../sprite.ts";
import { pixelLab, pixelLabPool } from "../upstream.ts";
import * as a from "./arguments.ts";
import { signatureOf, yieldOf } from "./creation.ts";

export const selectionArguments = z.object({
  object_id: a.objectId,
  indices: z.array(z.number().int().min(0)).min(1).max(64),
  common_tag: briefly(a.text(50, "A tag for all the new objects.")),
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
const note = z.object({
  reviewId: z.string(),
  prompt: z.string(),
  candidatesLeft: z.number(),
  doubtful: z.array(z.string()),
});

type Selection = Batch<z.infer<typeof input>>;

function candidatesChanged(id: string): Failure {
  return invalidArgument(`The candidates of ${id} have changed. Call get_object, and choose again.`);
}

/** The candidates with these numbers. */
function chosen(review: Asset, indices: number[]): Candidate[] {
  const { candidates, missing } = detailsOf(review);
  if (missing) throw missingUpstream(review);
  if (review.status === "processing") {
    throw new Failure(
      "resource_not_ready",
      "The candidates are still being drawn. Wait for them with get_object.",
    );
  }
  a.refuseIf(review.status !== "review", `The object ${review.id} has no candidates to choose from.`);
  return [...new Set(indices)].map((index) => {
    const found = candidates.find(({ id }) => id === String(index));
    if (found) return found;
    throw invalidArgument(
      `There is no candidate ${index}: they may have changed. Call get_object for those that are left.`,
    );
  });
}

function refuseKept(review: Asset, ids: string[]): void {
  const kept = detailsOf(review).candidates.find(({ id, keptAs }) => keptAs && ids.includes(id));
  a.refuseIf(
    kept,
    `Candidate ${kept?.id} has been kept already, as ${kept?.keptAs}. Call get_object for those that are left.`,
  );
}

/** Takes candidates out of their review. `keptAs` has the asset that each became, by its id. */
async function markKept(
  { app, job: { data } }: Selection,
  keptAs: Map<string, string | undefined>,
  after?: FetchedSprite,
): Promise<void> {
  await changeAsset(app.db, data.reviewId, (review) => {
    const known = detailsOf(review).candidates;
    // Candidates that were read anew since the choice have other ids, and lack these already.
    if (review.revision !== data.revision || !known.some((one) => keptAs.has(one.id) && !one.keptAs)) return;
    const candidates = known.map((one) => ({ ...one, keptAs: one.keptAs ?? keptAs.get(one.id) }));
    setDetails(review, { candidates, refreshedAt: undefined });
    review.files = review.files.filter(({ path }) => !keptAs.has(path.replace("candidates/", "")));
    if (after) takeFetched(review, after, app.clock.now());
  });
}

function assetsOf(items: Item[]): Map<string, string | undefined> {
  return new Map(items.map(({ name, assetId }) => [name, assetId]));
}

async function readKept(batch: Selection, item: Item, id: string): Promise<Yield[] | undefined> {
  const fetched = await pixelLab(batch.app).sprite(batch.key.secret, { kind: "object", id });
  if (fetched?.status !== "completed") return undefined;
  await markKept(batch, assetsOf([item]));
  return await yieldOf(batch, item, fetched, { isState: false });
}

/** A kept object exists at once, so it is followed only if it cannot be read now. */
async function firstLook(batch: Selection, item: Item, id: string): Promise<Outcome> {
  const yields = await readKept(batch, item, id).catch(() => undefined);
  return yields
    ? { state: "made", yields, receipt: { id } }
    : { state: "accepted", receipt: { id }, upstreamId: id };
}

async function keep(
  batch: Selection,
  choice: Choice,
  report: (item: string, outcome: Outcome) => void,
  byPosition = false,
): Promise<void> {
  const { app, job, items } = batch;
  const { objects, after } = await keepAtPixelLab(batch, choice, byPosition);
  const kept = items.filter(({ name }) => objects.has(name));
  // One that PixelLab kept in place of another is an object now, and must not be lost.
  const strays = [...objects].filter(([id]) => !choice.wanted.includes(id));
  // If these writes fail, the review is read anew before the next choice.
  await Promise.allSettled([
    markKept(batch, new Map([...assetsOf(kept), ...strays]), after),
    ...strays.map(([, id]) => adoptPixelLabAsset(app, job.owner, id)),
  ]);
  await Promise.all(
    kept.map(async (item) => report(item.name, await firstLook(batch, item, objects.get(item.name) ?? ""))),
  );
  const wanted = choice.wanted.filter((id) => !objects.has(id));
  if (wanted.length === 0 || byPosition) return;
  await keep(
    batch,
    { ...choice, offered: choice.offered.filter(({ id }) => !objects.has(id)), wanted },
    (name, outcome) =>
      report(name, outcome.state === "made" ? { ...outcome, value: strays.map(([, id]) => id) } : outcome),
    true,
  );
}

async function reconcile(batch: Selection, rivals: () => Promise<Rival[]>): Promise<Record<string, Outcome>> {
  const { app, key, job, items } = batch;
  const sentAt = items[0]?.request?.sentAt ?? 0;
  const before = note.parse(items[0]?.note);
  const now = await pixelLab(app).sprite(key.secret, { kind: "object", id: before.reviewId });
  if ((now?.candidates.length ?? 0) > before.candidatesLeft - items.length) return {};
  if (offersAny(now, before.doubtful)) return {};
  const found = await findUnrecorded(batch, {
    kind: "object",
    // A kept candidate may carry the time at which it was drawn.
    from: job.data.drawnAt - MINUTE,
    until: sentAt + INTAKE_MS,
    rivals,
    matches: (row) => row.status === "completed" && row.directionCount === 1 && row.prompt === before.prompt,
  });
  if (found.length !== items.length) return {};
  await markKept(batch, assetsOf(items), now);
  // They were asked for, and so made, in the order of their ids.
  const outcomes = items.toSorted((a, b) => Number(a.name) - Number(b.name))
    .map(async (item, i) => [item.name, await firstLook(batch, item, found[i]?.id ?? "")]);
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
    const fetched = await pixelLab(app).sprite(key.secret, { kind: "object", id: reviewId });
    if (!fetched) throw missingUpstream(review);
    const left = detailsOf(review).candidates.filter(({ keptAs }) => !keptAs);
    if (left.length !== fetched.candidates.length) {
      await changeAsset(app.db, review.id, (stored) => takeFetched(stored, fetched, app.clock.now()));
      throw candidatesChanged(review.id);
    }
    const offered = fetched.candidates.map((candidate, i) => ({ ...candidate, id: left[i]?.id ?? "" }));
    const choice = { reviewId, offered, wanted: items.map(({ name }) => name), tag: data.tag };
    return {
      note: {
        reviewId,
        prompt: fetched.prompt,
        candidatesLeft: left.length,
        doubtful: doubtfulLinks(choice),
      },
      send: (report) => keep(batch, choice, report),
    };
  },
  follow: (batch, item) =>
    followJob(batch, item, {}, () => readKept(batch, item, receipt.parse(item.receipt).id)),
  reconcile,
  output: z.object({
    id: z.string().optional(),
    created_ids: z.array(z.string()).optional().describe("The new objects."),
    also_kept: z.array(z.string()).optional().describe(
      "Neighbours that PixelLab kept by mistake, at no cost.",
    ),
    next: z.string(),
  }),
  async view({ data, items }, context) {
    const kept = items.filter(({ receipt }) => receipt !== undefined).flatMap(({ assetId }) => assetId ?? []);
    await showTiles(context, await assetsToShow(context, kept));
    const next = kept.length > 0
      ? "The rest stay in review, under the same numbers."
      : "Call check_generation with this jobId for the new ids.";
    const strays = new Set(items.flatMap(({ value = [] }) => z.array(z.string()).parse(value)));
    return { id: data.reviewId, created_ids: unlessEmpty(kept), also_kept: unlessEmpty([...strays]), next };
  },
});
