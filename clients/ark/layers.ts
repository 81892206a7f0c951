/** Layer decomposition: one image in, and out come its background and the things that stood on it. */
import { invalidArgument } from "../../common/errors.ts";
import type { ModelRequest } from "./client.ts";
import { type Family, modelsThat, type Platform, resolveModel, usualModel } from "./models.ts";
import type { Reference } from "./references.ts";
import { withImages } from "./request.ts";

export const LAYER_SIZES = ["auto", "1K", "1.5K", "2K"] as const;
/** All that pro and flash can give, and so the number for a call that names none. */
const USUAL_LAYERS = 16;

export interface SplitOptions {
  model?: string;
  /** The caller's ceiling, beside the base. */
  maxLayers?: number;
  /** The owner's ceiling, the base included. */
  maxImages?: number;
}

export interface SplitFields {
  model: string;
  prompt?: string;
  size: string;
  watermark: boolean;
  /** The most images that can come, the base included. */
  most: number;
}

/** Chooses a model that can be held to the ceilings, since every layer that comes is billed. */
export function planSplit(
  options: SplitOptions,
  platform: Platform,
  configuredModel?: string,
): Pick<SplitFields, "model" | "most"> {
  const { maxImages = Infinity, maxLayers = Math.max(1, Math.min(USUAL_LAYERS, maxImages - 1)) } = options;
  if (maxLayers >= maxImages) {
    const fewer = maxImages > 1 ? `Set max_layers to ${maxImages - 1} or less, or ask` : "Ask";
    throw invalidArgument(
      `This split could make ${
        maxLayers + 1
      } images with its base, and this server allows ${maxImages} a call. ` +
        `${fewer} its owner to raise ARK_MAX_IMAGES.`,
    );
  }
  const staysWithin = ({ layers }: Family): boolean =>
    !!layers && (layers.adjustable || layers.max <= maxLayers);
  const reaches = (family: Family): boolean => staysWithin(family) && (family.layers?.max ?? 0) >= maxLayers;
  const { id, family } = options.model
    ? resolveModel(options.model, platform)
    : usualModel(platform, configuredModel, reaches);
  if (family?.layers && staysWithin(family)) {
    return { model: id, most: Math.min(maxLayers, family.layers.max) + 1 };
  }
  const able = modelsThat(platform, staysWithin);
  const problem = family?.layers
    ? `Seedream ${family.name} may make ${family.layers.max} layers, and cannot be held to ${maxLayers}.`
    : `The model ${id} is not known to split layers.`;
  const advice = able
    ? `Set model to one of: ${able}.`
    : `Set max_layers to ${USUAL_LAYERS}, which needs an ARK_MAX_IMAGES of ${USUAL_LAYERS + 1} or none.`;
  throw invalidArgument(`${problem} ${advice}`);
}

export function splitRequest(fields: SplitFields, platform: Platform, image: Reference): ModelRequest {
  const model = resolveModel(fields.model, platform);
  const body = withImages({
    model: model.id,
    prompt: fields.prompt,
    size: fields.size,
    response_format: "url",
    watermark: fields.watermark,
    output_format: "png",
    layer_decomposition: true,
    layer_decomposition_options: model.family?.layers?.adjustable ? { max_images: fields.most } : undefined,
  }, [image]);
  return { model, body };
}
