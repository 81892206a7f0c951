/** What of an asset is stored on the image host, and at which address. */
import type { Animation, Asset, Clip } from "./model.ts";
import type { World } from "./world.ts";

export function folderOf({ kind, account, id }: Asset): string {
  return `/file/pixellab-characters/${kind === "object" ? "objects/" : ""}${account.userId}/${id}`;
}

export function rotationUrl(world: World, asset: Asset, direction: string): string {
  return `${world.origin}${folderOf(asset)}/rotations/${direction}.png?t=${
    Math.floor(asset.job.endsAt / 1000)
  }`;
}

export function candidateUrl(world: World, asset: Asset, index: number | "{i}"): string {
  return rotationUrl(world, asset, `frame_${index}`);
}

export function frameUrl(world: World, asset: Asset, clip: Clip, frame: number | "{i}"): string {
  const path = `${folderOf(asset)}/animations/${clip.storageId}/${clip.direction}/${frame}.png`;
  return `${world.origin}${path}?t=${Math.floor(clip.job.endsAt)}`;
}

export function frameUrls(world: World, asset: Asset, clip: Clip): string[] {
  return Array.from({ length: clip.frames }, (_, frame) => frameUrl(world, asset, clip, frame));
}

export function candidatesOf({ candidates = [] }: Asset): { index: number; variant: number }[] {
  return candidates.flatMap((variant, index) => variant === undefined ? [] : { index, variant });
}

/** The animations without their running and failed directions. */
export function finishedAnimations(world: World, asset: Asset): Animation[] {
  return asset.animations
    .map((one) => ({ ...one, clips: one.clips.filter(({ job }) => world.stateOf(job) === "completed") }))
    .filter(({ clips }) => clips.length > 0);
}
