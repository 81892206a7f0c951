import { Failure, invalidArgument } from "../../common/errors.ts";
import type { Box, Size } from "../../common/geometry.ts";
import { type Body, referenceJson } from "./body.ts";
import type { ModelRequest } from "./client.ts";
import { type Family, modelsThat, type Platform, resolveModel, SERIES_PLACES, usualModel } from "./models.ts";
import type { Reference } from "./references.ts";
import { type RequestedSize, resolveSize } from "./sizes.ts";

/** What a caller asked for. */
export interface ImageOptions {
  count: number;
  series: boolean;
  model?: string;
  size: string;
  aspectRatio?: string;
  format?: "jpeg" | "png";
  background?: "opaque" | "transparent";
  referenceCount: number;
  hasRegion?: boolean;
}

/** A request with its model's id and its size as Ark takes them. */
export interface ImageFields
  extends Pick<ImageOptions, "count" | "series" | "size" | "format" | "background"> {
  prompt: string;
  model: string;
  watermark: boolean;
}

/** What the capability table makes of a request. */
export interface ImagePlan extends Pick<ImageFields, "model" | "size"> {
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
  if (options.hasRegion && !family.regions) return "edit a region";
  if (format === "png" && !family.png) return "give PNG";
  if (referenceCount > family.maxReferences) return `take more than ${family.maxReferences} reference images`;
  if (background !== "transparent" || family.transparency === "always") return undefined;
  if (family.transparency === "never") return "make a transparent background";
  if (referenceCount !== 1) {
    return "make a transparent background except from exactly one reference that has one";
  }
}

/** The size to ask of a family, or why it cannot take the call. */
function fit(family: Family | undefined, options: ImageOptions): RequestedSize | Failure {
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
export function planImages(options: ImageOptions, platform: Platform, configuredModel?: string): ImagePlan {
  checkOptions(options);
  const { id, family } = options.model
    ? resolveModel(options.model, platform)
    : usualModel(platform, configuredModel, options.series ? ({ series }) => series : undefined);
  const size = fit(family, options);
  if (size instanceof Failure) {
    // Only models that take the whole call are named, or one refusal would lead to the next.
    const able = modelsThat(platform, (other) => !(fit(other, options) instanceof Failure));
    const advice = able
      ? `For this call as it is, set model to one of: ${able}.`
      : "Another model alone would not help.";
    throw invalidArgument(`${size.message} ${advice}`);
  }
  const needsAlpha = options.background === "transparent" && family?.transparency === "from-reference";
  return { model: id, size: size.value, pixels: size.pixels, needsAlpha };
}

function isChinese(prompt: string): boolean {
  return /\p{Script=Han}/u.test(prompt);
}

/**
 * `max_images` is only a ceiling: the model takes the length of a set from the prompt. It is always added, as a
 * number already there may count something else ("blend the two images").
 */
function seriesPrompt(prompt: string, count: number): string {
  const length = isChinese(prompt) ? `共生成${count}张图片。` : `Make ${count} images in all.`;
  return `${prompt}\n${length}`;
}

/** Ark has no mask. It reads a box in the prompt, on a scale of 0 to 999 across the image. */
export function regionPrompt(prompt: string, { x, y, width, height }: Box, image: Size): string {
  // Rounded outwards, so that the smallest region is still a box.
  const start = (share: number): number => Math.min(998, Math.floor(share * 1000));
  const end = (share: number): number => Math.min(999, Math.ceil(share * 1000));
  const [left, right] = [start(x / image.width), end((x + width) / image.width)];
  const [top, bottom] = [start(y / image.height), end((y + height) / image.height)];
  const box = `<bbox>${left} ${top} ${right} ${bottom}</bbox>`;
  const place = isChinese(prompt)
    ? `只修改图1中 ${box} 内的内容，其余保持不变。`
    : `Change only what is inside ${box} of image 1, and keep the rest as it is.`;
  return `${prompt}\n${place}`;
}

/** The fields as JSON, with the references beside them. */
export function withImages(fields: object, references: Reference[]): Body {
  const json = JSON.stringify(fields);
  const images = references.flatMap((reference) => [",", ...referenceJson(reference)]).slice(1);
  if (images.length === 0) return [json];
  return [json.slice(0, -1), ',"image":', ...references.length === 1 ? images : ["[", ...images, "]"], "}"];
}

/** A request with only the fields that the model accepts. */
export function imageRequest(fields: ImageFields, platform: Platform, references: Reference[]): ModelRequest {
  const { prompt, count, series } = fields;
  const model = resolveModel(fields.model, platform);
  const body = withImages({
    model: model.id,
    prompt: series ? seriesPrompt(prompt, count) : prompt,
    size: fields.size,
    response_format: "url",
    watermark: fields.watermark,
    output_format: model.family?.png === false ? undefined : fields.format,
    background: model.family?.transparency === "never" ? undefined : fields.background,
    ...series && {
      sequential_image_generation: "auto",
      sequential_image_generation_options: { max_images: count },
      stream: true,
    },
  }, references);
  return { model, body };
}

export function visionRequest(model: string, image: Reference, question: string): ModelRequest {
  const fields = JSON.stringify({ model, max_tokens: 2048, thinking: { type: "disabled" } });
  const body = [
    fields.slice(0, -1),
    ',"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"detail":"high","url":',
    ...referenceJson(image),
    `}},${JSON.stringify({ type: "text", text: question })}]}]}`,
  ];
  return { model: { id: model }, body };
}
