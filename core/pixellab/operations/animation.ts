/** What animating a character and animating an object share. Each direction is an item. */
import { z } from "zod";
import type { BackgroundJob } from "../../../clients/pixellab/background_job.ts";
import { isRefusal, PixelLabRefusal, unbilledFailure } from "../../../clients/pixellab/refusals.ts";
import type { AnimationTarget, Pictures, Submission } from "../../../clients/pixellab/requests.ts";
import {
  animationResult,
  type FetchedAnimation,
  type FetchedSprite,
} from "../../../clients/pixellab/sprites.ts";
import type { AssetKind } from "../../../clients/pixellab/vocabulary.ts";
import { Failure } from "../../../common/errors.ts";
import { unlessEmpty } from "../../../common/lists.ts";
import type { App } from "../../app.ts";
import { isUpstream, type Item } from "../../jobs/item.ts";
import type { Job } from "../../jobs/kind.ts";
import type { Batch, Outcome, PaidRequest, Planning, Rival, Yield } from "../../jobs/operation.ts";
import { getJob } from "../../jobs/records.ts";
import type { Asset } from "../../library/asset.ts";
import { filesIn } from "../../library/parts.ts";
import { getAsset } from "../../library/records.ts";
import { followJob } from "../follow.ts";
import { type Receipt, receiptOutput, viewReceipt } from "../receipt.ts";
import { animationFile } from "../fetched_sprite.ts";
import { detailsOf, missingUpstream, requireUpstreamId, setDetails } from "../sprite.ts";
import { pixelLab } from "../upstream.ts";
import { type AnimationInput, animationInput, type Motion, planAnimation } from "./animation_plan.ts";
import { definePixelLabOperation, type PixelLabOperation } from "./define.ts";
import { type ImageArguments, picturesOf } from "./images.ts";

const receipt = z.object({
  jobId: z.string().optional(),
  group: z.string().optional(),
  generations: z.number().optional(),
});

/** How the sprite stood before a request, to tell what the request added. */
const note = z.object({
  spriteId: z.string(),
  group: z.string().optional(),
  /** The groups that had the same name. */
  namesakes: z.array(z.string()),
  /** The first frame of each direction that the group had. */
  replaced: z.record(z.string(), z.string()),
  /** How many failed jobs PixelLab listed, for a request that gets no job ids. */
  failedJobs: z.number().optional(),
});

type AnimationBatch = Batch<AnimationInput>;

function groupOfItem({ receipt: given }: Item): string | undefined {
  return receipt.safeParse(given).data?.group;
}

/** A group in which every direction failed may not exist, so only one with something in it is joined. */
function groupOf({ data, items }: Job<AnimationInput>): string | undefined {
  const inGroup = items.filter(({ state }) => state === "accepted" || state === "made" || state === "done");
  return data.group ?? inGroup.map(groupOfItem).find(Boolean);
}

/** Without a name of its own, a custom animation goes by `custom-` and the start of its description. */
function isNamesake({ name, type }: AnimationInput, animation: FetchedAnimation): boolean {
  if (animation.name === name) return true;
  return animation.name === animation.type && animation.type === type;
}

function yieldOf({ app, job }: AnimationBatch, direction: string, group: string, links: string[]): Yield {
  const { assetId, name, type, replaces } = job.data;
  return {
    asset: assetId,
    files: [animationFile(group, direction, links)],
    edit(asset): void {
      const { animations } = detailsOf(asset);
      const known = animations.find((animation) => animation.group === group);
      if (!known) animations.push({ group, name, type, jobId: job.id });
      else if (replaces.includes(direction)) known.redrawnAt = job.createdAt;
      setDetails(asset, {
        animations,
        // PixelLab's list of animations can lag, and a look at it now could take this one away again.
        refreshedAt: app.clock.now(),
      });
    },
  };
}

/** The groups that other jobs of ours have made or are making on the sprite. */
async function groupsOfOthers({ app, job }: AnimationBatch): Promise<string[]> {
  const asset = await getAsset(app.db, job.data.assetId);
  if (!asset) return [];
  const others = await Promise.all(
    asset.openJobs.filter((id) => id !== job.id).map((id) => getJob(app.db, id)),
  );
  const made = detailsOf(asset).animations.filter(({ jobId }) => jobId && jobId !== job.id);
  const running = others.flatMap((other) => other?.items.flatMap((item) => groupOfItem(item) ?? []) ?? []);
  return [...made.map(({ group }) => group), ...running];
}

