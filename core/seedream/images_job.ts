import { Buffer } from "node:buffer";
import { z } from "zod";
import { MINUTE } from "../../common/clock.ts";
import { getImage, getPreview } from "./images.ts";
import { isOpen } from "../jobs/record.ts";
import { defineJob } from "../jobs/kind.ts";
import { arkClient } from "./ark.ts";
import { arrivedImage, drawImages } from "./drawing.ts";
import { costOf, type Order, order, slotsOf } from "./order.ts";
import { imageOutput, money, viewImage } from "./output.ts";

const output = z.object({
  prompt: z.string(),
  model: z.string(),
  series: z.boolean().optional(),
  requested: z.number(),
  count: z.number(),
  pending: z.number().optional(),
  images: z.array(imageOutput.extend({ index: z.number() })),
  failures: z.array(z.object({ index: z.number(), code: z.string(), message: z.string() })).optional()
    .describe("Not made, and not billed."),
  unknowns: z.array(z.object({ index: z.number(), message: z.string() })).optional()
    .describe("May have been billed. Never sent again."),
  cost: money.optional().describe("An estimate from list prices."),
});

export function viewOrder(
  { settings }: Order,
): Pick<z.infer<typeof output>, "prompt" | "model" | "series" | "requested"> {
  const { prompt, model, series, count } = settings;
  return { prompt, model, series: series || undefined, requested: count };
}

function shortfall(order: Order): string | undefined {
  const { made, failed, unknown } = slotsOf(order);
  if (made.length === order.settings.count) return undefined;
  return [
    `${made.length} of ${order.settings.count} images came.`,
    failed.length > 0 && `${failed.length} not made, and not billed.`,
    failed.some(({ code }) => code === "series_short") &&
    "The model decides a series' length: state the number and each scene in the prompt.",
    unknown.length > 0 &&
    `${unknown.length} may have been billed, but Ark cannot give a lost image again. Ask the user before paying for more, with repeat set.`,
  ].filter(Boolean).join(" ");
}

export const imagesJob = defineJob({
  name: "images",
  data: order,
  output,
  deadlineMs: 10 * MINUTE,
  run: drawImages,
  async view(job, context) {
    const { app } = context;
    const { data } = job;
    const { made, failed: failures, unknown: unknowns } = slotsOf(data);
    // The job's own record of a link stands in, should the image's not have been written.
    const arrived = made.map((slot) => arrivedImage(app, job, slot));
    const [records, previews] = await Promise.all([
      Promise.all(arrived.map(async (image) => await getImage(app.db, image) ?? image)),
      Promise.all(arrived.map((image) => getPreview(app.db, image))),
    ]);
    for (const preview of previews.filter((preview) => preview !== undefined)) {
      context.attach({
        type: "image",
        mimeType: "image/jpeg",
        data: Buffer.from(preview).toString("base64"),
      });
    }
    const images = records.map((image) => ({ index: image.index, ...viewImage(context, image) }));
    const pending = data.settings.count - images.length - failures.length - unknowns.length;
    return {
      ...viewOrder(data),
      count: images.length,
      images,
      failures: failures.length > 0 ? failures : undefined,
      unknowns: unknowns.length > 0 ? unknowns : undefined,
      cost: made.length > 0 ? costOf(data, arkClient(app).region, made) : undefined,
      ...isOpen(job) ? { pending } : { note: shortfall(data) },
    };
  },
});
