/** The shapes that an image argument takes on its way to an upstream. */
import type { ImageHeader } from "../../common/image_header.ts";

/** What the upstream that is being called takes. It is plain data, so that it can be stored with a job. */
export interface ImageFit {
  /** Any other format is converted to the first. */
  formats: string[];
  /** Larger images are scaled down to these. */
  maxSide?: number;
  maxPixels?: number;
  maxBytes?: number;
  /** The image is a sprite, whose size is the size of the result: one that is too large is refused, never redrawn. */
  pixelArt?: boolean;
  /** The upstream fetches links itself, so a caller's URL is passed on unread. */
  takesUrls?: boolean;
}

export interface ImageBytes extends ImageHeader {
  bytes: Uint8Array;
}

/** An image as it goes into a request. */
export type LoadedImage = ImageBytes | { url: string };

/** An image of an asset that is still being made. It is read when its job is sent. */
export interface PendingImage {
  assetId: string;
  /** What followed the id, such as a direction. */
  part?: string;
  fit: ImageFit;
  /** As far as the asset knows them. */
  width?: number;
  height?: number;
}

export type ResolvedImage = (LoadedImage | PendingImage) & {
  /** Equal for equal content, since a file can change under one path. */
  digest: string;
  /** The argument in a few words, with no data or signed query. */
  summary: string;
  /** The asset that it came from. */
  parent?: string;
  /** Its size, which a link has only if it came from an asset. */
  width?: number;
  height?: number;
  /** What the caller should know about how it was made to fit. */
  note?: string;
  /** Its size before it was scaled to fit. */
  original?: { width: number; height: number };
};
