/** Checks and prices a call to draw images. */
import { Buffer } from "node:buffer";
import { z } from "zod";
import { isServed, resolveModel } from "../../clients/ark/models.ts";
import { REFERENCE_LIMITS } from "../../clients/ark/references.ts";
import { planImages, regionPrompt } from "../../clients/ark/request.ts";
import { isPreset, parseDimensions } from "../../clients/ark/sizes.ts";
import { isoTime, utcDay } from "../../common/clock.ts";
import { invalidArgument } from "../../common/errors.ts";
import { type Box, type Size, sizeText } from "../../common/geometry.ts";
import { fileStem } from "../../store/files/local.ts";
import type { Plan, Planning } from "../jobs/operation.ts";
import type { ResolvedImage } from "../library/image_input.ts";
import { imageRetention } from "../library/retention.ts";
import { saveFolder } from "../local_paths.ts";
import type { ImageArguments } from "./arguments.ts";
import { currentPlatform } from "./ark.ts";
import { listPrice, pictureId } from "./pictures.ts";
import { byPosition, dimensionsOf, notesOn, parentsOf, readReferences } from "./references.ts";

/** A ratio or size in a prompt, such as 16:9 or 1920x1080, or a word for a shape. The model follows those. */
const SHAPE_IN_PROMPT =
  /\b([1-5]|9|16|21)\s*[:：]\s*([1-59]|16|21)\b|\d{3,}\s*[x×]\s*\d{3,}|aspect ratio|widescreen|panoram|outpaint|比例|[横竖][版屏]|扩图/i;

/** They are stored in the job's record, which must keep space for what becomes of each image. */
const MAX_PROMPTS_BYTES = 48_000;
/** Enough of one of those to tell it from the others. */
const LEDGER_CHARACTERS = 200;
const UNMEASURED =
  "Image 1 is a link, which Ark reads and we do not, so the model chooses the shape. To keep it, give aspect_ratio, or add_asset it first.";

export const imageInput = z.object({
  settings: z.object({
    /** Empty where each image has its own. */
    prompt: z.string(),
    model: z.string(),
    size: z.string(),
    count: z.number(),
    series: z.boolean(),
    watermark: z.boolean(),
    format: z.enum(["jpeg", "png"]).optional(),
    background: z.enum(["opaque", "transparent"]).optional(),
    /** Each reference in a few words: never its data or a signed query. */
    references: z.array(z.string()),
  }),
  /** One for each image, where they differ. */
  prompts: z.array(z.string()).optional(),
  /** The box to edit in, and the size of the image that it is measured on. */
  region: z.object({
    box: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
    image: z.object({ width: z.number(), height: z.number() }),
  }).optional(),
  /** Expected of each image, for pricing one that was never seen. */
  pixels: z.number(),
});

export type ImageInput = z.infer<typeof imageInput>;

/** The prompt that Ark is sent for the image at `index`, from 1. */
export function promptAt({ settings, prompts, region }: ImageInput, index: number): string {
  const prompt = prompts?.[index - 1] ?? settings.prompt;
  return region ? regionPrompt(prompt, region.box, region.image) : prompt;
}

/** One prompt for each image. */
function promptsOf({ prompt, prompts, num_images: count, series }: ImageArguments): string[] {
  if (prompts && (prompt || series || (count ?? 1) > 1)) {
    throw invalidArgument(
      "prompts makes one picture for each entry. Leave out prompt, num_images and series.",
    );
  }
  if (prompts && Buffer.byteLength(prompts.join("")) > MAX_PROMPTS_BYTES) {
    throw invalidArgument(
      `prompts may come to ${MAX_PROMPTS_BYTES} bytes in all (a third as many Chinese characters). Split them over several calls.`,
    );
  }
  if (prompts) return prompts;
  if (!prompt) throw invalidArgument("Give a prompt, or a list of prompts.");
  if (series && !count) {
    throw invalidArgument("A series needs its length. Set num_images to the number of scenes.");
  }
  return Array.from({ length: count ?? 1 }, () => prompt);
}

function checkCount(count: number, { prompts }: ImageArguments, most = Infinity): void {
  if (count <= most) return;
  const what = prompts ? `prompts may have at most ${most} entries` : `num_images may be at most ${most}`;
  throw invalidArgument(`${what} here. Ask for fewer, or ask the server's owner to raise ARK_MAX_IMAGES.`);
}

function checkedRegion(box: Box, reference: ResolvedImage | undefined): ImageInput["region"] {
  if (!reference) throw invalidArgument("region is a box in image 1. Give the image to edit in images.");
  const image = reference.original ?? dimensionsOf(reference);
  if (!image) throw invalidArgument("Image 1 has no size yet to measure region on. Wait until it is made.");
  if (box.x + box.width > image.width || box.y + box.height > image.height) {
    throw invalidArgument(
      `region reaches outside image 1, which is ${sizeText(image)}. Give a box within it.`,
    );
  }
  return { box, image };
}

