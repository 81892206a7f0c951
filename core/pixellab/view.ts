/** A sprite as the getters and lists show it. */
import { z } from "zod";
import { templatesOf } from "../../clients/pixellab/templates.ts";
import { isoTime } from "../../common/clock.ts";
import { unlessEmpty } from "../../common/lists.ts";
import type { ToolContext } from "../context.ts";
import { isUnfinished } from "../jobs/item.ts";
import type { Asset, AssetFile } from "../library/asset.ts";
import { type Animation, animationsOf, filesIn } from "../library/parts.ts";
import { fileLink } from "../library/files.ts";
import { spriteKind } from "./receipt.ts";
import { detailsOf, directionsOfSprite, failuresOf, isSprite, upstreamOf } from "./sprite.ts";
import { pixelLab } from "./upstream.ts";
import { isSettled, type SpriteJob } from "./waiting.ts";

const DESCRIPTION_SHOWN = 200;
const MAY_YET_SHOW =
  "Those under unknown may be paid for and still being drawn. Look again until done is true before you ask for them again.";
const NEVER_SHOWED =
  "Not all was made: those under unknown never showed, and may be paid for. Ask for them again.";

const strings = z.array(z.string());
const part = { animation: z.string().optional(), direction: z.string().optional() };

const facts = {
  name: z.string().optional(),
  width: z.number().optional(),
  height: z.number().optional(),
  direction_count: z.number().optional(),
  tags: strings.optional(),
  only_our_copy: z.boolean().optional().describe("PixelLab no longer has it, so nothing can be added to it."),
};

export const spriteOutput = z.object({
  kind: spriteKind,
  id: z.string(),
  status: z.string().describe("Of the base sprite: processing, completed, review, failed or unknown."),
  done: z.boolean().describe("Nothing is running or queued, animations included."),
  ...facts,
  state_name: z.string().optional(),
  progress: z.number().optional(),
  error: z.string().optional(),
  animations: z.array(z.object({
    name: z.string(),
    group_id: z.string(),
    type: z.string().optional(),
    frame_count: z.number().optional(),
    directions: z.array(z.object({
      direction: z.string(),
      frame_count: z.number().optional(),
      url_template: z.string().optional().describe("{i} runs from 0 to frame_count - 1."),
      urls: strings.optional(),
    })),
  })).optional(),
  pending: z.array(z.object({ ...part, progress: z.number().optional() })).optional(),
  failed: z.array(z.object({ ...part, reason: z.string().optional() })).optional(),
  unknown: z.array(z.object(part)).optional().describe("Their reply was lost, so they may yet be drawn."),
  queued_jobs: strings.optional().describe("Jobs on this asset that are waiting to be sent."),
  candidates: z.array(z.object({ index: z.number(), url: z.string().optional() })).optional(),
  next: z.string().optional(),
  description: z.string().optional(),
  view: z.string().optional(),
  state_group_id: z.string().optional(),
  pixellab_id: z.string().optional(),
  templates: strings.optional(),
  rotations: z.array(z.object({ direction: z.string(), url: z.string().optional() })).optional(),
  download_url: z.string().optional(),
  spritesheet_url: z.string().optional(),
});

export const listedSprite = z.object({
  id: z.string(),
  status: z.string(),
  ...facts,
  description: z.string().optional(),
  animation_count: z.number().optional(),
  preview_url: z.string().optional(),
  created_at: z.string(),
});

export type SpriteView = z.input<typeof spriteOutput>;

function factsOf(asset: Asset): Pick<SpriteView, keyof typeof facts> {
  const { name, width, height, tags } = asset;
  const { direction_count, missing } = detailsOf(asset);
  const count = asset.status === "review" ? undefined : direction_count;
  const onlyOurs = missing && asset.status !== "failed";
  return {
    name,
    width,
    height,
    direction_count: count,
    tags: unlessEmpty(tags),
    only_our_copy: onlyOurs || undefined,
  };
}

/** PixelLab's links need no server of ours. But they may be dead, and a candidate's may pass to another. */
function linkTo(context: ToolContext, asset: Asset, file: AssetFile | undefined): string | undefined {
  const prefersOurs = detailsOf(asset).missing || asset.status === "review";
  return file && prefersOurs ? fileLink(context, asset, file)?.url : file?.urls?.[0];
}

function viewAnimation(
  asset: Asset,
  { name, group, type, files }: Animation,
  isFull: boolean,
): NonNullable<SpriteView["animations"]>[number] {
  const order = directionsOfSprite(asset);
  const made = [...files].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
  const [frames, otherFrames] = new Set(made.map(([, file]) => file.frames));
  const directions = made.map(([direction, { frames, urls }]) => {
    if (!isFull) return { direction, frame_count: otherFrames && frames };
    const links = urls?.[0]?.includes("{i}") ? { url_template: urls[0] } : { urls };
    return { direction, frame_count: frames, ...links };
  });
  const frame_count = otherFrames ? undefined : frames;
  return { name, group_id: group, type: isFull ? type : undefined, frame_count, directions };
}

