/** The tools that add animations: one job per direction, gathered in a group. */
import { demand, refusals } from "../faults.ts";
import type { Animation, Asset, Clip, Reply } from "../model.ts";
import { TEMPLATES } from "../templates.ts";
import { admit, bill, ownAsset, startJob, type Visit } from "../world.ts";
import { checkImage, checkPalette, counted, type Maybe, type PaletteArgs, proPrice } from "./inputs.ts";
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

interface Order extends Pick<Animation, "name" | "type" | "action"> {
  group: Animation | undefined;
  directions: string[];
  frames: number;
  priceEach: number;
}

function queue(visit: Visit, asset: Asset, order: Order): Animation {
  const { world } = visit;
  const { name, type, action, directions, frames, priceEach } = order;
  admit(visit, directions.length, directions.length * priceEach);
  const group = order.group ?? { groupId: crypto.randomUUID(), name, type, action, clips: [] };
  if (!order.group) asset.animations.push(group);
  const clips = directions.map((direction) => ({
    direction,
    storageId: crypto.randomUUID(),
    action,
    frames,
    margin: world.switches.largerFrames ? 8 : 0,
    job: startJob(visit, world.durations.animate, direction),
  }));
  group.clips.push(...clips);
  const price = clips.filter(({ job }) => !job.failure).length * priceEach;
  bill(visit, price, {
    description: action,
    ids: [],
    parentId: asset.id,
    animationGroupId: group.groupId,
    directions,
  });
  return group;
}

function namedGroup(asset: Asset, id: Maybe<string>): Animation | undefined {
  const group = asset.animations.find(({ groupId }) => groupId === id);
  demand(group || !id, `animation group ${id} not found`);
  return group;
}

/** Running or finished: a direction that failed may be asked for again. */
function standing({ world }: Visit, clips: Clip[]): Clip[] {
  return clips.filter(({ job }) => world.stateOf(job) !== "failed");
}

function checkMotion(
  visit: Visit,
  asset: Asset,
  args: MotionArgs,
  directions: string[],
  takesPoses: boolean,
): void {
  demand(directions.length > 0, "no directions to animate");
  const foreign = directions.find((direction) => !asset.directions.includes(direction));
  demand(foreign === undefined, `invalid direction '${foreign}' (available: ${asset.directions.join(", ")})`);
  const start = checkImage(visit, args.custom_start_frame_base64, args.custom_start_frame_url);
  const end = checkImage(visit, args.end_frame_base64, args.end_frame_url);
  if (!(start || end || args.custom_start_frame_url || args.end_frame_url)) return;
  demand(takesPoses, "start and end frames are not supported in this mode");
  demand(directions.length === 1, "start and end frames need exactly one direction");
  const isSameSize = !start || !end || (start.width === end.width && start.height === end.height);
  demand(isSameSize, "start and end frames must be the same size");
}

function v3Price({ width, height }: Asset, frames: number): number {
  demand(
    frames % 2 === 0 && frames >= 4 && frames <= 16,
    "frame_count must be an even number between 4 and 16",
  );
  demand(width * height * frames <= 524_288, "width x height x frame_count must be at most 524288");
  // Large sprites are generated on a canvas twice as wide and high.
  const canvas = Math.max(width, height) >= 128 ? Math.min(65_536, 4 * width * height) : width * height;
  return Math.ceil(canvas * frames / 65_536);
}

function characterPrice(asset: Asset, mode: string, frames: number): number {
  if (mode === "v3") return v3Price(asset, frames);
  if (mode === "template") return asset.width <= 92 ? 1 : asset.width <= 128 ? 2 : asset.width <= 180 ? 3 : 6;
  if (mode === "pixminimax") {
    demand(frames % 4 === 0, "frame_count must be a multiple of 4");
    return Math.max(1, Math.round(frames * 0.15));
  }
  demand(frames <= 15, "frame_count must be between 3 and 15");
  return 2 + Math.floor(frames / 7);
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
  const isGenerated = mode === "v3" || mode === "pixminimax";
  const template = isGenerated ? undefined : args.template_animation_id;
  const action = template ?? args.action_description;
  demand(template || mode !== "template", "template_animation_id is required in template mode");
  demand(action, "action_description is required without a template");
  const generated = template ? TEMPLATES.get(asset.body)?.get(template) : args.frame_count;
  demand(generated, `invalid template_animation_id '${template}' for ${asset.body}`);
  if (mode === "skeleton-v3" && !template && !args.poses) {
    return reply("poses: required", "", "hint: send one pose per frame; nothing was queued");
  }
  const asked = [...new Set(args.directions ?? (template ? asset.directions : ["south"]))];
  checkMotion(visit, asset, args, asked, isGenerated);
  const priceEach = characterPrice(asset, mode, generated);
  const group = namedGroup(asset, args.animation_group_id);
  if (visit.world.statusOf(asset) !== "completed") throw refusals.notReady();

  const prefix = action.slice(0, ACTION_PREFIX);
  const same = standing(visit, asset.animations.flatMap(({ clips }) => clips))
    .filter((clip) => clip.action.slice(0, ACTION_PREFIX) === prefix);
  const directions = asked.filter((direction) => !same.some((clip) => clip.direction === direction));
  if (directions.length === 0) throw refusals.duplicate();

  const keepsFirst = isGenerated && args.keep_first_frame;
  const frames = generated + (keepsFirst ? 1 : 0);
  const type = template ?? `custom-${prefix}`;
  const name = args.animation_name ?? template ?? prefix;
  const { groupId } = queue(visit, asset, { group, name, type, action, directions, frames, priceEach });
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

function proFrames({ width, height }: Asset, asked: Maybe<number>): number {
  const side = Math.max(width, height);
  const allowed = side <= 64 ? [16] : side <= 128 ? [4, 9, 16] : side <= 170 ? [9] : [];
  const frames = asked ?? allowed.at(-1);
  demand(frames && allowed.includes(frames), `pro frame_count at this size must be one of [${allowed}]`);
  return frames;
}

function animateObject(visit: Visit, args: ObjectArgs): Reply {
  const asset = ownAsset(visit, args.object_id, "object");
  const status = visit.world.statusOf(asset);
  const isPro = args.mode === "pro";
  demand(status === "completed", `object must be completed before animating (status: ${status})`);
  demand(!args.directions || asset.directions.length > 1, "directions cannot be set on a 1-direction object");
  checkPalette(args, isPro);
  const group = namedGroup(asset, args.animation_group_id);
  const action = args.animation_description ?? group?.action;
  demand(action, "animation_description is required");

  const existing = args.replace_existing ? [] : standing(visit, group?.clips ?? []);
  const isDone = (direction: string) => existing.some((clip) => clip.direction === direction);
  const directions = [...new Set(args.directions ?? asset.directions.filter((one) => !isDone(one)))];
  demand(!directions.some(isDone), "direction already animated; pass replace_existing=true to redo it");
  checkMotion(visit, asset, args, directions, !isPro);
  const generated = isPro ? proFrames(asset, args.frame_count) : args.frame_count ?? 8;
  const priceEach = isPro ? proPrice(asset) : v3Price(asset, generated);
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
  const replaced = standing(visit, group?.clips ?? []).filter((clip) => directions.includes(clip.direction));
  const animation = queue(visit, asset, { group, name, type: name, action, directions, frames, priceEach });
  animation.clips = animation.clips.filter((clip) => !replaced.includes(clip));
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