function isShapeOpen({ aspect_ratio, size }: ImageArguments): boolean {
  return !aspect_ratio && isPreset(size);
}

/** The shape that an edit keeps: that of its references, if they have one and the call asks for no other. */
function shapeToKeep(
  args: ImageArguments,
  prompts: string[],
  references: ResolvedImage[],
): Size | undefined {
  if (!isShapeOpen(args)) return undefined;
  const [first, ...others] = references.map(dimensionsOf);
  if (!first || args.region) return first;
  const isAlike = (other?: Size): boolean =>
    other !== undefined && Math.abs(Math.log(other.width / other.height * first.height / first.width)) < 0.03;
  return others.every(isAlike) && !prompts.some((prompt) => SHAPE_IN_PROMPT.test(prompt)) ? first : undefined;
}

async function checkAlpha(reference: ResolvedImage | undefined): Promise<void> {
  if (!reference || !("bytes" in reference)) return;
  const { default: sharp } = await import("sharp");
  // Ark reads formats that we cannot, and judges those itself.
  const metadata = await sharp(reference.bytes).metadata().catch(() => undefined);
  if (metadata?.hasAlpha === false) {
    throw invalidArgument("Image 1 has no transparency for this model to keep. Set model to 5.5.");
  }
}

export async function planDrawing(args: ImageArguments, planning: Planning): Promise<Plan<ImageInput>> {
  const { context, job } = planning;
  const { app } = context;
  const { name, watermark, background, output_format: format } = args;
  const folder = saveFolder(context, args.output_dir);
  const prompts = promptsOf(args);
  const count = prompts.length;
  checkCount(count, args, app.settings.ARK_MAX_IMAGES);

  const given = [...args.images, ...args.files ?? []]
    .map((source, at) => ({ label: `Image ${at + 1}`, source, measured: at === 0 && !!args.region }));
  const platform = await currentPlatform(app);
  const series = count > 1 && args.series === true;
  const options = { count, series, format, background, model: args.model, size: args.size };
  const planFor = (aspectRatio: string | undefined) =>
    planImages(
      { ...options, aspectRatio, referenceCount: given.length, hasRegion: !!args.region },
      platform,
      app.settings.ARK_MODEL,
    );
  // The arguments are judged first, so that a bad call is refused before any image is read.
  const asked = planFor(args.aspect_ratio);
  const references = await readReferences(planning, given, REFERENCE_LIMITS);
  if (asked.needsAlpha) await checkAlpha(references[0]);
  const region = args.region && checkedRegion(args.region, references[0]);
  const kept = shapeToKeep(args, prompts, references);
  const { model, size, pixels } = kept ? planFor(`${kept.width}:${kept.height}`) : asked;

  const { prompt = "" } = args;
  const drawing = { prompt, model, size, count, series, watermark, format, background };
  const settings = { ...drawing, references: references.map(({ summary }) => summary) };
  const price = {
    min: 1,
    max: 1,
    money: listPrice(app, model, { pixels: [pixels], references: given.length }),
  };
  const creates = prompts.map((description, at) => {
    const [id, index] = [pictureId(job, at + 1), at + 1];
    const suffix = count > 1 ? ` ${index}` : "";
    const stem = name ? fileStem(name) : `${utcDay(job.createdAt)}-${fileStem(description)}`;
    const about = { id, jobId: job.id, index, created_at: isoTime(job.createdAt) };
    const sidecar = { ...about, ...settings, prompt: description, region: args.region };
    return {
      id,
      kind: "image" as const,
      name: name && name + suffix,
      description,
      model,
      ...parseDimensions(size),
      parents: parentsOf(references),
      saveTo: folder ? { folder, stem: stem + suffix.replace(" ", "-"), sidecar } : undefined,
      ...imageRetention(app.settings, job.createdAt),
    };
  });
  const { family } = resolveModel(model, platform);
  const absence = platform.isPlan ? "is not known to be on this plan" : "is reported retired in this region";
  return {
    input: { settings, prompts: args.prompts, region, pixels },
    what: prompts[0] ?? prompt,
    identity: [drawing, args.prompts, args.region, name, folder],
    items: creates.map(({ id }, at) => ({
      name: String(at + 1),
      prompt: args.prompts?.[at]?.slice(0, LEDGER_CHARACTERS).toWellFormed(),
      assetId: id,
      price,
    })),
    batching: series ? "all" : "each",
    creates,
    images: byPosition(references),
    notes: [
      ...notesOn(references),
      ...isShapeOpen(args) && references[0] && "url" in references[0] && !dimensionsOf(references[0])
        ? [UNMEASURED]
        : [],
      ...family && !isServed(family, platform) ? [`This model ${absence}.`] : [],
    ],
  };
}
