/** The routes that animate a character or an object. */
import { z } from "zod";
import {
  checkDirections,
  checkFrameCount,
  checkKeyFrames,
  isGenerated,
  namedGroup,
  proFrameCount,
  removeClips,
  standingClips,
  startAnimation,
} from "../animations.ts";
import { checkBalance } from "../billing.ts";
import { demand, NO_JOB_STARTED, refusals } from "../faults.ts";
import { freeSlots } from "../jobs.ts";
import type { Animation, Asset, Maybe, Size } from "../model.ts";
import { directionPrice, ENHANCE_PROMPT_PRICE } from "../prices.ts";
import { TEMPLATES } from "../templates.ts";
import { ownAsset, type Visit, type World } from "../world.ts";
import * as f from "./fields.ts";
import { enhancement } from "./replies.ts";
import { type Params, route } from "./route.ts";

const GAITS = ["walking", "running", "full sprinting"];
const MOVES = [
  "idle breathing",
  "punch",
  "left punch",
  "high kick",
  "swoop kick",
  "uppercut",
  "two punch combo",
];

const Motion = f.body({
  directions: z.array(f.direction).nullish(),
  animation_group_id: z.guid().nullish(),
  custom_start_frame: f.image.nullish(),
  end_frame: f.image.nullish(),
  keep_first_frame: f.flag(true),
  enhance_prompt: f.flag(false),
  direction_prompts: z.record(f.direction, f.text(1, 1000)).nullish(),
  target_palette: f.palette,
});

const CharacterMotion = Motion.extend({
  character_id: z.string(),
  animation_name: z.string().nullish(),
  description: f.description.nullish(),
  action_description: z.string().nullish(),
  async_mode: z.boolean().nullish(),
  mode: z.enum(["template", "v3", "pro", "skeleton-v3", "pixminimax"]).nullish(),
  template_animation_id: z.string().nullish(),
  template_action: z.enum([...GAITS, ...MOVES]).nullish(),
  motion_adjustments: z.record(z.string(), z.number()).nullish(),
  frame_count: f.int(3, 40).nullish(),
  subject_description: f.text(1, 300).nullish(),
  initial_pose: f.text(1, 300).nullish(),
  text_guidance_scale: f.guidance.nullish(),
  outline: z.string().nullish(),
  shading: z.string().nullish(),
  detail: z.string().nullish(),
  isometric: z.boolean().nullish(),
  color_image: f.image.nullish(),
  force_colors: z.boolean().nullish(),
  seed: f.seed,
});
type CharacterMotion = z.output<typeof CharacterMotion>;

const ObjectMotion = Motion.extend({
  mode: z.enum(["pro", "v3", "pixminimax"]).default("v3"),
  animation_description: f.text(1, 1000).nullish(),
  display_name: z.string().nullish(),
  frame_count: z.int().nullish(),
  replace_existing: f.flag(false),
});

/** Generated frames leave room for the motion: 96 becomes 108, 92x92 becomes 92x104, and a skeleton's 64 becomes 96. */
function canvasFor({ switches }: World, mode: string, { width, height }: Size): Size {
  const grown = (side: number, share: number) =>
    Math.max(side, Math.min(256, side + 2 * Math.round(side * share / 2)));
  if (!switches.growCanvases) return { width, height };
  if (mode === "skeleton-v3") return { width: grown(width, 0.5), height: grown(height, 0.5) };
  if (mode === "v3") return { width: width % 8 ? width : grown(width, 1 / 8), height: grown(height, 1 / 8) };
  return { width, height };
}

function checkMotion(request: z.output<typeof Motion>, mode: string, directions: string[]): void {
  const start = f.sizeOfImage(request.custom_start_frame);
  const end = f.sizeOfImage(request.end_frame);
  if (start || end) checkKeyFrames(mode, directions, start, end);
  demand(!request.enhance_prompt || mode === "v3", "enhance_prompt needs mode='v3'");
  demand(
    !request.direction_prompts || isGenerated(mode),
    "direction_prompts needs mode 'v3' or 'pixminimax'",
  );
  demand(!(request.direction_prompts && request.enhance_prompt), "direction_prompts excludes enhance_prompt");
}

