/** Drawing images: one paid request for each, side by side, or one for a whole series. */
import { seriesShort } from "../../clients/ark/errors.ts";
import type { ArkImage } from "../../clients/ark/images.ts";
import { imageRequest } from "../../clients/ark/request.ts";
import { Refusal } from "../../common/errors.ts";
import { defineOperation } from "../jobs/engine.ts";
import type { Item } from "../jobs/item.ts";
import type { Batch, Outcome } from "../jobs/operation.ts";
import { imageArguments } from "./arguments.ts";
import { arkClient, arkPool } from "./ark.ts";
import { type ImageInput, imageInput, planDrawing, promptAt } from "./image_plan.ts";
import { imagesOutput, viewImages } from "./image_view.ts";
import { fileOf, listPrice, pixelsOf } from "./pictures.ts";
import { referenceAt } from "./references.ts";

function outcomeOf({ app, job }: Batch<ImageInput>, { assetId }: Item, result: ArkImage | Refusal): Outcome {
  if (result instanceof Refusal) return { state: "failed", failure: result };
  const { settings: { model, references }, pixels } = job.data;
  const money = listPrice(app, model, { pixels: [pixelsOf(result, pixels)], references: references.length });
  const image = { files: [fileOf(result)], edit: (asset: object) => Object.assign(asset, result.size) };
  return { state: "made", bill: { count: 1, money }, yields: assetId ? [{ asset: assetId, ...image }] : [] };
}

export const drawImages = defineOperation({
  name: "images",
  pool: arkPool,
  args: imageArguments,
  input: imageInput,
  plan: planDrawing,
  request(batch) {
    const { app, job: { data }, items, key, images } = batch;
    const ark = arkClient(app);
    const references = data.settings.references.map((_, position) => referenceAt(images, position));
    const fields = { ...data.settings, prompt: promptAt(data, Number(items[0]?.name)) };
    const request = imageRequest(fields, ark.platform, references);
    return {
      async send(report) {
        const unreported = [...items];
        await ark.generate(key.secret, request, (result) => {
          const item = unreported.shift();
          if (item) report(item.name, outcomeOf(batch, item, result));
        });
        for (const { name } of unreported) report(name, { state: "failed", failure: seriesShort() });
      },
    };
  },
  output: imagesOutput,
  view: viewImages,
});
