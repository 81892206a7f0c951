/** The tools that describe one asset. */
import type { Animation, Asset, Clip, Reply } from "../../model.ts";
import {
  candidatesOf,
  candidateUrl,
  finishedAnimations,
  frameUrl,
  frameUrls,
  rotationUrl,
} from "../../storage.ts";
import { pictureOf } from "../../pictures.ts";
import { TEMPLATES } from "../../templates.ts";
import { dayOf, ownAsset, type Visit, type World } from "../../world.ts";
import { counted } from "./inputs.ts";
import { hint, reply, sizeOf } from "./wording.ts";

const TEMPLATE_LISTS = new Map([...TEMPLATES].map(([body, ids]) => [body, [...ids.keys()].join(", ")]));

function describe(world: World, asset: Asset, withPreview: boolean, completed: typeof completedAsset): Reply {
  const status = world.statusOf(asset);
  if (status === "processing" || status === "failed") return unfinished(world, asset, status);
  const { text } = status === "review" ? review(world, asset) : completed(world, asset);
  if (!withPreview) return { text };
  const shown = status === "review" ? candidatesOf(asset).slice(0, 16) : [{ variant: asset.variant }];
  return { text, images: shown.map(({ variant }) => pictureOf(asset, { variant }).base64) };
}

function unfinished(world: World, asset: Asset, status: "processing" | "failed"): Reply {
  const isProse = world.switches.prose && asset.kind === "character";
  const header = [`status: ${status}`, `id: ${asset.id}`, `name: ${asset.name}`];
  if (status === "failed") {
    if (isProse) return reply(`❌ Failed to generate character: ${asset.job.failure}`);
    return reply(
      ...header,
      `error: ${asset.job.failure}`,
      "",
      `hint: create the ${asset.kind} again to retry`,
    );
  }
  const { percent, eta } = world.progressOf(asset.job);
  if (isProse) return reply(`⏳ Character is still being generated (${percent}% complete)`, `ETA: ~${eta}s`);
  return reply(...header, `progress: ${percent}% eta ~${eta}s`, hint(asset));
}

function review(world: World, asset: Asset): Reply {
  const candidates = candidatesOf(asset);
  const hasHoles = candidates.length !== asset.candidates?.length;
  const urls = world.switches.reviewUrls === "template" && !hasHoles
    ? [`  ${candidateUrl(world, asset, "{i}")}  (i=0..${candidates.length - 1})`]
    : candidates.map(({ index }) => `  [${index}] ${candidateUrl(world, asset, index)}`);
  return reply(
    "status: review",
    `id: ${asset.id}`,
    `name: ${asset.name}`,
    sizeOf(world, asset),
    `candidates (${candidates.length}):`,
    ...urls,
    "",
    `hint: select_object_frames(object_id="${asset.id}", indices=[...]) or dismiss_review`,
  );
}

function completedAsset(world: World, asset: Asset): Reply {
  const { id, kind, directions, group } = asset;
  const isCharacter = kind === "character";
  const base = `${world.origin}/mcp/${kind}s/${id}`;
  const siblings = group.states.filter((state) => state !== asset);
  return reply(
    "status: completed",
    `id: ${id}`,
    `name: ${asset.name}`,
    `state_name: ${asset.stateName}`,
    `directions: ${directions.length}${isCharacter ? ` (${directions.join(", ")})` : ""}`,
    sizeOf(world, asset),
    `view: ${asset.view}`,
    isCharacter && "style: -, -, -",
    `group: ${group.id} (${counted(group.states.length, "state")})`,
    ...siblings.map((state) => `  ${state.stateName}: ${state.id}`),
    "rotations:",
    ...directions.map((direction) => `  ${direction}: ${rotationUrl(world, asset, direction)}`),
    ...animationLines(world, asset),
    ...jobLines(world, asset, "processing"),
    ...jobLines(world, asset, "failed"),
    `download: ${base}/download`,
    `spritesheet: ${base}/spritesheet (ZIP with one sheet and its layout)`,
    isCharacter && `available_animations: ${TEMPLATE_LISTS.get(asset.body)}`,
    isCharacter && `actions: animate_character(character_id="${id}", template_animation_id="...")`,
  );
}

