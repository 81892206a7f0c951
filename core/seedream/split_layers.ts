/** Splitting a picture into layers: one paid request, billed for each image that comes. */
import { z } from "zod";
import type { ArkImage } from "../../clients/ark/images.ts";
import { planSplit, splitRequest } from "../../clients/ark/layers.ts";
import { LAYER_LIMITS } from "../../clients/ark/references.ts";
import { utcDay } from "../../common/clock.ts";
import { Refusal, UnknownOutcome } from "../../common/errors.ts";
import { fileStem } from "../../store/files/local.ts";
import { showTiles } from "../cards/tiles.ts";
import type { ToolContext } from "../context.ts";
import { defineOperation } from "../jobs/engine.ts";
import { isUnfinished } from "../jobs/item.ts";
import type { Job } from "../jobs/kind.ts";
import type { Batch, Outcome, Plan, Planning, Yield } from "../jobs/operation.ts";
import { type Asset, money } from "../library/asset.ts";
import { saveFolder } from "../local_paths.ts";
import { type LayerArguments, layerArguments } from "./arguments.ts";
import { arkClient, arkPool, currentPlatform } from "./ark.ts";
import { box, boxOf, layerDetails, stacked } from "./layers.ts";
import * as pictures from "./pictures.ts";
import {
  byPosition,
  dimensionsOf,
  notesOn,
  onlyImage,
  parentsOf,
  readReference,
  referenceAt,
} from "./references.ts";

const ITEM = "layers";
const LARGEST_PIXELS = 2048 ** 2;
const NAME_CHARACTERS = 60;
const DESCRIPTION_CHARACTERS = 500;

const input = z.object({
  model: z.string(),
  prompt: z.string().optional(),
  size: z.string(),
  watermark: z.boolean(),
  /** The most images that can come, the background included. */
  most: z.number(),
  /** Expected of each, for pricing one of no stated size. */
  pixels: z.number(),
  parents: z.array(z.string()),
  saveTo: z.object({ folder: z.string(), stem: z.string() }).optional(),
});

/** The ids of the assets from the bottom up, and whether the reply had more that could not be read. */
const result = z.object({ ids: z.array(z.string()), incomplete: z.boolean().optional() });

const output = z.object({
  id: z.string().optional().describe(
    "The background. export_asset on it gives every layer and an OpenRaster file.",
  ),
  model: z.string(),
  layers: z.array(pictures.pictureOutput.extend({ z: z.number(), box: box.optional() }))
    .describe("From the bottom up. Each is drawn scaled into its box, in the background's pixels."),
  watermark: z.boolean().optional(),
  cost: money.optional().describe("An estimate from list prices."),
});

type Input = z.infer<typeof input>;

async function plan(args: LayerArguments, planning: Planning): Promise<Plan<Input>> {
  const { context, job } = planning;
  const { app } = context;
  const { prompt, size, watermark, name } = args;
  const folder = saveFolder(context, args.output_dir);
  const options = { model: args.model, maxLayers: args.max_layers, maxImages: app.settings.ARK_MAX_IMAGES };
  const { model, most } = planSplit(options, await currentPlatform(app), app.settings.ARK_MODEL);
  const image = await readReference(planning, onlyImage(args), LAYER_LIMITS);
  const given = dimensionsOf(image);
  const automatic = given ? given.width * given.height : LARGEST_PIXELS;
  const pixels = size === "auto" ? automatic : (parseFloat(size) * 1024) ** 2;
  const money = pictures.listPrice(app, model, {
    pixels: Array(most).fill(pixels),
    references: 1,
    layers: true,
  });
  const id = pictures.pictureId(job, 0);
  const parents = parentsOf([image]);
  const stem = name ? fileStem(name) : `${utcDay(job.createdAt)}-layers`;
  const saveTo = folder ? { folder, stem } : undefined;
  const fields = { model, prompt, size, watermark, most };
  return {
    input: { ...fields, pixels, parents, saveTo },
    what: prompt ?? name ?? "layers",
    identity: [fields, name, folder],
    items: [{ name: ITEM, assetId: id, price: { min: 2, max: most, money } }],
    creates: [{
      id,
      kind: "layer",
      name,
      description: prompt,
      model,
      parents,
      details: { z: 0 },
      saveTo: saveTo && { ...saveTo, stem: `${stem}-0-background` },
    }],
    images: byPosition([image]),
    notes: notesOn([image]),
  };
}

function shortened(text: string | undefined, characters: number): string | undefined {
  return text?.trim().slice(0, characters).toWellFormed() || undefined;
}