function groupToExtend(visit: Visit, asset: Asset, id: Maybe<string>): Animation | undefined {
  const group = namedGroup(asset, id);
  const isGone = group && visit.world.switches.failedGroups === "gone" &&
    !standingClips(visit, group.clips).length;
  demand(!isGone, `animation group ${id} not found`, 404);
  return group;
}

function takenDirections(visit: Visit, group: Animation | undefined): string[] {
  const { world } = visit;
  return standingClips(visit, group?.clips)
    .filter(({ job }) => world.switches.runningDirectionConflicts || world.stateOf(job) === "completed")
    .map(({ direction }) => direction);
}

function checkConflicts(taken: string[], directions: string[]): void {
  const repeated = directions.filter((direction) => taken.includes(direction));
  demand(repeated.length === 0, `Direction already animated in this group: ${repeated.join(", ")}`, 409);
}

interface Movement {
  mode: string;
  action: string;
  template?: string;
  frames: number;
  failure?: string;
}

function templateMovement({ switches }: World, asset: Asset, mode: string, template: string): Movement {
  const frames = TEMPLATES.get(asset.body)?.get(template);
  if (frames) return { mode, action: template, template, frames };
  const failure = `Invalid template_animation_id '${template}' for ${asset.body}`;
  if (asset.body !== "custom" && switches.unknownTemplate !== "failed-job") {
    demand(false, failure, switches.unknownTemplate);
  }
  return { mode, action: template, template, frames: 1, failure };
}

function movementOf(world: World, asset: Asset, request: CharacterMotion): Movement {
  const { template_animation_id: template, template_action: preset } = request;
  if (preset) {
    const mode = request.mode ?? (GAITS.includes(preset) ? "v3" : "pixminimax");
    demand(
      mode === "pixminimax" || (mode === "v3" && GAITS.includes(preset)),
      `'${preset}' is not a ${mode} action`,
    );
    const isAlone = !(request.action_description || request.frame_count || template);
    demand(isAlone, "template_action excludes action_description, frame_count and template_animation_id");
    return { mode, action: preset, frames: preset === "two punch combo" ? 16 : 8 };
  }
  const mode = request.mode ?? (template ? "template" : "v3");
  if (template && (mode === "template" || mode === "skeleton-v3")) {
    return templateMovement(world, asset, mode, template);
  }
  demand(mode !== "template", "template_animation_id is required in template mode");
  const action = request.action_description || request.direction_prompts?.south;
  demand(action, "action_description is required without a template");
  const frames = mode === "pro" ? proFrameCount(asset, undefined) : request.frame_count ?? 8;
  checkFrameCount(mode, asset, frames);
  return { mode, action, frames };
}

function directionsThatStart(visit: Visit, asked: string[]): string[] {
  const { whenSlotsAreShort } = visit.world.switches;
  const fitting = asked.slice(0, freeSlots(visit));
  const starts = whenSlotsAreShort === "partial" ? fitting.length > 0 : fitting.length === asked.length;
  demand(starts, NO_JOB_STARTED, whenSlotsAreShort === 429 ? 429 : 500);
  return fitting;
}