/** The item's frames, if the sprite shows them and they can only be the item's. */
async function findFrames(
  batch: AnimationBatch,
  item: Item,
  { animations }: FetchedSprite,
): Promise<{ group: string; links: string[] } | undefined> {
  const before = note.parse(item.note);
  const group = groupOfItem(item) ?? before.group;
  const taken = group ? [] : [...before.namesakes, ...await groupsOfOthers(batch)];
  const [only, ...others] = animations.filter((animation) =>
    group
      ? animation.group === group
      : isNamesake(batch.job.data, animation) && !taken.includes(animation.group)
  );
  const links = only?.directions.get(item.name);
  if (!only || !links || others.length > 0 || links[0] === before.replaced[item.name]) return undefined;
  return { group: only.group, links };
}

/** A failure shows only in a job, or else as a new row in the MCP getter's list. */
async function failureWithoutJob({ app, key }: AnimationBatch, item: Item): Promise<Failure | undefined> {
  const { spriteId, failedJobs: known } = note.parse(item.note);
  if (known === undefined) return undefined;
  const { failedJobs } = await pixelLab(app).characterNotes(key.secret, spriteId);
  const row = failedJobs.slice(known).find((row) => row.split(/[^a-z-]+/).includes(item.name));
  // The row may be another animation's, so it is no proof that this one was free.
  return row ? new Failure("upstream_error", unbilledFailure(row).message) : undefined;
}

async function collect(
  batch: AnimationBatch,
  item: Item,
  job: BackgroundJob | undefined,
): Promise<Yield[] | Failure | undefined> {
  const { app, key, job: { data: { kind } } } = batch;
  const result = animationResult.safeParse(job?.result).data;
  const group = groupOfItem(item) ?? result?.group;
  if (result && group) return [yieldOf(batch, item.name, group, result.frames)];
  const fetched = await pixelLab(app).sprite(key.secret, { kind, id: note.parse(item.note).spriteId });
  if (!fetched) {
    return new Failure("resource_not_found", `The ${kind} was deleted while it was being animated.`);
  }
  const found = await findFrames(batch, item, fetched);
  return found ? [yieldOf(batch, item.name, found.group, found.links)] : await failureWithoutJob(batch, item);
}

async function follow(batch: AnimationBatch, item: Item): Promise<Outcome> {
  const work = receipt.parse(item.receipt);
  const outcome = await followJob(batch, item, work, (job) => collect(batch, item, job));
  if (outcome.state !== "made") return outcome;
  // A receipt may name no group, and the directions still to be sent need it.
  const [, group] = outcome.yields?.[0]?.files?.[0]?.path.split("/") ?? [];
  return { ...outcome, receipt: { ...work, group } };
}

async function reconcile(
  batch: AnimationBatch,
  rivals: () => Promise<Rival[]>,
): Promise<Record<string, Outcome>> {
  const { app, key, job, items } = batch;
  const spriteId = note.safeParse(items[0]?.note).data?.spriteId;
  const fetched = spriteId && await pixelLab(app).sprite(key.secret, { kind: job.data.kind, id: spriteId });
  if (!fetched || (await rivals()).length > 0) return {};
  const outcomes: Record<string, Outcome> = {};
  for (const item of items) {
    const found = await findFrames(batch, item, fetched);
    if (!found) continue;
    const yields = [yieldOf(batch, item.name, found.group, found.links)];
    outcomes[item.name] = { state: "made", yields, receipt: { group: found.group } };
  }
  return outcomes;
}