function outcomeOf({ app, job }: Batch<Input>, images: ArkImage[], incomplete: boolean): Outcome {
  const { model, parents, saveTo } = job.data;
  const stack = stacked(images);
  const ids = stack.map((_, z) => pictures.pictureId(job, z));
  const yields = stack.map((image, z): Yield => {
    const [id, files] = [pictures.pictureId(job, z), [pictures.fileOf(image)]];
    if (z === 0) {
      const details = { z, layers: ids.slice(1) };
      return { asset: id, files, edit: (asset) => Object.assign(asset, image.size, { details }) };
    }
    const name = shortened(image.layer.name, NAME_CHARACTERS) ?? `Layer ${z}`;
    return {
      files,
      asset: {
        id,
        workspace: job.owner,
        kind: "layer",
        status: "completed",
        name,
        description: shortened(image.layer.description, DESCRIPTION_CHARACTERS),
        model,
        parents: [...parents, pictures.pictureId(job, 0)],
        ...image.size,
        details: { z, box: boxOf(image, stack[0]?.size) },
        saveTo: saveTo && { ...saveTo, stem: `${saveTo.stem}-${z}-${fileStem(name)}` },
        jobId: job.id,
        createdAt: job.createdAt,
      },
    };
  });
  const pixels = images.map((image) => pictures.pixelsOf(image, job.data.pixels));
  const money = pictures.listPrice(app, model, { pixels, references: 1, layers: true });
  // With part of the reply unread, the bill is not known, and the price stands as an upper bound.
  const bill = incomplete ? undefined : { count: images.length, money };
  return { state: "made", yields, bill, value: { ids, incomplete: incomplete || undefined } };
}

function viewLayer(context: ToolContext, asset: Asset): z.input<typeof output>["layers"] {
  const { z, box } = layerDetails.parse(asset.details);
  const picture = pictures.viewPicture(context, asset);
  return picture ? [{ ...picture, z, box }] : [];
}

async function view(
  { state, data, items, plan, endedAt }: Job<Input>,
  context: ToolContext,
): Promise<z.input<typeof output>> {
  const { ids = [], incomplete } = result.optional().parse(items[0]?.value) ?? {};
  const assets = await pictures.readPictures(context, { endedAt }, ids);
  const hasEnded = !items.some(isUnfinished);
  await showTiles(context, assets, items.flatMap(({ assetId }) => assetId ?? []));
  const note = pictures.sentences(
    state === "unknown" &&
      "The reply was lost and may have been billed. Ask the user before paying again, with repeat set.",
    incomplete && "Part of Ark's reply could not be read, so layers may be missing.",
    assets.length < ids.length &&
      `${ids.length - assets.length} of its ${ids.length} images have since been deleted.`,
    assets.length > 0 && data.watermark && pictures.WATERMARK_NOTE,
    ...plan?.notes ?? [],
    hasEnded && await pictures.showPictures(context, assets, assets.map(({ id }) => ids.indexOf(id))),
  );
  return {
    id: ids[0],
    model: data.model,
    layers: assets.flatMap((asset) => viewLayer(context, asset)),
    watermark: data.watermark || undefined,
    cost: items[0]?.bill?.money,
    ...hasEnded && note && { note },
  };
}

/** What a dry run shows. */
export function quoteSplit(
  { input, items, notes = [] }: Plan<Input>,
): z.input<typeof output> & { note: string } {
  const { model, watermark, most } = input;
  const note = pictures.sentences(
    `Nothing was sent. The cost is for the most that can come, ${most} images.`,
    ...notes,
  );
  return { model, layers: [], watermark: watermark || undefined, cost: items[0]?.price.money, note };
}

export const splitLayers = defineOperation({
  name: "layers",
  pool: arkPool,
  args: layerArguments,
  input,
  plan,
  request(batch) {
    const ark = arkClient(batch.app);
    const request = splitRequest(batch.job.data, ark.platform, referenceAt(batch.images, 0));
    return {
      async send(report) {
        const images: ArkImage[] = [];
        let incomplete = false;
        try {
          await ark.generate(batch.key.secret, request, (entry) => {
            if (entry instanceof Refusal) incomplete = true;
            else images.push(entry);
          });
        } catch (error) {
          if (!(error instanceof UnknownOutcome) || images.length === 0) throw error;
          incomplete = true;
        }
        report(ITEM, outcomeOf(batch, images, incomplete));
      },
    };
  },
  output,
  view,
});
