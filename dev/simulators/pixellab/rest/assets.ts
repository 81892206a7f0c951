/** The free routes that read, list, tag, rename and delete characters, objects and their animations. */
import { z } from "zod";
import { deleteDirections, findAnimation, namedGroup } from "../animations.ts";
import { setTags } from "../assets.ts";
import { demand, Refusal } from "../faults.ts";
import { type Asset, DIRECTIONS } from "../model.ts";
import { candidatesOf, candidateUrl, finishedAnimations, frameUrls, rotationUrl } from "../storage.ts";
import { ownAsset, type Visit, type World } from "../world.ts";
import * as f from "./fields.ts";
import { NO_INPUT, type Params, type Route, route } from "./route.ts";

const Tags = f.body({ tags: z.array(z.string()).max(20) });
const Names = f.body({ name: z.string().min(1).nullish(), state_name: f.text(1, 100).nullish() });
const AnimationQuery = z.object({
  animation_type: z.string().optional(),
  animation_group_id: z.guid().optional(),
  direction: z.string().optional(),
});

/** A few routes tell another account's asset from a missing one. */
function visibleAsset(visit: Visit, id: string, kind: Asset["kind"]): Asset {
  const asset = visit.world.assets.get(id);
  if (asset?.kind !== kind || asset.account === visit.account) return ownAsset(visit, id, kind);
  visit.world.wrongKeyCalls.push(visit.call);
  throw new Refusal(`You do not have access to this ${kind}`, { status: 403 });
}

function groupIdOf({ switches }: World, { kind, group }: Asset): string | null {
  return kind === "character" || group.states.length > 1 || switches.loneObjectsHaveGroup ? group.id : null;
}

function summary(world: World, asset: Asset): object {
  const common = {
    id: asset.id,
    name: asset.name,
    state_name: asset.stateName,
    prompt: asset.description,
    size: { width: asset.width, height: asset.height },
    directions: asset.directions.length,
    created_at: world.timestamp(asset.createdAt),
    view: asset.view,
    status: world.statusOf(asset),
    tags: asset.tags,
  };
  if (asset.kind === "object") return common;
  return {
    ...common,
    updated_at: common.created_at,
    group_id: asset.group.id,
    template_id: asset.body,
    animation_count: finishedAnimations(world, asset).flatMap(({ clips }) => clips).length,
  };
}

function listRow(world: World, asset: Asset): object {
  const isDrawn = world.statusOf(asset) === "completed";
  const preview_url = isDrawn ? rotationUrl(world, asset, asset.directions[0] ?? "") : null;
  return { ...summary(world, asset), preview_url };
}

function rotationUrls(world: World, asset: Asset, keys: string[]): object {
  const stored = world.statusOf(asset) === "completed" ? asset.directions : [];
  return Object.fromEntries(
    keys.map((key) => [key, stored.includes(key) ? rotationUrl(world, asset, key) : null]),
  );
}

function characterDetail(world: World, asset: Asset): object {
  const status = world.statusOf(asset);
  return {
    ...summary(world, asset),
    status: status === "processing" ? "pending" : status,
    rotation_urls: status === "completed" ? rotationUrls(world, asset, DIRECTIONS) : null,
    animations: finishedAnimations(world, asset, world.durations.listLag).map((
      { type, name, groupId, clips },
    ) => ({
      animation_type: type,
      display_name: name === type ? null : name,
      animation_group_id: groupId,
      directions: clips.map((clip) => ({
        direction: clip.direction,
        frame_count: clip.frames,
        frames: frameUrls(world, asset, clip),
      })),
    })),
  };
}

function objectDetail(world: World, asset: Asset): object {
  const status = world.statusOf(asset);
  const progress = status === "processing" ? world.progressOf(asset.job) : undefined;
  return {
    ...summary(world, asset),
    status: world.now() < asset.job.startsAt ? "pending" : status,
    group_id: groupIdOf(world, asset),
    progress_percent: progress?.percent ?? null,
    eta_seconds: progress?.eta ?? null,
    rotation_urls: rotationUrls(world, asset, DIRECTIONS),
    storage_urls: status === "completed" ? rotationUrls(world, asset, asset.directions) : {},
    frame_urls: status === "review"
      ? candidatesOf(asset).map(({ index }) => candidateUrl(world, asset, index))
      : null,
    animations: finishedAnimations(world, asset, world.durations.listLag).map((
      { name, action, groupId, clips },
    ) => ({
      animation_group_id: groupId,
      display_name: name === action ? null : name,
      description: action,
      frame_count: clips[0]?.frames,
      directions: clips.map((clip) => ({
        direction: clip.direction,
        storage_urls: { frames: frameUrls(world, asset, clip) },
        created_at: world.timestamp(clip.job.createdAt),
      })),
    })),
  };
}

