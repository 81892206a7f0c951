import { invalidArgument } from "../../common/errors.ts";
import { type Size, sizeText } from "../../common/geometry.ts";
import { type Family, SHAPES } from "./models.ts";

export const DEFAULT_SIZE = "2K";
/** No side may be more than this many times the other, in outputs and in references. */
export const MAX_RATIO = 16;

/** A picture that was scaled is a pixel off its shape, which is less than this share. */
const SAME_SHAPE = 0.002;

/** What goes in the request, and the pixels that it is expected to give. */
export interface RequestedSize {
  value: string;
  pixels: number;
}

const NAMED_RATIOS = new Map([["square", 1], ["landscape", 4 / 3], ["portrait", 3 / 4]]);

/** Full-width digits, capitals and spaces are all ways of typing the same thing. */
function tidy(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/\s+/g, "");
}

export function parseDimensions(text: string): Size | undefined {
  const match = /^(\d{1,6})(?:px)?(?:[x×✕*]|by)(\d{1,6})(?:px|pixels)?$/.exec(tidy(text));
  return match ? { width: Number(match[1]), height: Number(match[2]) } : undefined;
}

/** Whether a size as people type it leaves the shape open. */
export function isPreset(size: string): boolean {
  return !parseDimensions(size) && parseRatio(size) === undefined;
}

export function isTooNarrow({ width, height }: Size, maxRatio = MAX_RATIO): boolean {
  return Math.max(width, height) > maxRatio * Math.min(width, height);
}

function parseRatio(text: string): number | undefined {
  const match = /^(\d{1,6}(?:\.\d+)?)[:∶/x×](\d{1,6}(?:\.\d+)?)$/.exec(tidy(text));
  return match ? Number(match[1]) / Number(match[2]) : NAMED_RATIOS.get(tidy(text));
}

function checkedRatio(text: string): number {
  const ratio = parseRatio(text);
  if (ratio !== undefined && ratio >= 1 / MAX_RATIO && ratio <= MAX_RATIO) return ratio;
  throw invalidArgument(
    `aspect_ratio must be width:height between 1:${MAX_RATIO} and ${MAX_RATIO}:1, such as ${
      SHAPES.join(", ")
    } or 9:16.`,
  );
}

function choices(family?: Family): string {
  if (!family) return "Use a preset such as 2K, or WIDTHxHEIGHT such as 2048x2048.";
  const { presets, pixels } = family;
  return `Seedream ${family.name} takes ${Object.keys(presets).join(", ")}, or WIDTHxHEIGHT with ` +
    `${pixels.min} to ${pixels.max} pixels in all and no side over ${MAX_RATIO} times the other.`;
}

/** The model's own size for a common shape. Any other shape gets as much of the preset's area as fits. */
function shaped(area: number, ratio: number, usual: string[] = []): Size {
  const wide = Math.max(ratio, 1 / ratio);
  const listed = usual[SHAPES.findIndex((shape) => Math.abs(checkedRatio(shape) / wide - 1) < SAME_SHAPE)];
  const short = Math.ceil(Math.sqrt(area / wide));
  const { width, height } = parseDimensions(listed ?? "") ??
    { width: Math.floor(Math.min(short * wide, area / short)), height: short };
  return ratio >= 1 ? { width, height } : { width: height, height: width };
}

function exact(dimensions: Size): RequestedSize {
  return { value: sizeText(dimensions), pixels: dimensions.width * dimensions.height };
}

function checkedDimensions(dimensions: Size, family?: Family, ratio?: number): RequestedSize {
  const size = exact(dimensions);
  const { min, max } = family?.pixels ?? { min: 1, max: Infinity };
  if (size.pixels < min || size.pixels > max || (family && isTooNarrow(dimensions))) {
    throw invalidArgument(`size ${size.value} (${size.pixels} pixels) is out of range. ${choices(family)}`);
  }
  // The models' own "16:9" sizes are up to 2% off, and people copy those.
  if (ratio && Math.abs(Math.log(dimensions.width / dimensions.height / ratio)) > 0.03) {
    throw invalidArgument(
      `size ${size.value} has another shape than aspect_ratio. Give only one, or a preset such as 2K with aspect_ratio.`,
    );
  }
  return size;
}

/** Turns a size and shape as people type them into what Ark accepts, or refuses and names the choices. */
export function resolveSize(family: Family | undefined, size: string, aspectRatio?: string): RequestedSize {
  const ratio = aspectRatio === undefined ? undefined : checkedRatio(aspectRatio);
  const dimensions = parseDimensions(size);
  if (dimensions) return checkedDimensions(dimensions, family, ratio);
  const sizeAsRatio = parseRatio(size);
  if (sizeAsRatio !== undefined && (ratio ?? sizeAsRatio) === sizeAsRatio) {
    return resolveSize(family, DEFAULT_SIZE, size);
  }
  const kilo = Number(/^(\d(?:[.,]\d)?)k$/.exec(tidy(size))?.[1]?.replace(",", "."));
  if (!kilo) throw invalidArgument(`size is not a preset or WIDTHxHEIGHT. ${choices(family)}`);
  const preset = `${kilo}K`;
  if (family && !family.presets[preset]) {
    throw invalidArgument(`size ${preset} is not offered by this model. ${choices(family)}`);
  }
  const area = (kilo * 1024) ** 2;
  return ratio ? exact(shaped(area, ratio, family?.presets[preset])) : { value: preset, pixels: area };
}
