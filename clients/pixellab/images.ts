/** Images as PixelLab's requests and jobs carry them. */
import { Buffer } from "node:buffer";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";

const PNG_SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47]);

export interface Picture {
  bytes: Uint8Array;
  format: string;
}

export function base64Of({ bytes }: Picture): string {
  return Buffer.from(bytes).toString("base64");
}

export function wireImage(picture: Picture | undefined): object | undefined {
  return picture && { type: "base64", base64: base64Of(picture), format: picture.format };
}

export const jobImage = z.object({
  base64: z.string(),
  width: z.number().int().positive().nullish(),
  height: z.number().int().positive().nullish(),
});

/** A job's image as PNG. Some come as raw RGBA, whatever their `type` says, so only the content is trusted. */
export async function pngOf({ base64, width, height }: z.infer<typeof jobImage>): Promise<Uint8Array> {
  const bytes = Buffer.from(base64.replace(/^data:[^,]*,/, ""), "base64");
  if (bytes.subarray(0, PNG_SIGNATURE.length).equals(PNG_SIGNATURE)) return bytes;
  if (!width || !height || bytes.length !== width * height * 4) {
    throw new Failure("upstream_error", "PixelLab gave an image that is neither PNG nor RGBA.");
  }
  const { default: sharp } = await import("sharp");
  return await sharp(bytes, { raw: { width, height, channels: 4 } }).png().toBuffer();
}