function workOf(asset: Asset, jobs: SpriteJob[]): Pick<SpriteView, "progress" | "pending" | "queued_jobs"> {
  const creation = jobs.find(({ job }) => job.id === asset.jobId)?.job;
  const pending = jobs.filter(({ job }) => job !== creation).flatMap(({ job }) =>
    job.items.filter((item) => isUnfinished(item) && item.state !== "waiting")
      .map(({ name, percent }) => ({ animation: job.what, direction: name, progress: percent }))
  );
  const queued = jobs.filter(({ job }) => job.items.some(({ state }) => state === "waiting"));
  return {
    progress: creation?.items[0]?.percent,
    pending: unlessEmpty(pending),
    queued_jobs: unlessEmpty(queued.map(({ job }) => job.id)),
  };
}

function failedOf(asset: Asset): SpriteView["failed"] {
  const failures = failuresOf(asset).filter(({ mayExist }) => !mayExist);
  // Directions that failed together have one reason, which is given once.
  return unlessEmpty(failures.map(({ what, item, reason }, i) => {
    const isRepeat = failures[i - 1]?.what === what && failures[i - 1]?.reason === reason;
    return { animation: what, direction: item || undefined, reason: isRepeat ? undefined : reason };
  }));
}

function detailsInFull(context: ToolContext, asset: Asset): Partial<SpriteView> {
  const { view, state_group_id, state_name, body } = detailsOf(asset);
  const upstream = isSprite(asset) && asset.status === "completed" ? upstreamOf(asset) : undefined;
  const links = upstream && pixelLab(context.app).downloadLinks(upstream);
  const rotations = Array.from(filesIn(asset, "rotations"), ([direction, file]) => ({
    direction,
    url: linkTo(context, asset, file),
  }));
  return {
    ...{ description: asset.description, view, state_group_id, state_name },
    pixellab_id: asset.upstream?.id,
    templates: unlessEmpty(templatesOf(body ?? "")),
    rotations: unlessEmpty(rotations),
    download_url: links?.archive,
    spritesheet_url: links?.spritesheet,
  };
}

/** `jobs` are its open ones. Links come only in full, since the model pays for every byte. */
export function viewSprite(
  context: ToolContext,
  asset: Asset,
  jobs: SpriteJob[],
  isFull: boolean,
): SpriteView {
  const { id, status, error, parents } = asset;
  const details = detailsOf(asset);
  const files = filesIn(asset, "candidates");
  const candidates = details.candidates.filter(({ id }) => files.has(id))
    .map(({ id }) => ({
      index: Number(id),
      url: isFull ? linkTo(context, asset, files.get(id)) : undefined,
    }));
  const done = isSettled(context.app, asset);
  const unknown = failuresOf(asset).filter(({ mayExist }) => mayExist)
    .map(({ what, item }) => ({ animation: what, direction: item || undefined }));
  const next = done && asset.files.length > 0 ? "See view_asset." : undefined;
  const ifUnknown = done ? NEVER_SHOWED : MAY_YET_SHOW;
  return {
    ...{ kind: spriteKind.parse(asset.kind), id, status, done, error },
    ...factsOf(asset),
    // The candidates of a review take up nearly all of its kilobyte.
    ...status === "review" && !isFull && { name: undefined, tags: undefined },
    state_name: parents.length > 0 ? details.state_name : undefined,
    ...workOf(asset, jobs),
    animations: unlessEmpty(animationsOf(asset).map((animation) => viewAnimation(asset, animation, isFull))),
    failed: failedOf(asset),
    unknown: unlessEmpty(unknown),
    candidates: unlessEmpty(candidates),
    next: unknown.length > 0 ? ifUnknown : next,
    ...isFull && detailsInFull(context, asset),
  };
}

export function viewListed(
  context: ToolContext,
  asset: Asset,
  isFull: boolean,
): z.input<typeof listedSprite> {
  const { id, status, description, createdAt, files } = asset;
  return {
    id,
    status,
    ...factsOf(asset),
    description: description.slice(0, DESCRIPTION_SHOWN).toWellFormed() || undefined,
    animation_count: status === "completed" ? animationsOf(asset).length : undefined,
    preview_url: isFull ? linkTo(context, asset, files.find(({ frames }) => !frames)) : undefined,
    created_at: isoTime(createdAt),
  };
}
