/** An image job as callers see it. Every image that was asked for ends in one of three lists. */
import { z } from "zod";
import { showTiles } from "../cards/tiles.ts";
import type { ToolContext } from "../context.ts";
import { isMade, type Item } from "../jobs/item.ts";
import type { Job } from "../jobs/kind.ts";
import type { Plan } from "../jobs/operation.ts";
import { isOpen } from "../jobs/record.ts";
import { type Asset, money } from "../library/asset.ts";
import { sumMoney } from "../spending/amounts.ts";
import type { ImageInput } from "./image_plan.ts";
import {
  pictureOutput,
  readPictures,
  sentences,
  showPictures,
  viewPicture,
  WATERMARK_NOTE,
} from "./pictures.ts";

export const imagesOutput = z.object({
  prompt: z.string().optional(),
  model: z.string(),
  series: z.boolean().optional(),
  watermark: z.boolean().optional(),
  requested: z.number(),
  count: z.number(),
  pending: z.number().optional(),
  images: z.array(pictureOutput.extend({ index: z.number() })),
  failures: z.array(z.object({ index: z.number(), code: z.string(), message: z.string() })).optional()
    .describe("Not made, and not billed."),
  unknowns: z.array(z.object({ index: z.number(), message: z.string() })).optional()
    .describe("May have been billed. Never sent again."),
  cost: money.optional().describe("An estimate from list prices."),
});

type Output = z.input<typeof imagesOutput>;

function viewSettings({ settings, prompts }: ImageInput): Omit<Output, "count" | "images"> {
  const { prompt, model, series, watermark, count } = settings;
  return {
    prompt: prompts ? undefined : prompt,
    model,
    series: series || undefined,
    watermark: watermark || undefined,
    requested: count,
  };
}

/** What a dry run shows. */
export function quoteImages({ input, items, notes = [] }: Plan<ImageInput>): Output & { note: string } {
  const cost = sumMoney(items.map(({ price }) => price.money));
  const note = sentences(
    `Nothing was sent. The size would be ${input.settings.size}.`,
    !cost && "This model's price is not known.",
    ...notes,
  );
  return { ...viewSettings(input), count: 0, images: [], cost, note };
}

function shortfall(requested: number, made: Item[], failed: Item[], unknown: Item[]): (string | false)[] {
  if (made.length === requested) return [];
  return [
    `${made.length} of ${requested} images came.`,
    failed.length > 0 && `${failed.length} not made, and not billed.`,
    failed.some(({ error }) => error?.code === "series_short") &&
    "The model decides a series' length: state the number and each scene in the prompt.",
    unknown.length > 0 &&
    `${unknown.length} may have been billed, but Ark cannot give a lost image again. Ask the user before paying for more, with repeat set.`,
  ];
}

export async function viewImages(job: Job<ImageInput>, context: ToolContext): Promise<Output> {
  const { items, data } = job;
  const made = items.filter(isMade);
  const failed = items.filter(({ state }) => state === "failed");
  const unknown = items.filter(({ state }) => state === "unknown");
  const assets = await readPictures(context, job, made.flatMap(({ assetId }) => assetId ?? []));
  const indexOf = ({ id }: Asset): number => items.findIndex(({ assetId }) => assetId === id) + 1;
  const images = assets.flatMap((asset) => {
    const picture = viewPicture(context, asset);
    return picture ? [{ index: indexOf(asset), ...picture }] : [];
  });
  const problem = ({ name, error = { code: "unknown", message: "" } }: Item) => ({
    index: Number(name),
    ...error,
  });
  const shown = {
    ...viewSettings(data),
    count: images.length,
    images,
    failures: failed.length > 0 ? failed.map(problem) : undefined,
    unknowns: unknown.length > 0 ? unknown.map(problem) : undefined,
    cost: sumMoney(made.map(({ bill }) => bill?.money)),
  };
  await showTiles(context, isOpen(job) ? [] : assets, items.flatMap(({ assetId }) => assetId ?? []));
  if (isOpen(job)) return { ...shown, pending: items.length - made.length - failed.length - unknown.length };
  const note = sentences(
    ...shortfall(items.length, made, failed, unknown),
    images.length < made.length && `${made.length - images.length} of those made have since been deleted.`,
    images.length > 0 && data.settings.watermark && WATERMARK_NOTE,
    ...job.plan?.notes ?? [],
    await showPictures(context, assets, assets.map(indexOf)),
  );
  return { ...shown, ...note && { note } };
}
