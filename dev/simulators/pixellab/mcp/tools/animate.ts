/** The tools that add animations: one job per direction, gathered in a group. */
import {
  type AnimationPlan,
  checkDirections,
  checkFrameCount,
  checkKeyFrames,
  isGenerated,
  namedGroup,
  proFrameCount,
  removeClips,
  standingClips,
  startAnimation,
} from "../../animations.ts";
import { demand, refusals } from "../../faults.ts";
import { admit } from "../../jobs.ts";
import type { Animation, Asset, Maybe, Reply } from "../../model.ts";
import { directionPrice } from "../../prices.ts";
import { TEMPLATES } from "../../templates.ts";
import { ownAsset, type Visit } from "../../world.ts";
import { checkImage, checkPalette, counted, type PaletteArgs } from "./inputs.ts";
import { hint, reply } from "./wording.ts";

/** Actions that agree this far count as the same. */
const ACTION_PREFIX = 30;

interface MotionArgs {
  directions: Maybe<string[]>;
  animation_group_id: Maybe<string>;
  keep_first_frame: boolean;
  custom_start_frame_base64: Maybe<string>;
  custom_start_frame_url?: Maybe<string>;
  end_frame_base64: Maybe<string>;
  end_frame_url?: Maybe<string>;
}

function queue(visit: Visit, asset: Asset, plan: Omit<AnimationPlan, "canvas">): Animation {
  admit(visit, plan.directions.length, plan.directions.length * plan.priceEach);
  const growth = visit.world.switches.largerFrames ? 16 : 0;
  const canvas = { width: asset.width + growth, height: asset.height + growth };
  const [group] = startAnimation(visit, asset, { ...plan, canvas });
  return group;
}

function checkMotion(visit: Visit, asset: Asset, args: MotionArgs, directions: string[], mode: string): void {
  checkDirections(asset, directions);
  const start = checkImage(visit, args.custom_start_frame_base64, args.custom_start_frame_url);
  const end = checkImage(visit, args.end_frame_base64, args.end_frame_url);
  if (start || end || args.custom_start_frame_url || args.end_frame_url) {
    checkKeyFrames(mode, directions, start, end);
  }
}

interface CharacterArgs extends MotionArgs {
  character_id: string;
  template_animation_id: Maybe<string>;
  action_description: Maybe<string>;
  mode: Maybe<string>;
  frame_count: number;
  animation_name: Maybe<string>;
  poses: Maybe<unknown[]>;
}

function animateCharacter(visit: Visit, args: CharacterArgs): Reply {
  const asset = ownAsset(visit, args.character_id, "character");
  const mode = args.mode ?? (args.template_animation_id ? "template" : "v3");
  const template = isGenerated(mode) ? undefined : args.template_animation_id;
  const action = template ?? args.action_description;
  demand(template || mode !== "template", "template_animation_id is required in template mode");
  demand(action, "action_description is required without a template");
  const generated = template ? TEMPLATES.get(asset.body)?.get(template) : args.frame_count;
  demand(generated, `invalid template_animation_id '${template}' for ${asset.body}`);
  if (mode === "skeleton-v3" && !template && !args.poses) {
    return reply("poses: required", "", "hint: send one pose per frame; nothing was queued");
  }
  const asked = [...new Set(args.directions ?? (template ? asset.directions : ["south"]))];
  checkMotion(visit, asset, args, asked, mode);
  checkFrameCount(mode, asset, generated);
  const priceEach = directionPrice(visit.world, mode, asset, generated);
  const group = namedGroup(asset, args.animation_group_id);
  if (visit.world.statusOf(asset) !== "completed") throw refusals.notReady();

  const prefix = action.slice(0, ACTION_PREFIX);
  const same = standingClips(visit, asset.animations.flatMap(({ clips }) => clips))
    .filter((clip) => clip.action.slice(0, ACTION_PREFIX) === prefix);
  const directions = asked.filter((direction) => !same.some((clip) => clip.direction === direction));
  if (directions.length === 0) throw refusals.duplicate();

  const keepsFirst = isGenerated(mode) && args.keep_first_frame;
  const frames = generated + (keepsFirst ? 1 : 0);
  const type = template ?? `custom-${prefix}`;
  const name = args.animation_name ?? template ?? prefix;
  const { groupId } = queue(visit, asset, { group, mode, name, type, action, directions, frames, priceEach });
  return reply(
    `character: ${asset.id}`,
    `animation: ${template ?? `${mode} custom (${action})`}`,
    visit.world.switches.groupInReceipt && `group: ${groupId}`,
    `directions: ${directions.join(", ")} (${counted(directions.length, "job")})`,
    `frames: ${frames}${keepsFirst ? ` (1 reference + ${generated} animated)` : ""}`,
    `cost: ${counted(priceEach * directions.length, "generation")}` +
      (directions.length > 1 ? ` (${priceEach}/dir x ${directions.length})` : ""),
    "eta: ~30-60s/direction",
    hint(asset),
  );
}

interface ObjectArgs extends MotionArgs, PaletteArgs {
  object_id: string;
  mode: string;
  animation_description: Maybe<string>;
  frame_count: Maybe<number>;
  display_name: Maybe<string>;
  replace_existing: boolean;
  confirm_cost: boolean;
}

function animateObject(visit: Visit, args: ObjectArgs): Reply {
  const asset = ownAsset(visit, args.object_id, "object");
  const status = visit.world.statusOf(asset);
  const { mode } = args;
  const isPro = mode === "pro";
  demand(status === "completed", `object must be completed before animating (status: ${status})`);
  demand(!args.directions || asset.directions.length > 1, "directions cannot be set on a 1-direction object");
  checkPalette(args, isPro);
  const group = namedGroup(asset, args.animation_group_id);
  const action = args.animation_description ?? group?.action;
  demand(action, "animation_description is required");

  const existing = args.replace_existing ? [] : standingClips(visit, group?.clips ?? []);
  const isDone = (direction: string) => existing.some((clip) => clip.direction === direction);
  const directions = [...new Set(args.directions ?? asset.directions.filter((one) => !isDone(one)))];
  demand(!directions.some(isDone), "direction already animated; pass replace_existing=true to redo it");
  checkMotion(visit, asset, args, directions, mode);
  const generated = isPro ? proFrameCount(asset, args.frame_count) : args.frame_count ?? 8;
  checkFrameCount(mode, asset, generated);
  const priceEach = directionPrice(visit.world, mode, asset, generated);
  if (isPro && !args.confirm_cost) {
    const cost = `cost: ${
      priceEach * directions.length
    } generations (${priceEach}/dir x ${directions.length})`;
    return reply(
      `object: ${asset.id}`,
      "mode: pro",
      cost,
      "",
      "hint: call again with confirm_cost=true to queue",
    );
  }

  const frames = generated + (!isPro && args.keep_first_frame ? 1 : 0);
  const name = args.display_name ?? action;
  const replaced = standingClips(visit, group?.clips ?? []).filter((clip) =>
    directions.includes(clip.direction)
  );
  const animation = queue(visit, asset, {
    group,
    mode,
    name,
    type: name,
    action,
    directions,
    frames,
    priceEach,
  });
  removeClips(asset, animation, replaced);
  return reply(
    `object: ${asset.id}`,
    `group: ${animation.groupId}`,
    `mode: ${args.mode}`,
    `description: ${action}`,
    args.display_name && `display_name: ${args.display_name}`,
    `frames: ${generated}`,
    `directions: ${directions.join(", ")} (${directions.length} queued)`,
    "eta: ~30-60s/direction",
    hint(asset),
  );
}

export const tools = { animate_character: animateCharacter, animate_object: animateObject };
