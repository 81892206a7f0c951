/** Free changes to a sprite. Each is made at PixelLab first, and then in our record. */
import type { SpriteId } from "../../clients/pixellab/client.ts";
import { Failure, invalidArgument } from "../../common/errors.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { cancelJob, waitForJob } from "../jobs/calls.ts";
import type { Asset } from "../library/asset.ts";
import { tidyTags } from "../library/changes.ts";
import { type Animation, animationsOf } from "../library/parts.ts";
import { changeAsset, getAsset, removeAsset } from "../library/records.ts";
import { fold } from "../library/search_terms.ts";
import { freshSprite } from "./refresh.ts";
import { animationPath, detailsOf, isSprite, ownSprite, setDetails, upstreamOf } from "./sprite.ts";
import { pixelLab, pixelLabPool } from "./upstream.ts";
import { spriteJobs } from "./waiting.ts";

/** How long a delete waits for the reply to a request that is in flight, which names what there is to delete. */
const REPLY_SECONDS = 30;

export interface Change {
  id: string;
  text: string;
}

/** A sprite that PixelLab does not have, yet or any more, is changed in our record alone. */
async function atPixelLab<T>(
  app: App,
  asset: Asset,
  change: (secret: string, sprite: SpriteId) => Promise<T>,
): Promise<T | undefined> {
  const upstream = isSprite(asset) ? upstreamOf(asset) : undefined;
  return upstream && await pixelLabPool(app).call(upstream.keyId, ({ secret }) => change(secret, upstream));
}

export async function retagSprite(
  context: ToolContext,
  workspace: string,
  { id, kind }: SpriteId,
  given: string[],
): Promise<Change> {
  const { app } = context;
  const sprite = await ownSprite(context, workspace, id, kind);
  const tags = tidyTags(given);
  const theirs = await atPixelLab(app, sprite, (secret, at) => pixelLab(app).setTags(secret, at, tags));
  await changeAsset(app.db, sprite.id, (stored) => {
    stored.tags = tags;
    const { seen } = detailsOf(stored);
    if (seen && theirs) setDetails(stored, { seen: { ...seen, tags: theirs } });
  });
  return { id: sprite.id, text: tags.length > 0 ? `Tags: ${tags.join(", ")}` : "It has no tags now." };
}

async function cancelWork(context: ToolContext, sprite: Asset): Promise<void> {
  const jobs = await spriteJobs(context.app, sprite.openJobs);
  await Promise.all(jobs.map(async ({ kind, job }) => {
    // A choice of several candidates is one job, and the others are still wanted.
    if (job.items.some(({ assetId }) => assetId !== sprite.id)) return;
    await waitForJob(context, kind, await cancelJob(context.app, kind, job.id), {
      seconds: REPLY_SECONDS,
      until: ({ items }) => items.every(({ state }) => state !== "sent"),
    });
  }));
}

export async function deleteSprite(
  context: ToolContext,
  workspace: string,
  { id, kind }: SpriteId,
): Promise<Change> {
  const { app } = context;
  const known = await ownSprite(context, workspace, id, kind);
  await cancelWork(context, known);
  const sprite = known.openJobs.length > 0 ? await getAsset(app.db, known.id) ?? known : known;
  await atPixelLab(app, sprite, (secret, at) => pixelLab(app).deleteSprite(secret, at));
  await removeAsset(app, sprite.id);
  const mayRemain = !sprite.upstream?.id && sprite.status === "unknown";
  return {
    id: sprite.id,
    text: mayRemain ? "Deleted here. If PixelLab made it, it is still there." : "Deleted.",
  };
}

export async function dismissReview(context: ToolContext, workspace: string, id: string): Promise<Change> {
  const { app } = context;
  const review = await freshSprite(app, await ownSprite(context, workspace, id, "object"));
  if (review.status !== "review") {
    throw invalidArgument(
      `The object is ${review.status}, and has no candidates. To delete it, call delete_object.`,
    );
  }
  await atPixelLab(app, review, (secret, at) => pixelLab(app).dismissReview(secret, at.id));
  await removeAsset(app, review.id);
  return { id: review.id, text: "The remaining candidates are deleted." };
}

export interface AnimationChoice {
  animation_type?: string;
  animation_group_id?: string;
  direction?: string;
}

function chooseAnimation(
  sprite: Asset,
  { animation_type: named, animation_group_id: id }: AnimationChoice,
): Animation {
  if (!named && !id) throw invalidArgument("Give animation_group_id or animation_type.");
  const isNamed = (text = ""): boolean => fold(text) === fold(named ?? "");
  const [only, ...others] = animationsOf(sprite).filter(({ group, name, type }) =>
    id ? group.toLowerCase() === id : isNamed(name) || isNamed(type)
  );
  if (others.length > 0) {
    const groups = [only, ...others].map((animation) => animation?.group).join(", ");
    throw invalidArgument(`Several animations have that name. Give animation_group_id, one of ${groups}.`);
  }
  if (only) return only;
  const stop = sprite.openJobs.length > 0 ? " To stop one that is being drawn, call cancel_generation." : "";
  throw new Failure("resource_not_found", `It has no such animation. See get_${sprite.kind}.${stop}`);
}

export async function deleteAnimation(
  context: ToolContext,
  workspace: string,
  id: string,
  choice: AnimationChoice,
): Promise<Change> {
  const { app } = context;
  const sprite = await freshSprite(app, await ownSprite(context, workspace, id));
  const { group, name, type, files } = chooseAnimation(sprite, choice);
  const { direction } = choice;
  if (direction && !files.has(direction)) {
    throw new Failure("resource_not_found", `${name} has only ${[...files.keys()].join(", ")}.`);
  }
  const hasGroup = group !== encodeURIComponent(type ?? name);
  const which = hasGroup ? { group, direction } : { type: type ?? name, direction };
  await atPixelLab(app, sprite, (secret, at) => pixelLab(app).deleteAnimation(secret, at, which));
  const paths = (direction ? [direction] : [...files.keys()]).map((one) => animationPath(group, one));
  await changeAsset(app.db, sprite.id, (stored) => {
    stored.files = stored.files.filter(({ path }) => !paths.includes(path));
    stored.revision++;
    const left = animationsOf(stored).map((animation) => animation.group);
    const animations = detailsOf(stored).animations.filter((animation) => left.includes(animation.group));
    if (!direction) stored.failures = stored.failures.filter(({ what }) => !name.startsWith(what));
    setDetails(stored, { animations, refreshedAt: app.clock.now() });
  });
  return { id: sprite.id, text: `Deleted ${name}${direction ? `, ${direction}` : ""}.` };
}
