/** Reading an asset's files, from our copy where there is one and otherwise from the upstream. */
import { DAY } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { SingleFlight } from "../../common/exclusive.ts";
import { readImageHeader } from "../../common/image_header.ts";
import { retry } from "../../common/retry.ts";
import { findFile } from "../../store/files/local.ts";
import { type App, service } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { signedLink } from "../links.ts";
import { pixelLab } from "../pixellab/upstream.ts";
import { arkClient } from "../seedream/ark.ts";
import { type Asset, type AssetFile, isFromArk } from "./asset.ts";
import { decodeSprite, encodePng, joinFrames, splitFrames } from "./bitmaps.ts";
import { deadlinesOf, hasLiveLinks, liveCopy } from "./retention.ts";
import { storageOf } from "./storage.ts";

const MAX_SPRITE_BYTES = 20_000_000;
const SPRITES_AT_ONCE = 16;
/** For a file that stays until it is deleted. */
const LINK_DAYS = 30;

/** A file's bytes, and what they are. The size is that of one frame. */
export interface Content {
  bytes: Uint8Array;
  format: string;
  width?: number;
  height?: number;
}

const downloads = service(() => new SingleFlight<Content>());
const spriteLimit = service(async () => (await import("p-limit")).default(SPRITES_AT_ONCE));

/** Describes one file, or joins the frames of an animation into a strip. */
export async function contentOf(
  parts: Uint8Array[],
  isAnimation: boolean,
  format?: string,
): Promise<Content> {
  const [bytes] = parts;
  const header = bytes && !format ? await readImageHeader(bytes) : undefined;
  const notAnImage = new Failure("download_failed", "The upstream gave something other than an image.", {
    retryable: true,
  });
  if (!bytes) throw notAnImage;
  if (format) return { bytes, format };
  if (!header) throw notAnImage;
  if (!isAnimation) return { ...header, bytes };
  const strip = await Promise.all(parts.map(decodeSprite)).then(joinFrames).catch(() => undefined);
  if (!strip) throw notAnImage;
  return { ...strip, format: "png" };
}

/** The upstream's link to each frame, or to the one picture. */
export function frameUrls({ urls = [], frames = 1 }: Pick<AssetFile, "urls" | "frames">): string[] {
  const [template] = urls;
  if (urls.length > 1 || !template?.includes("{i}")) return urls;
  return Array.from({ length: frames }, (_, frame) => template.replaceAll("{i}", String(frame)));
}

async function downloadUrl(app: App, asset: Asset, url: string): Promise<Uint8Array> {
  const provider = asset.upstream?.provider ?? (isFromArk(asset) ? "ark" : "pixellab");
  if (provider === "ark") return await arkClient(app).download(url);
  return await (await spriteLimit(app))(() => pixelLab(app).download(url, MAX_SPRITE_BYTES));
}

export function downloadFile(app: App, asset: Asset, file: AssetFile, attempts = 3): Promise<Content> {
  const urls = frameUrls(file);
  return downloads(app).run(urls.join(" "), () =>
    retry(app.clock, async () => {
      const parts = await Promise.all(urls.map((url) => downloadUrl(app, asset, url)));
      return await contentOf(parts, file.frames !== undefined, file.format);
    }, { attempts, signal: app.closing }));
}

/** Our copy, if it is there. A file store that fails is passed over while the upstream's link lives. */
export async function readCopy(app: App, asset: Asset, file: AssetFile): Promise<Uint8Array | undefined> {
  const now = app.clock.now();
  const copy = liveCopy(asset, file, now);
  return copy && await storageOf(app, copy).get(copy.name).catch((error: unknown) => {
    if (!hasLiveLinks(file, now)) throw error;
    return undefined;
  });
}

/** The file's bytes, which for an animation are a strip. Throws `image_expired` if they are nowhere to be had. */
export async function readFile(app: App, asset: Asset, file: AssetFile): Promise<Uint8Array> {
  const kept = await readCopy(app, asset, file);
  if (kept) return kept;
  if (hasLiveLinks(file, app.clock.now())) return (await downloadFile(app, asset, file)).bytes;
  if (file.savedAs && app.transport === "stdio") {
    const saved = await findFile(asset.id, file.savedAs).catch(() => undefined);
    if (saved) return await saved.read();
  }
  throw new Failure(
    "image_expired",
    `${asset.id} has expired and no copy of it is left. Give the image itself.`,
  );
}

/** Each frame as a PNG of its own. */
export async function readFrames(app: App, asset: Asset, file: AssetFile): Promise<Uint8Array[]> {
  const bytes = await readFile(app, asset, file);
  if (file.frames === undefined) return [bytes];
  return await Promise.all((await splitFrames(bytes, file.frames)).map(encodePng));
}

export interface FileLink {
  url: string;
  /** Absent for an upstream's link with no known end. It is in the past once the file has expired. */
  expiresAt?: number;
  /** It leads to our own copy, which for an animation is a strip. */
  isOurs: boolean;
}

/** The link that this caller can open: ours where there is a copy and an HTTP address, and otherwise the upstream's. */
export function fileLink(
  { app, caller }: Pick<ToolContext, "app" | "caller">,
  asset: Asset,
  file: AssetFile,
): FileLink | undefined {
  const now = app.clock.now();
  const copy = liveCopy(asset, file, now);
  if (copy && caller.origin) {
    // Whole days keep the link the same from call to call, so that browsers can cache it.
    const expiresAt = copy.expiresAt ?? deadlinesOf(asset).keepUntil ??
      (Math.floor(now / DAY) + LINK_DAYS) * DAY;
    const url = signedLink(app, caller.origin, ["images", `${copy.name}.${copy.format}`], expiresAt);
    return { url, expiresAt, isOurs: true };
  }
  const [url] = file.urls ?? [];
  return url ? { url, expiresAt: file.urlsExpireAt, isOurs: false } : undefined;
}