async function prepare(
  { app, key, job, items }: AnimationBatch,
  sprite: Asset,
  submissionFor: (target: AnimationTarget) => Submission,
): Promise<PaidRequest> {
  const client = pixelLab(app);
  const [id, group] = [requireUpstreamId(sprite), groupOf(job)];
  const fetched = await client.sprite(key.secret, { kind: job.data.kind, id });
  if (!fetched) throw missingUpstream(sprite);
  if (fetched.status === "processing") {
    throw new PixelLabRefusal("not_ready", "PixelLab is still drawing it.");
  }
  const submission = submissionFor({ id, group, directions: items.map(({ name }) => name) });
  const had = fetched.animations.find((animation) => animation.group === group)?.directions ?? [];
  const before: z.input<typeof note> = {
    spriteId: id,
    group,
    namesakes: fetched.animations.filter((one) => isNamesake(job.data, one)).map((one) => one.group),
    replaced: Object.fromEntries(Array.from(had, ([direction, links]) => [direction, links[0] ?? ""])),
    failedJobs: "tool" in submission
      ? (await client.characterNotes(key.secret, id)).failedJobs.length
      : undefined,
  };
  return {
    note: before,
    async send(report): Promise<void> {
      const { started, generations, ...reply } = await client.animate(key.secret, submission).catch(
        (error: unknown) => {
          // PixelLab may know a group only once one of its directions is stored.
          const isEarly = isRefusal(error, "not_found") && group !== undefined && !job.data.group;
          throw isEarly ? new PixelLabRefusal("not_ready", error.message) : error;
        },
      );
      for (const { name } of items) {
        const accepted = { jobId: started.get(name), group: reply.group ?? group, generations };
        if (started.has(name)) {
          report(name, { state: "accepted", receipt: accepted });
        } else {
          const failure = new PixelLabRefusal("slots", "PixelLab had no free slot.");
          report(name, { state: "failed", failure });
        }
      }
    },
  };
}

/** Judged by its own directions, so that deleting one animation does not make a resent call for another new work. */
async function isCurrent(job: Job<AnimationInput>, { db }: App): Promise<boolean> {
  const asset = await getAsset(db, job.data.assetId);
  if (!asset) return false;
  // A call that names its group pays only for what the group lacks, so asking again is how to fill the gaps.
  const hasGaps = job.state === "done" && job.items.some(({ state }) => state === "failed");
  if (hasGaps && job.data.group && job.data.replaces.length === 0) return false;
  const group = groupOf(job);
  const animation = detailsOf(asset).animations.find((animation) => animation.group === group);
  if ((animation?.redrawnAt ?? 0) > job.createdAt) return false;
  const files = filesIn(asset, `animations/${group}`);
  return job.items.every(({ name, state }) => state !== "done" || files.has(name));
}

function view(job: Job<AnimationInput>): Receipt {
  const named = (...states: Item["state"][]): string[] | undefined =>
    unlessEmpty(job.items.filter(({ state }) => states.includes(state)).map(({ name }) => name));
  return {
    ...viewReceipt(job, job.data.kind),
    animation_group_id: groupOf(job),
    directions: named("sent", "accepted", "made", "done"),
    queued_directions: named("waiting"),
    unsent_directions: named("failed"),
    unknown_directions: named("unknown"),
  };
}

export interface Animator<Args extends z.ZodObject, Request> {
  name: string;
  kind: AssetKind;
  args: Args;
  /** What is stored of the arguments. Parsing drops the rest, such as the images. */
  request: z.ZodType<Request>;
  design(args: z.output<Args>, images: ImageArguments, planning: Planning): Promise<Motion>;
  submission(target: AnimationTarget, request: Request, pictures: Pictures): Submission;
}

export function defineAnimation<Args extends z.ZodObject, Request>(
  animator: Animator<Args, Request>,
): PixelLabOperation<Args, AnimationInput & { request: Request }, typeof receiptOutput> {
  const { name, kind, args } = animator;
  return definePixelLabOperation<Args, AnimationInput & { request: Request }, typeof receiptOutput>({
    name,
    args,
    input: animationInput.extend({ request: animator.request }),
    async plan(given, images, planning) {
      const motion = await animator.design(given, images, planning);
      return planAnimation(kind, motion, animator.request.parse(motion.request), images);
    },
    // The directions of one animation must join the group that the first of them opened.
    maySend: (job) => groupOf(job) !== undefined || !job.items.some(isUpstream),
    request(batch) {
      const { job: { data }, images, sources: [sprite] } = batch;
      if (!sprite) throw new Error("An animation has no source");
      const pictures = picturesOf(images, data.references);
      return prepare(batch, sprite, (target) => animator.submission(target, data.request, pictures));
    },
    follow,
    reconcile,
    isCurrent,
    output: receiptOutput,
    view,
  });
}
