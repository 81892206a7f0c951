/** What an asset's record says about the copies that it needs, and about how long they are kept. */
import { DAY } from "../../common/clock.ts";
import type { Settings } from "../../common/settings.ts";
import type { Asset, AssetFile } from "./asset.ts";

const HISTORY_DAYS = 365;

/** How long a Seedream image and its history are kept. */
export function imageRetention(settings: Settings, createdAt: number): Pick<Asset, "keepUntil" | "forgetAt"> {
  const days = settings.ATELIER_KEEP_DAYS;
  return { keepUntil: createdAt + days * DAY, forgetAt: createdAt + (days + HISTORY_DAYS) * DAY };
}

/** The deadlines that apply. Naming or tagging an asset lifts them. */
export function deadlinesOf(asset: Asset): Pick<Asset, "keepUntil" | "forgetAt"> {
  return asset.name || asset.tags.length > 0 ? {} : asset;
}

export function hasLiveLinks(file: AssetFile, now: number): boolean {
  return Boolean(file.urls?.length) && (file.urlsExpireAt ?? Infinity) > now;
}

/** The copy of a file, unless its time is up. */
export function liveCopy(asset: Asset, { copy }: AssetFile, now: number): AssetFile["copy"] {
  return (copy?.expiresAt ?? deadlinesOf(asset).keepUntil ?? Infinity) > now ? copy : undefined;
}

export function needsCopy(asset: Asset, file: AssetFile, now: number): boolean {
  return !file.copy && hasLiveLinks(file, now) && (deadlinesOf(asset).keepUntil ?? Infinity) > now;
}

/** Whether it has yet to reach a local caller's own folder, and still can. */
export function needsSaving(asset: Asset, file: AssetFile, now: number): boolean {
  if (!asset.saveTo || file.savedAs) return false;
  return liveCopy(asset, file, now) !== undefined || hasLiveLinks(file, now);
}

/** A sprite whose files only PixelLab can name and that no job will read, as format 1 left them all. */
export function isUnread({ kind, status, upstream, openJobs, details }: Asset): boolean {
  const isSprite = kind === "character" || kind === "object";
  if (!isSprite || !upstream?.id || openJobs.length > 0 || status === "failed") return false;
  const hasCandidates = status === "review" && details.candidates !== undefined;
  return (details.refreshedAt === undefined && !hasCandidates) || details.unfetched === true ||
    status === "processing";
}

export function lacksCopies(asset: Asset, now: number): boolean {
  return isUnread(asset) ||
    asset.files.some((file) => needsCopy(asset, file, now) || needsSaving(asset, file, now));
}

/** When housekeeping next has something to do for it. */
export function dueAt(asset: Asset): number | undefined {
  const { keepUntil, forgetAt } = deadlinesOf(asset);
  const hasLastingCopy = asset.files.some(({ copy }) => copy && !copy.expiresAt);
  const times = [asset.copyAt, asset.dropAt, hasLastingCopy ? keepUntil : undefined, forgetAt];
  const soonest = Math.min(...times.filter((time) => time !== undefined));
  return Number.isFinite(soonest) ? soonest : undefined;
}