function animateCharacter(visit: Visit, request: CharacterMotion): object {
  const { world } = visit;
  const asset = ownAsset(visit, request.character_id, "character");
  const { mode, action, template, frames, failure } = movementOf(world, asset, request);
  const asked = [...new Set(request.directions ?? (template ? asset.directions : ["south"]))];
  checkDirections(asset, asked);
  checkMotion(request, mode, asked);
  f.checkPalette(request.target_palette, mode !== "template");
  f.sizeOfImage(request.color_image, Infinity);
  const describesSubject = request.subject_description || request.initial_pose;
  demand(
    !describesSubject || mode === "pixminimax",
    "subject_description and initial_pose need mode='pixminimax'",
  );
  demand(
    !request.motion_adjustments || (template && mode === "skeleton-v3"),
    "motion_adjustments needs a skeleton-v3 template",
  );
  if (world.statusOf(asset) !== "completed") throw refusals.notReady();
  const group = groupToExtend(visit, asset, request.animation_group_id);
  checkConflicts(takenDirections(visit, group), asked);

  const canvas = canvasFor(world, mode, asset);
  const priceEach = directionPrice(world, mode, canvas, frames);
  const fee = request.enhance_prompt ? ENHANCE_PROMPT_PRICE : 0;
  checkBalance(visit, priceEach * asked.length + fee);
  demand(mode !== "skeleton-v3" || asset.hasSkeleton, NO_JOB_STARTED, 500);
  const directions = directionsThatStart(visit, asked);
  const type = template ?? `custom-${action.slice(0, 30)}`;
  const [{ groupId }, clips] = startAnimation(visit, asset, {
    group,
    mode,
    name: request.animation_name ?? type,
    type,
    action,
    directions,
    frames: frames + (isGenerated(mode) && request.keep_first_frame ? 1 : 0),
    canvas,
    priceEach,
    fee,
    failure,
  });
  return {
    background_job_ids: clips.map(({ job }) => job.id),
    directions,
    animation_group_id: world.switches.groupInReceipt ? groupId : null,
    status: "processing",
    ...enhancement(request.enhance_prompt, action),
  };
}

function animateObject(visit: Visit, request: z.output<typeof ObjectMotion>, { id }: Params): object {
  const { world } = visit;
  const { mode } = request;
  const asset = ownAsset(visit, id, "object");
  f.checkPalette(request.target_palette, mode === "pro");
  demand(world.statusOf(asset) === "completed", "Object must be completed before animating", 400);
  demand(
    !request.directions || asset.directions.length > 1,
    "directions cannot be set on a 1-direction object",
    400,
  );
  const group = groupToExtend(visit, asset, request.animation_group_id);
  const action = request.animation_description ?? request.direction_prompts?.south ?? group?.action;
  demand(action, "animation_description is required", 400);
  const taken = request.replace_existing ? [] : takenDirections(visit, group);
  const missing = asset.directions.filter((direction) => !taken.includes(direction));
  const asked = [...new Set(request.directions ?? (missing.length ? missing : asset.directions))];
  checkDirections(asset, asked, 400);
  checkConflicts(taken, asked);
  checkMotion(request, mode, asked);
  const frames = mode === "pro" ? proFrameCount(asset, request.frame_count) : request.frame_count ?? 8;
  checkFrameCount(mode, asset, frames, 400);

  const canvas = canvasFor(world, mode, asset);
  const priceEach = directionPrice(world, mode, canvas, frames);
  const fee = request.enhance_prompt ? ENHANCE_PROMPT_PRICE : 0;
  checkBalance(visit, priceEach * asked.length + fee);
  const directions = asked.slice(0, freeSlots(visit));
  demand(directions.length > 0, NO_JOB_STARTED, 429);
  const replaced = request.replace_existing
    ? group?.clips.filter((clip) => directions.includes(clip.direction))
    : [];
  const name = request.display_name ?? action;
  const stored = frames + (isGenerated(mode) && request.keep_first_frame ? 1 : 0);
  const plan = { group, mode, name, type: name, action, directions, frames: stored, canvas, priceEach, fee };
  const [animation, clips] = startAnimation(visit, asset, plan);
  removeClips(asset, animation, replaced ?? []);
  return {
    usage: null,
    animation_group_id: animation.groupId,
    mode,
    frame_count: frames,
    display_name: request.display_name ?? null,
    description: action,
    object_id: id,
    submissions: asked.map((direction, index) => ({
      direction,
      status: clips[index] ? "queued" : "rate_limited",
      background_job_id: clips[index]?.job.id ?? null,
      animation_id: clips[index]?.storageId ?? null,
    })),
    ...enhancement(request.enhance_prompt, action),
  };
}

export const animationRoutes = [
  route("POST /characters/animations", "animate_character", CharacterMotion, animateCharacter),
  route("POST /animate-character", "animate_character", CharacterMotion, animateCharacter),
  route("POST /objects/:id/animations", "animate_object", ObjectMotion, animateObject),
];
