import { invalidArgument } from "../../common/errors.ts";
import { type Model, modelsThat, type Region, resolveModel, SERIES_PLACES, usualModel } from "./models.ts";
import { type Reference, referenceJson } from "./references.ts";
import { resolveSize } from "./sizes.ts";

/** What a caller asked for. */
export interface ImageOptions {
  prompt: string;
  count: number;
  series: boolean;
  model?: string;
  size: string;
  aspectRatio?: string;
  watermark: boolean;
  format?: "jpeg" | "png";
  background?: "opaque" | "transparent";
  referenceCount: number;
}

/** A request with its model's id and its size as Ark takes them. */
export interface ImageFields extends Omit<ImageOptions, "model" | "aspectRatio" | "referenceCount"> {
  model: string;
}

/** A request that the capability table allows. */
export interface ImagePlan extends ImageFields {
  /** Expected of each image. */
  pixels: number;
  /** The model keeps the reference's transparency, and cannot make its own. */
  needsAlpha: boolean;
}

function problemWith(options: ImageOptions, { family }: Model, region: Region): string | undefined {
  const { count, series, format, background, referenceCount } = options;
  const transparent = background === "transparent";
  if (transparent && format === "jpeg") return "JPEG cannot be transparent. Set output_format to png.";
  if (series && count < 2) return "A series is two or more images. Set num_images to the number of scenes.";
  if (series && count + referenceCount > SERIES_PLACES) {
    return `In a series, references and images together may be at most ${SERIES_PLACES}. Ask for fewer of either.`;
  }
  if (!family) return undefined;
  const cannot = (what: string, able: string) =>
    `Seedream ${family.name} cannot ${what}. Set model to one of: ${able}.`;
  if (series && !family.series) return cannot("make a series", modelsThat(region, (other) => other.series));
  if (format === "png" && !family.png) return cannot("give PNG", modelsThat(region, (other) => other.png));
  if (referenceCount > family.maxReferences) {
    return `Seedream ${family.name} takes at most ${family.maxReferences} reference images, not ${referenceCount}.`;
  }
  if (!transparent || family.transparency === "always") return undefined;
  const able = modelsThat(region, (other) => other.transparency === "always");
  if (family.transparency === "never") return cannot("make a transparent background", able);
  if (referenceCount === 1) return undefined;
  return cannot("make a transparent background except from exactly one reference that has one", able);
}

/** Checks a request against the capability table, so that a bad one is refused before anything is paid. */
export function planImages(options: ImageOptions, region: Region, configuredModel?: string): ImagePlan {
  const model = options.model
    ? resolveModel(options.model, region)
    : usualModel(region, options.series, configuredModel);
  const problem = problemWith(options, model, region);
  if (problem) throw invalidArgument(problem);
  const { aspectRatio, referenceCount: _, ...fields } = options;
  const { value: size, pixels } = resolveSize(model, region, options.size, aspectRatio);
  const needsAlpha = options.background === "transparent" && model.family?.transparency === "from-reference";
  return { ...fields, model: model.id, size, pixels, needsAlpha };
}

const STATED_COUNT =
  /[\d两二三四五六七八九十] ?[张幅]|\b(\d\d?|two|three|four|five|six|seven|eight|nine|ten) (\w+ )?(images|pictures)\b/i;

/** `max_images` is only a ceiling: the model takes the length of a set from the prompt. */
function seriesPrompt(prompt: string, count: number): string {
  if (STATED_COUNT.test(prompt)) return prompt;
  return `${prompt}\n${
    /\p{Script=Han}/u.test(prompt) ? `共生成${count}张图片。` : `Make ${count} images in all.`
  }`;
}

/** One body, with only the fields that the model accepts, which each of a job's requests sends as it is. */
export function imageBody(plan: ImageFields, region: Region, references: Reference[]): Blob {
  const { prompt, count, series } = plan;
  const model = resolveModel(plan.model, region);
  const fields = JSON.stringify({
    model: model.id,
    prompt: series ? seriesPrompt(prompt, count) : prompt,
    size: plan.size,
    response_format: "url",
    watermark: plan.watermark,
    output_format: model.family?.png === false ? undefined : plan.format,
    background: model.family?.transparency === "never" ? undefined : plan.background,
    ...series && {
      sequential_image_generation: "auto",
      sequential_image_generation_options: { max_images: count },
      stream: true,
    },
  });
  const images = references.flatMap((reference) => [",", referenceJson(reference)]).slice(1);
  if (images.length === 0) return new Blob([fields]);
  const value = references.length === 1 ? images : ["[", ...images, "]"];
  return new Blob([fields.slice(0, -1), ',"image":', ...value, "}"]);
}

export function visionBody(model: string, image: Reference, question: string): Blob {
  const fields = JSON.stringify({ model, max_tokens: 2048, thinking: { type: "disabled" } });
  return new Blob([
    fields.slice(0, -1),
    ',"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"detail":"high","url":',
    referenceJson(image),
    `}},${JSON.stringify({ type: "text", text: question })}]}]}`,
  ]);
}
