/** What REST and MCP both do with animations: one job per direction, gathered in a group. */
import { bill } from "./billing.ts";
import { demand } from "./faults.ts";
import { isSameSize, jobImage } from "./images.ts";
import { startJob } from "./jobs.ts";
import type { Animation, Asset, Clip, Maybe, Size } from "./model.ts";
import { framesOf } from "./pictures.ts";
import { longestSide, step } from "./prices.ts";
import { frameUrls, unstamped } from "./storage.ts";
import type { Visit, World } from "./world.ts";

export interface AnimationPlan extends Pick<Animation, "name" | "type" | "action"> {
  group: Animation | undefined;
  mode: string;
  directions: string[];
  /** How many are stored, the start pose included. */
  frames: number;
  canvas: Size;
  priceEach: number;
  fee?: number;
  failure?: string;
}

export const isGenerated = (mode: string): boolean => mode === "v3" || mode === "pixminimax";

function clipResult(world: World, asset: Asset, clip: Clip, mode: string): Record<string, unknown> {
  const images = framesOf(asset, clip).map((picture) => jobImage(world, picture));
  return {
    animation_id: clip.storageId,
    frame_count: clip.frames,
    storage_urls: { frames: frameUrls(world, asset, clip).map(unstamped) },
    // A template's `images` are only its first two frames.
    images: mode === "template" ? images.slice(0, 2) : images,
    quantized_images: images,
    generation_model: mode,
    saved_to_storage: true,
  };
}

/** Starts and bills the plan's directions. The caller has checked the balance and the slots. */
export function startAnimation(visit: Visit, asset: Asset, plan: AnimationPlan): [Animation, Clip[]] {
  const { world } = visit;
  const { name, type, action, directions, frames, canvas, failure } = plan;
  const group = plan.group ?? { groupId: crypto.randomUUID(), name, type, action, clips: [] };
  if (!plan.group) asset.animations.push(group);
  const clips = directions.map((direction) => {
    const expectedMs = world.durations.animate;
    const job = startJob(visit, { price: plan.priceEach, expectedMs, direction, failure });
    const clip = { direction, storageId: crypto.randomUUID(), action, frames, canvas, job };
    job.echo = {
      [`${asset.kind}_id`]: asset.id,
      direction,
      animation_group_id: group.groupId,
      animation_name: type,
    };
    job.result = () => clipResult(world, asset, clip, plan.mode);
    return clip;
  });
  group.clips.push(...clips);
  const purchase = { description: action, ids: [], parentId: asset.id, animationGroupId: group.groupId };
  bill(visit, { ...purchase, directions }, clips.map(({ job }) => job), plan.fee);
  return [group, clips];
}

/** Running or finished: a direction that failed may be asked for again. */
export function standingClips({ world }: Visit, clips: Clip[] = []): Clip[] {
  return clips.filter(({ job }) => world.stateOf(job) !== "failed");
}

export function namedGroup(asset: Asset, id: Maybe<string>): Animation | undefined {
  const group = asset.animations.find(({ groupId }) => groupId === id);
  demand(group || !id, `animation group ${id} not found`, 404);
  return group;
}

export function checkDirections(asset: Asset, directions: string[], status = 422): void {
  demand(directions.length > 0, "no directions to animate", status);
  const foreign = directions.find((direction) => !asset.directions.includes(direction));
  const available = asset.directions.join(", ");
  demand(foreign === undefined, `invalid direction '${foreign}' (available: ${available})`, status);
}

/** For a request that has a start frame or an end frame. A size is unknown if the frame came by URL. */
export function checkKeyFrames(mode: string, directions: string[], start?: Size, end?: Size): void {
  demand(isGenerated(mode), "start and end frames are not supported in this mode");
  demand(directions.length === 1, "start and end frames need exactly one direction");
  demand(!start || !end || isSameSize(start, end), "start and end frames must be the same size");
}

export function checkFrameCount(mode: string, { width, height }: Size, frames: number, status = 422): void {
  if (mode === "v3") {
    const isAllowed = frames % 2 === 0 && frames >= 4 && frames <= 16;
    demand(isAllowed, "frame_count must be an even number between 4 and 16", status);
    demand(width * height * frames <= 524_288, "width x height x frame_count must be at most 524288", status);
  }
  if (mode === "pixminimax") {
    const isAllowed = frames % 4 === 0 && frames >= 4 && frames <= 40;
    demand(isAllowed, "frame_count must be a multiple of 4, from 4 to 40", status);
  }
  if (mode === "skeleton-v3") demand(frames <= 15, "frame_count must be between 3 and 15", status);
}

export function proFrameCount(size: Size, asked: Maybe<number>): number {
  const allowed = step(longestSide(size), [[64, [16]], [128, [4, 9, 16]], [170, [9]]], []);
  const frames = asked ?? allowed.at(-1);
  demand(frames && allowed.includes(frames), `pro frame_count at this size must be one of [${allowed}]`, 400);
  return frames;
}

export interface AnimationQuery {
  animation_type?: Maybe<string>;
  animation_group_id?: Maybe<string>;
}

export function findAnimation(asset: Asset, query: AnimationQuery): Animation | undefined {
  const { animation_type: wanted, animation_group_id: id } = query;
  demand(wanted || id, "animation_type or animation_group_id is required", 400);
  const [animation, ...others] = asset.animations
    .filter(({ groupId, name, type }) => id ? groupId === id : name === wanted || type === wanted);
  demand(others.length === 0, `'${wanted}' is ambiguous; pass animation_group_id`, 409);
  return animation;
}

/** The group goes with its last clip. */
export function removeClips(asset: Asset, animation: Animation, removed: Clip[]): void {
  animation.clips = animation.clips.filter((clip) => !removed.includes(clip));
  asset.animations = asset.animations.filter(({ clips }) => clips.length > 0);
}

/** Deletes one direction, or all. Returns what went. */
export function deleteDirections(asset: Asset, animation: Animation, only: Maybe<string>): string[] {
  const removed = animation.clips.filter(({ direction }) => !only || direction === only);
  removeClips(asset, animation, removed);
  return [...new Set(removed.map(({ direction }) => direction))];
}