function rename(
  world: World,
  asset: Asset,
  names: z.output<typeof Names> & { prompt?: string | null },
): object {
  demand(groupIdOf(world, asset), "This object has no state group to name", 409);
  for (const state of asset.group.states) state.name = names.name ?? state.name;
  asset.stateName = names.state_name ?? asset.stateName;
  asset.description = names.prompt ?? asset.description;
  return { id: asset.id, name: asset.name, state_name: asset.stateName, prompt: asset.description };
}

/** This route reports a missing character in a 200. */
function deleteCharacter({ world, account, call }: Visit, id: string): object {
  const asset = world.assets.get(id);
  if (asset && asset.account !== account) world.wrongKeyCalls.push(call);
  if (asset?.account !== account || asset.kind !== "character") {
    return { usage: null, success: false, character_id: id, error: "Character not found" };
  }
  const clips = finishedAnimations(world, asset).flatMap(({ clips }) => clips);
  world.remove(asset);
  return {
    usage: null,
    success: true,
    character_id: id,
    files_deleted: clips.reduce((count, { frames }) => count + frames, asset.directions.length),
    animations_deleted: clips.length,
    error: null,
    group_id: asset.group.id,
    next_state_id: asset.group.states[0]?.id ?? null,
  };
}

function deleteFromGroup(visit: Visit, _: unknown, { id, group, direction }: Params): object {
  const asset = ownAsset(visit, id, "character");
  const animation = namedGroup(asset, group);
  const deleted = animation ? deleteDirections(asset, animation, direction) : [];
  demand(deleted.length > 0, "Animation not found", 404);
  return { animation_group_id: group, deleted_directions: deleted, label: animation?.name, usage: null };
}

function routesFor(kind: Asset["kind"]): Route[] {
  const detail = kind === "character" ? characterDetail : objectDetail;
  const names = kind === "character" ? Names.extend({ prompt: f.description.nullish() }) : Names;
  return [
    route(`GET /${kind}s`, `list_${kind}s`, f.page(100, 50), ({ world, account }, { limit, offset }) => {
      const all = world.assetsOf(account, kind);
      const rows = all.slice(offset, offset + limit).map((asset) => listRow(world, asset));
      return { [`${kind}s`]: rows, total: all.length, usage: null };
    }),
    route(
      `GET /${kind}s/:id`,
      `get_${kind}`,
      NO_INPUT,
      (visit, _, { id }) => detail(visit.world, visibleAsset(visit, id, kind)),
    ),
    route(
      `PATCH /${kind}s/:id`,
      `rename_${kind}`,
      names,
      (visit, request, { id }) => rename(visit.world, ownAsset(visit, id, kind), request),
    ),
    route(`PATCH /${kind}s/:id/tags`, `update_${kind}_tags`, Tags, (visit, { tags }, { id }) => ({
      tags: setTags(visibleAsset(visit, id, kind), tags),
      usage: null,
    })),
    route(`DELETE /${kind}s/:id/animations`, "delete_animation", AnimationQuery, (visit, query, { id }) => {
      const asset = ownAsset(visit, id, kind);
      const animation = findAnimation(asset, query);
      const deleted_count = animation ? deleteDirections(asset, animation, query.direction).length : 0;
      const label = animation?.name ?? null;
      return { usage: null, success: true, deleted_count, storage_errors: 0, label, error: null };
    }),
  ];
}

export const assetRoutes = [
  ...routesFor("character"),
  ...routesFor("object"),
  route(
    "DELETE /characters/:id",
    "delete_character",
    NO_INPUT,
    (visit, _, { id }) => deleteCharacter(visit, id),
  ),
  route("DELETE /objects/:id", "delete_object", NO_INPUT, (visit, _, { id }) => {
    visit.world.remove(visibleAsset(visit, id, "object"));
    return { usage: null, success: true, object_id: id, error: null };
  }),
  route("DELETE /characters/:id/animations/:group", "delete_animation", NO_INPUT, deleteFromGroup),
  route(
    "DELETE /characters/:id/animations/:group/directions/:direction",
    "delete_animation",
    NO_INPUT,
    deleteFromGroup,
  ),
];