function animationLines(world: World, asset: Asset): string[] {
  const animations = finishedAnimations(world, asset);
  if (animations.length === 0) return ["animations: none"];
  const total = animations.flatMap(({ clips }) => clips).length;
  const groups = counted(animations.length, "group");
  const form = world.switches.animationUrls;
  const isCharacter = asset.kind === "character";
  const urls = (clip: Clip) =>
    form === "template"
      ? `${frameUrl(world, asset, clip, "{i}")}${isCharacter ? " " : "  "}(i=0..${clip.frames - 1})`
      : frameUrls(world, asset, clip).join(", ");

  if (isCharacter && form === "per-direction") {
    const rows = animations.flatMap(({ name, clips }) =>
      clips.flatMap((clip) => [`  ${name} (${clip.direction}, ${clip.frames}f)`, `    frames: ${urls(clip)}`])
    );
    return [`animations (${total}):`, ...rows];
  }
  const rows = animations.flatMap((animation) => [
    isCharacter ? characterHeading(animation) : objectHeading(animation),
    ...animation.clips.map((clip) => `    ${clip.direction}: ${urls(clip)}`),
  ]);
  return [isCharacter ? `animations (${groups}, ${total} total):` : `animations (${groups}):`, ...rows];
}

function characterHeading({ name, type, groupId, clips }: Animation): string {
  const directions = `${clips.length} dir (${clips.map(({ direction }) => direction).join(", ")})`;
  const made = `${clips[0]?.frames}f ${dayOf(clips[0]?.job.startsAt ?? 0)}`;
  return `  ${name} — ${directions}, ${made}${name === type ? "" : ` [type=${type}]`} [group: ${groupId}]`;
}

function objectHeading({ name, groupId, clips }: Animation): string {
  return `  ${name} [group: ${groupId}]\n    frames: ${clips[0]?.frames}`;
}

function jobLines(world: World, asset: Asset, state: "processing" | "failed"): string[] {
  const rows = asset.animations.flatMap(({ name, clips }) =>
    clips.filter(({ job }) => world.stateOf(job) === state).map(({ direction, job }) => {
      const { percent, eta } = world.progressOf(job);
      return `  ${name} (${direction}): ${state === "failed" ? job.failure : `${percent}% eta ~${eta}s`}`;
    })
  );
  return rows.length ? [`${state === "failed" ? "failed" : "pending"} jobs (${rows.length}):`, ...rows] : [];
}

function completedMapObject(world: World, asset: Asset): Reply {
  return reply(
    "status: completed",
    `id: ${asset.id}`,
    `description: ${asset.description}`,
    sizeOf(world, asset),
    `view: ${asset.view}`,
    "background: transparent",
    `created: ${world.timestamp(asset.createdAt)}`,
    `download: ${world.origin}/mcp/map-objects/${asset.id}/download`,
    `url: ${rotationUrl(world, asset, asset.directions[0] ?? "unknown")}`,
  );
}

export const tools = {
  get_character: (visit: Visit, args: { character_id: string; include_preview: boolean }): Reply =>
    describe(
      visit.world,
      ownAsset(visit, args.character_id, "character"),
      args.include_preview,
      completedAsset,
    ),
  get_object: (visit: Visit, args: { object_id: string; include_preview: boolean }): Reply =>
    describe(visit.world, ownAsset(visit, args.object_id, "object"), args.include_preview, completedAsset),
  get_map_object: (visit: Visit, args: { object_id: string }): Reply =>
    describe(visit.world, ownAsset(visit, args.object_id, "object"), true, completedMapObject),
};
