/** What of an asset is stored on the image host, and at which address. */
import type { Animation, Asset, Clip } from "./model.ts";
import type { World } from "./world.ts";

export function folderOf({ kind, account, id }: Asset): string {
  return `/file/pixellab-characters/${kind === "object" ? "objects/" : ""}${account.userId}/${id}`;
}

/** Only a character's URLs carry a stamp, so an object's can stay the same while its picture changes. */
function urlOf(world: World, asset: Asset, file: string, stamp: number): string {
  const isOnImageHost = asset.isFromRest || world.switches.mcpLinks === "image-host";
  const url = `${isOnImageHost ? world.imageOrigin : world.origin}${folderOf(asset)}/${file}.png`;
  return asset.kind === "character" ? `${url}?t=${Math.floor(stamp)}` : url;
}

export const unstamped = (url: string): string => url.replace(/\?t=\d+$/, "");

export function rotationUrl(world: World, asset: Asset, direction: string): string {
  return urlOf(world, asset, `rotations/${direction}`, asset.job.endsAt / 1000);
}

export function candidateUrl(world: World, asset: Asset, index: number | "{i}"): string {
  return rotationUrl(world, asset, `frame_${index}`);
}

export function frameUrl(world: World, asset: Asset, clip: Clip, frame: number | "{i}"): string {
  return urlOf(world, asset, `animations/${clip.storageId}/${clip.direction}/${frame}`, clip.job.endsAt);
}

export function frameUrls(world: World, asset: Asset, clip: Clip): string[] {
  return Array.from({ length: clip.frames }, (_, frame) => frameUrl(world, asset, clip, frame));
}

export function candidatesOf({ candidates = [] }: Asset): { index: number; variant: number }[] {
  return candidates.flatMap((variant, index) => variant === undefined ? [] : { index, variant });
}

/** The animations without their running and failed directions, and those that ended in the last `lag` ms. */
export function finishedAnimations(world: World, asset: Asset, lag = 0): Animation[] {
  const isListed = ({ job }: Clip) => !job.failure && world.now() >= job.endsAt + lag;
  return asset.animations
    .map((one) => ({ ...one, clips: one.clips.filter(isListed) }))
    .filter(({ clips }) => clips.length > 0);
}
