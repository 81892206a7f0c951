import { Failure, invalidArgument } from "../../common/errors.ts";
import { referenceJson, RequestBody } from "./body.ts";
import { type Family, modelsThat, type Region, resolveModel, SERIES_PLACES, usualModel } from "./models.ts";
import type { Reference } from "./references.ts";
import { resolveSize, type Size } from "./sizes.ts";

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

function checkOptions({ count, series, format, background, referenceCount }: ImageOptions): void {
  if (background === "transparent" && format === "jpeg") {
    throw invalidArgument("JPEG cannot be transparent. Set output_format to png.");
  }
  if (series && count + referenceCount > SERIES_PLACES) {
    throw invalidArgument(
      `In a series, references and images together may be at most ${SERIES_PLACES}. Ask for fewer of either.`,
    );
  }
}

/** What the call asks for that the family cannot do, its size apart. */
function inability(family: Family, options: ImageOptions): string | undefined {
  const { series, format, background, referenceCount } = options;
  if (series && !family.series) return "make a series";
  if (format === "png" && !family.png) return "give PNG";
  if (referenceCount > family.maxReferences) return `take more than ${family.maxReferences} reference images`;
  if (background !== "transparent" || family.transparency === "always") return undefined;
  if (family.transparency === "never") return "make a transparent background";
  if (referenceCount !== 1) {
    return "make a transparent background except from exactly one reference that has one";
  }
}

/** The size to ask of a family, or why it cannot take the call. */
function fit(family: Family | undefined, options: ImageOptions): Size | Failure {
  const cannot = family && inability(family, options);
  if (cannot) return invalidArgument(`Seedream ${family.name} cannot ${cannot}.`);
  try {
    return resolveSize(family, options.size, options.aspectRatio);
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** Checks a request against the capability table, so that a bad one is refused before anything is paid. */
export function planImages(options: ImageOptions, region: Region, configuredModel?: string): ImagePlan {
  checkOptions(options);
  const { id, family } = options.model
    ? resolveModel(options.model, region)
    : usualModel(region, options.series, configuredModel);
  const size = fit(family, options);
  if (size instanceof Failure) {
    // Only models that take the whole call are named, or one refusal would lead to the next.
    const able = modelsThat(region, (other) => !(fit(other, options) instanceof Failure));
    const advice = able
      ? `For this call as it is, set model to one of: ${able}.`
      : "Another model alone would not help.";
    throw invalidArgument(`${size.message} ${advice}`);
  }
  const { aspectRatio: _ratio, referenceCount: _count, ...fields } = options;
  const needsAlpha = options.background === "transparent" && family?.transparency === "from-reference";
  return { ...fields, model: id, size: size.value, pixels: size.pixels, needsAlpha };
}

/**
 * `max_images` is only a ceiling: the model takes the length of a set from the prompt. It is always added, as a
 * number already there may count something else ("blend the two images").
 */
function seriesPrompt(prompt: string, count: number): string {
  const length = /\p{Script=Han}/u.test(prompt) ? `共生成${count}张图片。` : `Make ${count} images in all.`;
  return `${prompt}\n${length}`;
}

/** One body, with only the fields that the model accepts, which each of a job's requests sends as it is. */
export function imageBody(plan: ImageFields, region: Region, references: Reference[]): RequestBody {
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
  const images = references.flatMap((reference) => [",", ...referenceJson(reference)]).slice(1);
  if (images.length === 0) return new RequestBody([fields]);
  const value = references.length === 1 ? images : ["[", ...images, "]"];
  return new RequestBody([fields.slice(0, -1), ',"image":', ...value, "}"]);
}

export function visionBody(model: string, image: Reference, question: string): RequestBody {
  const fields = JSON.stringify({ model, max_tokens: 2048, thinking: { type: "disabled" } });
  return new RequestBody([
    fields.slice(0, -1),
    ',"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"detail":"high","url":',
    ...referenceJson(image),
    `}},${JSON.stringify({ type: "text", text: question })}]}]}`,
  ]);
}
