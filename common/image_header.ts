export interface ImageHeader {
  /** The subtype of its media type: `jpeg`, `png`, `webp` and so on. */
  format: string;
  width: number;
  height: number;
}

const FORMAT_NAMES: Record<string, string> = {
  jpg: "jpeg",
  heix: "heic",
  hevc: "heic",
  hevx: "heic",
  mif1: "heif",
  msf1: "heif",
};

/** What the bytes say they are, without decoding a pixel. `undefined` if they are no image. */
export async function readImageHeader(bytes: Uint8Array): Promise<ImageHeader | undefined> {
  const { imageSize } = await import("image-size");
  try {
    const { type, width, height } = imageSize(bytes);
    return type && width > 0 && height > 0
      ? { format: FORMAT_NAMES[type] ?? type, width, height }
      : undefined;
  } catch {
    return undefined;
  }
}
