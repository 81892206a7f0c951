import { z } from "zod";
import type { ListedModel } from "../../clients/ark/client.ts";
import { CURRENCIES, FAMILIES, type Family, type Region, usualModel } from "../../clients/ark/models.ts";
import { Failure } from "../../common/errors.ts";
import { workspaceAccess } from "../_access.ts";
import type { App } from "../../core/app.ts";
import { defineTool } from "../_tool.ts";
import { arkClient, arkPool, reviveKeys } from "../../core/seedream/ark.ts";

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
  formats: z.array(z.string()),
  transparency: z.enum(["always", "from-reference", "never"]),
  price: z.number().describe("For one image."),
  large_price: z.number().optional().describe("For an image above about 2.6 million pixels, such as 2K."),
  reference_price: z.number().optional(),
  free_references: z.number().optional(),
});

async function catalogue(app: App): Promise<ListedModel[] | Failure> {
  try {
    await reviveKeys(app);
    return await arkClient(app).models((await arkPool(app).any()).secret);
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

function describe(family: Family, region: Region, listed: ListedModel[] | undefined): z.infer<typeof model> {
  const [id, price] = [family.ids[region], family.prices[region]];
  const reported = family.retiredIn === region ? "retired" : undefined;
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
    formats: family.png ? ["jpeg", "png"] : ["jpeg"],
    transparency: family.transparency,
    price: price.image,
    large_price: price.large?.image,
    reference_price: price.reference,
    free_references: price.freeReferences,
  };
}

export default defineTool({
  name: "get_models",
  title: "List Seedream models",
  description: "Call before choosing a model or an unusual size for generate_images. " +
    "Gives each Seedream model's sizes, abilities, list price and status in this server's region. Free.",
  input: z.object({}),
  output: z.object({
    region: z.enum(["china", "byteplus"]),
    currency: z.string(),
    default_model: z.string(),
    series_model: z.string(),
    max_images: z.number(),
    live: z.boolean().describe("Whether the statuses came from Ark just now."),
    models: z.array(model),
    note: z.string(),
  }),
  hints: { readOnly: true, destructive: false, idempotent: true, openWorld: true },
  access: workspaceAccess,
  async run(_args, { app }) {
    const { region } = arkClient(app);
    const { ARK_MODEL, ARK_MAX_IMAGES } = app.settings;
    const reply = await catalogue(app);
    const listed = reply instanceof Failure ? undefined : reply;
    return {
      region,
      currency: CURRENCIES[region],
      default_model: usualModel(region, false, ARK_MODEL).id,
      series_model: usualModel(region, true, ARK_MODEL).id,
      max_images: ARK_MAX_IMAGES,
      live: listed !== undefined,
      models: FAMILIES.map((family) => describe(family, region, listed)),
      note: reply instanceof Failure
        ? `Live status could not be read: ${reply.message}`
        : "A live model must still be activated for the account in the Ark console.",
    };
  },
});
