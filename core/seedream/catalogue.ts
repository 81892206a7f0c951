/** The models as callers see them: the capability table, with each one's status on Ark. */
import { z } from "zod";
import type { ListedModel } from "../../clients/ark/client.ts";
import {
  CURRENCIES,
  FAMILIES,
  type Family,
  modelOf,
  type Platform,
  usualModel,
} from "../../clients/ark/models.ts";
import { Failure } from "../../common/errors.ts";
import type { App } from "../app.ts";
import { MAX_NUM_IMAGES } from "./arguments.ts";
import { listModels, platformFrom } from "./ark.ts";

const model = z.object({
  name: z.string(),
  id: z.string(),
  summary: z.string(),
  status: z.enum(["live", "retiring", "retired", "not_listed"]).optional(),
  sizes: z.array(z.string()),
  min_pixels: z.number(),
  max_pixels: z.number(),
  max_references: z.number(),
  series: z.boolean(),
  max_layers: z.number().optional().describe("For split_layers. These models also take a region."),
  formats: z.array(z.string()),
  transparency: z.enum(["always", "from-reference", "never"]),
  price: z.number().describe("For one image."),
  large_price: z.number().optional().describe("For an image above about 2.6 million pixels, such as 2K."),
  reference_price: z.number().optional(),
  free_references: z.number().optional(),
});

export const catalogueOutput = z.object({
  region: z.enum(["china", "byteplus"]),
  currency: z.string(),
  default_model: z.string(),
  series_model: z.string(),
  max_images: z.number(),
  live: z.boolean().describe("Whether the statuses came from Ark just now."),
  models: z.array(model),
  note: z.string(),
});

function viewModel(
  family: Family,
  platform: Platform,
  listed: ListedModel[] | undefined,
): z.infer<typeof model> {
  const { id } = modelOf(family, platform);
  const price = family.prices[platform.region];
  const reported = !platform.isPlan && family.retiredIn === platform.region ? "retired" : undefined;
  return {
    name: family.name,
    id,
    summary: family.summary,
    status: listed ? listed.find((entry) => entry.id === id)?.status ?? reported ?? "not_listed" : reported,
    sizes: Object.keys(family.presets),
    min_pixels: family.pixels.min,
    max_pixels: family.pixels.max,
    max_references: family.maxReferences,
    series: family.series,
    max_layers: family.layers?.max,
    formats: family.png ? ["jpeg", "png"] : ["jpeg"],
    transparency: family.transparency,
    price: price.image,
    large_price: price.large?.image,
    reference_price: price.reference,
    free_references: price.freeReferences,
  };
}

export async function viewCatalogue(app: App): Promise<z.infer<typeof catalogueOutput>> {
  const { ARK_MODEL, ARK_MAX_IMAGES = MAX_NUM_IMAGES } = app.settings;
  const reply = await listModels(app);
  const listed = reply instanceof Failure ? undefined : reply;
  const platform = platformFrom(app, reply);
  const condition = platform.isPlan
    ? "The subscription plan covers the live models. Prices are pay-as-you-go list prices."
    : "A live model must still be activated for the account in the Ark console.";
  return {
    region: platform.region,
    currency: CURRENCIES[platform.region],
    default_model: usualModel(platform, ARK_MODEL).id,
    series_model: usualModel(platform, ARK_MODEL, ({ series }) => series).id,
    max_images: Math.min(ARK_MAX_IMAGES, MAX_NUM_IMAGES),
    live: listed !== undefined,
    models: FAMILIES.map((family) => viewModel(family, platform, listed)),
    note: reply instanceof Failure ? `Live status could not be read: ${reply.message}` : condition,
  };
}
