/** A split is a background and the layers that stood on it. Each is an asset that knows its place. */
import { z } from "zod";
import type { ArkImage } from "../../clients/ark/images.ts";
import type { Box, Size } from "../../common/geometry.ts";

/** In the background's pixels. A layer's file may be larger, and is scaled into it. */
export const box = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });

/** The `details` of an asset of the kind `layer`. */
export const layerDetails = z.object({
  /** Layers are stacked by rising `z`, from the background's 0. */
  z: z.number(),
  /** Absent for the background, and if Ark gave none: the layer then covers the canvas. */
  box: box.optional(),
  /** On the background: the ids of the layers above it, from the bottom up. */
  layers: z.array(z.string()).optional(),
});

export function boxOf({ layer }: ArkImage, canvas: Size | undefined): Box | undefined {
  const scaled = canvas &&
    layer.relativeBox?.map((edge, at) => edge / 1000 * (at % 2 ? canvas.height : canvas.width));
  const [x = 0, y = 0, right = 0, bottom = 0] = (layer.box ?? scaled ?? []).map(Math.round);
  return right > x && bottom > y ? { x, y, width: right - x, height: bottom - y } : undefined;
}

/** From the bottom up. An image with no stated `z` keeps its place in the reply. */
export function stacked(images: ArkImage[]): ArkImage[] {
  return images.map((image, at) => ({ image, z: image.layer.z ?? at })).sort((a, b) => a.z - b.z)
    .map(({ image }) => image);
}
