/** The free tools that list, tag, pick and delete. */
import { deleteDirections, findAnimation } from "../../animations.ts";
import { packInReview, selectFrames, setTags } from "../../assets.ts";
import { demand } from "../../faults.ts";
import type { Asset, Maybe, Reply } from "../../model.ts";
import { finishedAnimations } from "../../storage.ts";
import { ownAsset, type Visit } from "../../world.ts";
import { counted } from "./inputs.ts";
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
  setTags(asset, given);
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
  const animation = findAnimation(asset, args);
  demand(animation, `animation ${args.animation_group_id ?? args.animation_type} not found`);
  const removed = deleteDirections(asset, animation, args.direction).length;
  demand(removed > 0, `direction ${args.direction} not found in this animation`);
  return reply(`deleted: ${animation.name} (${counted(removed, "direction")})`, `${asset.kind}: ${asset.id}`);
}

interface SelectArgs {
  object_id: string;
  indices: number[];
  common_tag?: Maybe<string>;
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
  dismiss_review: (visit: Visit, args: ObjectId): Reply => remove(visit, packInReview(visit, args.object_id)),
  delete_animation: deleteAnimation,
  select_object_frames(visit: Visit, args: SelectArgs): Reply {
    const ids = selectFrames(visit, args.object_id, args.indices, args.common_tag);
    return reply(
      `review: ${args.object_id}`,
      `created (${ids.length}):`,
      ...ids.map((id) => `  ${id}`),
      `\nhint: get_object(object_id="${ids[0]}")`,
    );
  },
};
