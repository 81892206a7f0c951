/** The free tools that list, tag, pick and delete. */
import { demand } from "../faults.ts";
import type { Asset, Reply } from "../model.ts";
import { finishedAnimations } from "../storage.ts";
import { bill, ownAsset, type Visit } from "../world.ts";
import { counted, type Maybe } from "./inputs.ts";
import { reply } from "./wording.ts";

interface ListArgs {
  limit: number;
  offset: number;
  tags: Maybe<string>;
  search: Maybe<string>;
  status_filter?: Maybe<string>;
}

function list({ world, account }: Visit, kind: Asset["kind"], args: ListArgs): Reply {
  const tags = (args.tags ?? "").toLowerCase().split(",").map((tag) => tag.trim()).filter(Boolean);
  const search = (args.search ?? "").toLowerCase();
  const found = world.assetsOf(account, kind).filter((asset) =>
    (tags.length === 0 || asset.tags.some((tag) => tags.includes(tag.toLowerCase()))) &&
    [asset.name, asset.description].some((text) => text.toLowerCase().includes(search)) &&
    (!args.status_filter || world.statusOf(asset) === args.status_filter)
  );
  const next = args.offset + args.limit;
  const rows = found.slice(args.offset, next).map((asset) => {
    const status = world.statusOf(asset);
    const clips = finishedAnimations(world, asset).flatMap((animation) => animation.clips).length;
    const shape = `${asset.directions.length}dir ${asset.width}x${asset.height}`;
    return `${asset.id} | ${asset.name} | ${shape} | ${status === "completed" ? `${clips}anim` : status}`;
  });
  return reply(
    `${kind}s: ${found.length} total`,
    ...rows,
    next < found.length && `next: list_${kind}s(offset=${next})`,
  );
}

function retag(asset: Asset, given: string[]): Reply {
  const tags = given.map((tag) => tag.trim()).filter(Boolean);
  demand(tags.length <= 20, "at most 20 tags are allowed");
  demand(tags.every((tag) => tag.length <= 50), "a tag can have at most 50 characters");
  const folded = tags.map((tag) => tag.toLowerCase());
  asset.tags = tags.filter((tag, index) => folded.indexOf(tag.toLowerCase()) === index);
  return reply(`${asset.kind}: ${asset.id}`, `tags: ${asset.tags.join(", ") || "none"}`);
}

function remove({ world }: Visit, asset: Asset): Reply {
  world.remove(asset);
  return reply(`deleted: ${asset.id}`, `name: ${asset.name}`);
}

interface DeleteAnimationArgs {
  character_id: string;
  animation_type: Maybe<string>;
  animation_group_id: Maybe<string>;
  direction: Maybe<string>;
}

function deleteAnimation(visit: Visit, args: DeleteAnimationArgs): Reply {
  const asset = ownAsset(visit, args.character_id);
  const { animation_type: wanted, animation_group_id: id, direction } = args;
  demand(wanted || id, "animation_type or animation_group_id is required");
  const [animation, ...others] = asset.animations.filter(({ groupId, name, type }) =>
    id ? groupId === id : name === wanted || type === wanted
  );
  demand(animation, `animation ${id ?? wanted} not found`);
  demand(others.length === 0, `'${wanted}' is ambiguous; pass animation_group_id`);
  const kept = animation.clips.filter((clip) => direction && clip.direction !== direction);
  const removed = animation.clips.length - kept.length;
  demand(removed > 0, `direction ${direction} not found in this animation`);
  animation.clips = kept;
  asset.animations = asset.animations.filter(({ clips }) => clips.length > 0);
  return reply(`deleted: ${animation.name} (${counted(removed, "direction")})`, `${asset.kind}: ${asset.id}`);
}

function inReview(visit: Visit, id: string): Asset {
  const asset = ownAsset(visit, id, "object");
  const status = visit.world.statusOf(asset);
  demand(status === "review", `object is not in review (status: ${status})`);
  return asset;
}

interface SelectArgs {
  object_id: string;
  indices: number[];
  common_tag?: Maybe<string>;
}

export function selectFrames(visit: Visit, { object_id, indices, common_tag }: SelectArgs): string[] {
  const { world } = visit;
  const source = inReview(visit, object_id);
  const candidates = source.candidates ?? [];
  const variants = [...new Set(indices)].flatMap((index) => candidates[index] ?? []);
  const isValid = indices.length > 0 && variants.length === indices.length;
  demand(isValid, `invalid indices [${indices}]: out of range, repeated or already selected`);
  const ids = variants.map((variant) =>
    world.add({
      ...source,
      id: crypto.randomUUID(),
      group: { id: crypto.randomUUID(), states: [] },
      tags: common_tag ? [common_tag] : [],
      variant,
      candidates: undefined,
      animations: [],
    }).id
  );
  const holed = candidates.map((variant, index) => indices.includes(index) ? undefined : variant);
  const left = holed.filter((variant) => variant !== undefined);
  source.candidates = world.switches.renumberCandidates ? left : holed;
  if (left.length === 0) world.remove(source);
  bill(visit, 0, { description: source.description, ids, parentId: source.id });
  return ids;
}

type CharacterId = { character_id: string };
type ObjectId = { object_id: string };
type Tags = { tags: string[] };

export const tools = {
  list_characters: (visit: Visit, args: ListArgs): Reply => list(visit, "character", args),
  list_objects: (visit: Visit, args: ListArgs): Reply => list(visit, "object", args),
  update_character_tags: (visit: Visit, args: CharacterId & Tags): Reply =>
    retag(ownAsset(visit, args.character_id, "character"), args.tags),
  update_object_tags: (visit: Visit, args: ObjectId & Tags): Reply =>
    retag(ownAsset(visit, args.object_id, "object"), args.tags),
  delete_character: (visit: Visit, args: CharacterId): Reply =>
    remove(visit, ownAsset(visit, args.character_id, "character")),
  delete_object: (visit: Visit, args: ObjectId): Reply =>
    remove(visit, ownAsset(visit, args.object_id, "object")),
  dismiss_review: (visit: Visit, args: ObjectId): Reply => remove(visit, inReview(visit, args.object_id)),
  delete_animation: deleteAnimation,
  select_object_frames(visit: Visit, args: SelectArgs): Reply {
    const ids = selectFrames(visit, args);
    return reply(
      `review: ${args.object_id}`,
      `created (${ids.length}):`,
      ...ids.map((id) => `  ${id}`),
      `\nhint: get_object(object_id="${ids[0]}")`,
    );
  },
};
