/** Pictures on their way to PixelLab, and from it into an asset. */
import type { JobImage } from "../../../clients/pixellab/art_replies.ts";
import type { SizedPicture } from "../../../clients/pixellab/art_requests.ts";
import { pngOf } from "../../../clients/pixellab/images.ts";
import { Failure } from "../../../common/errors.ts";
import { sizeText } from "../../../common/geometry.ts";
import { readImageHeader } from "../../../common/image_header.ts";
import type { Yield } from "../../jobs/operation.ts";
import type { Asset, NewFile } from "../../library/asset.ts";
import { type Bitmap, decodeSprite, encodePng } from "../../library/bitmaps.ts";
import type { LoadedImage } from "../../library/image_input.ts";
import { mainFile } from "../../library/parts.ts";
import { pixelLab } from "../upstream.ts";
import type { Drawn } from "./operation.ts";
import { centred, cut, snap } from "./pixels.ts";
import { sentNote } from "./view.ts";

const MAX_PICTURE_BYTES = 20_000_000;

export async function pictureOf(bitmap: Bitmap): Promise<SizedPicture> {
  return { bytes: await encodePng(bitmap), format: "png", width: bitmap.width, height: bitmap.height };
}

/** An input whose fit takes no links, so that it is always bytes. */
export function inputPicture(image: LoadedImage | undefined): SizedPicture | undefined {
  return image && "bytes" in image ? image : undefined;
}

async function bytesOf({ app }: Drawn, image: JobImage | string): Promise<Uint8Array> {
  if (typeof image !== "string") return await pngOf(image);
  const bytes = await pixelLab(app).download(image, MAX_PICTURE_BYTES);
  if (await readImageHeader(bytes)) return bytes;
  throw new Failure("download_failed", "PixelLab gave something other than an image.", { retryable: true });
}

/**
 * A result, given inline or as a link, without any padding that its input was given. Most routes take no palette,
 * so it is applied here for all.
 */
export async function finishedPng(
  drawn: Drawn,
  image: JobImage | string,
  palette?: string[],
): Promise<Uint8Array> {
  const bytes = await bytesOf(drawn, image);
  const { padding } = sentNote.parse(drawn.item.note);
  if (!padding && !palette) return bytes;
  let bitmap = await decodeSprite(bytes);
  if (padding && sizeText(bitmap) === sizeText(padding.canvas)) {
    bitmap = cut(bitmap, centred(padding.size, bitmap));
  }
  return await encodePng(palette ? await snap(bitmap, palette) : bitmap);
}

export async function stillFile(
  drawn: Drawn,
  path: string,
  image: JobImage | string,
  palette?: string[],
): Promise<NewFile> {
  const urls = typeof image === "string" && !palette ? [image] : undefined;
  return { path, bytes: [await finishedPng(drawn, image, palette)], urls };
}

/** Completes an asset with its files, whose main picture gives its size. */
export function yieldOf(id: string | undefined, files: NewFile[], details: Asset["details"] = {}): Yield {
  return {
    asset: id ?? "",
    files,
    edit(asset): void {
      const { width, height } = mainFile(asset)?.copy ?? asset;
      Object.assign(asset, { width, height, details: { ...asset.details, ...details } });
    },
  };
}
