/** The images that a call gives, made fit for Ark. */
import { checkShape, type InputLimits, MAX_INLINE_BYTES, MB } from "../../clients/ark/references.ts";
import { invalidArgument } from "../../common/errors.ts";
import type { Size } from "../../common/geometry.ts";
import type { Planning } from "../jobs/operation.ts";
import type { LoadedImage, ResolvedImage } from "../library/image_input.ts";
import type { Attachment } from "./arguments.ts";

export interface GivenImage {
  /** The argument's name in messages. */
  label: string;
  source: string | Attachment;
  /** Its size is needed, so a URL is fetched although Ark could take it. */
  measured?: boolean;
}

export function dimensionsOf(image: ResolvedImage): Size | undefined {
  return image.width && image.height ? { width: image.width, height: image.height } : undefined;
}

export async function readReference(
  planning: Planning,
  { label, source, measured }: GivenImage,
  limits: InputLimits,
): Promise<ResolvedImage> {
  const { formats, maxBytes, maxPixels } = limits;
  // Nobody says how long an attachment's link lives, so it is fetched at once.
  const takesUrls = typeof source === "string" && !measured;
  const text = typeof source === "string" ? source : source.download_url;
  const image = await planning.image(label, text, { formats, maxBytes, maxPixels, takesUrls });
  const dimensions = dimensionsOf(image);
  if (dimensions) checkShape(label, dimensions, limits);
  return image;
}

/** Reads one at a time, so that a call over the limit is refused before it has taken much more memory. */
export async function readReferences(
  planning: Planning,
  given: GivenImage[],
  limits: InputLimits,
): Promise<ResolvedImage[]> {
  const images: ResolvedImage[] = [];
  let total = 0;
  for (const one of given) {
    const image = await readReference(planning, one, limits);
    total += "bytes" in image ? image.bytes.length : 0;
    if (total > MAX_INLINE_BYTES) {
      throw invalidArgument(
        `With ${one.label}, the images come to ${Math.ceil(total / MB)} MB, over the limit of ` +
          `${MAX_INLINE_BYTES / MB} MB a call. Use smaller copies, or give public URLs, which do not count.`,
      );
    }
    images.push(image);
  }
  return images;
}

/** For a tool that works on one image, which comes as `image` or as an attachment. */
export function onlyImage({ image, file }: { image?: string; file?: Attachment }): GivenImage {
  const source = image ?? file;
  if (!source || (image && file)) throw invalidArgument("Give the picture as either image or file.");
  return { label: "The image", source };
}

/** How the images were made to fit, where that changed them. */
export function notesOn(images: ResolvedImage[]): string[] {
  return images.flatMap(({ note }) => note ?? []);
}

export function parentsOf(images: ResolvedImage[]): string[] {
  return [...new Set(images.flatMap(({ parent }) => parent ?? []))];
}

/** A job stores its references under their positions, from 0. */
export function byPosition(images: ResolvedImage[]): Record<string, ResolvedImage> {
  return Object.fromEntries(images.entries());
}

export function referenceAt(images: Record<string, LoadedImage>, position: number): LoadedImage {
  const image = images[position];
  if (!image) throw new Error(`The job was given no image at position ${position}.`);
  return image;
}
