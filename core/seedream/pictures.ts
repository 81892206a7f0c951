/** What drawn images and split layers share: their ids, where they are saved, their price, and how they are shown. */
import { z } from "zod";
import type { ArkImage } from "../../clients/ark/images.ts";
import {
  CURRENCIES,
  type Outputs,
  type Platform,
  requestPrice,
  resolveModel,
} from "../../clients/ark/models.ts";
import { DAY, isoTime, SECOND } from "../../common/clock.ts";
import { sizeText } from "../../common/geometry.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import type { Job } from "../jobs/kind.ts";
import type { Asset, Money, NewFile } from "../library/asset.ts";
import { attachSheet } from "../library/contact_sheet.ts";
import { fileLink } from "../library/files.ts";
import { getAsset } from "../library/records.ts";
import { roundAmount } from "../spending/amounts.ts";
import { arkClient } from "./ark.ts";

export const IMAGE_PATH = "image";
export const WATERMARK_NOTE = 'Ark\'s "AI generated" label is on. Set watermark to false to leave it off.';

export const pictureOutput = z.object({
  id: z.string().describe("Pass it wherever a tool takes an image."),
  name: z.string().optional(),
  url: z.string(),
  size: z.string(),
  expires_at: z.string().describe("When url stops working."),
  expired: z.boolean().optional(),
  path: z.string().optional().describe("The saved file."),
  kept: z.boolean().optional().describe("url is this server's own copy."),
  copy_error: z.string().optional(),
});

/** Follows from the job, so a reply that is recorded twice adds nothing, and sorts by time. */
export function pictureId(job: { id: string; createdAt: number }, index: number): string {
  const time = Math.floor(job.createdAt).toString(36).padStart(9, "0");
  return `img_${time}${job.id.replaceAll("-", "").slice(0, 11)}${index.toString(36).padStart(2, "0")}`;
}

export function fileOf({ url, expiresAt }: ArkImage): NewFile {
  return { path: IMAGE_PATH, urls: [url], urlsExpireAt: expiresAt };
}

export function pixelsOf({ size }: ArkImage, expected: number): number {
  return size ? size.width * size.height : expected;
}

/** The list price of one request, or `undefined` for a model whose price we do not know. */
export function listPriceOn(platform: Platform, model: string, outputs: Outputs): Money | undefined {
  const price = resolveModel(model, platform).family?.prices[platform.region];
  return price &&
    { amount: roundAmount(requestPrice(price, outputs)), currency: CURRENCIES[platform.region] };
}

export function listPrice(app: App, model: string, outputs: Outputs): Money | undefined {
  return listPriceOn(arkClient(app).platform, model, outputs);
}

/** A note made of the sentences that apply. */
export function sentences(...all: (string | false | undefined)[]): string {
  return all.filter(Boolean).join(" ");
}

/** Attaches a contact sheet of finished pictures, numbered as the result has them, and gives the sentence that says so. */
export async function showPictures(
  context: ToolContext,
  assets: Asset[],
  numbers: number[],
): Promise<string | false> {
  return assets.length > 0 && await attachSheet(context, assets, { numbers }) &&
    "A preview is attached; view_asset shows more detail.";
}

/** Those of a job's assets that still exist. */
export async function readPictures(
  { app }: ToolContext,
  { endedAt = 0 }: Pick<Job<unknown>, "endedAt">,
  ids: string[],
): Promise<Asset[]> {
  const hasJustEnded = Math.abs(app.clock.now() - endedAt) < SECOND;
  const assets = await Promise.all(ids.map(async (id) => {
    // The process that has just finished it need not read it back. Later, another may have changed it.
    const cached = hasJustEnded ? await getAsset(app.db.cached, id) : undefined;
    return cached?.openJobs.length === 0 ? cached : await getAsset(app.db, id);
  }));
  return assets.filter((asset) => asset !== undefined);
}

/** A picture as this caller can reach it: a path only on its own machine, and our own link where there is one. */
export function viewPicture(context: ToolContext, asset: Asset): z.infer<typeof pictureOutput> | undefined {
  const file = asset.files.find(({ path }) => path === IMAGE_PATH);
  const link = file && fileLink(context, asset, file);
  if (!link) return undefined;
  const { url, expiresAt = asset.createdAt + DAY, isOurs } = link;
  const { local } = context.caller;
  const { width, height } = asset;
  const expired = expiresAt <= context.app.clock.now() || undefined;
  const retrying = expired ? "" : " The url works, and the copy is tried again while it does.";
  const isOwnError = local || !asset.saveTo;
  return {
    id: asset.id,
    name: asset.name,
    url,
    size: width && height ? sizeText({ width, height }) : "unknown",
    expires_at: isoTime(expiresAt),
    expired,
    path: local ? file.savedAs : undefined,
    kept: isOurs || undefined,
    copy_error: asset.copyError && isOwnError ? `No copy was made: ${asset.copyError}${retrying}` : undefined,
  };
}
