/** The edits that PixelLab draws. */
import { editRequest } from "../../../clients/pixellab/art_requests.ts";
import { DEFAULT_FRAMES, DIRECTIONS, ONLY_DIRECTION } from "../../../clients/pixellab/vocabulary.ts";
import { type Box, longerOf, type Size, sizeText, square } from "../../../common/geometry.ts";
import type { Price } from "../../jobs/item.ts";
import type { Planning, Yield } from "../../jobs/operation.ts";
import { type Bitmap, decodeSprite } from "../../library/bitmaps.ts";
import type { ImageFit, LoadedImage, ResolvedImage } from "../../library/image_input.ts";
import { refuseIf } from "../operations/arguments.ts";
import { type ImageArguments, spriteFit } from "../operations/images.ts";
import { animationPath, isSprite, longerSide } from "../sprite.ts";
import { required } from "./arguments.ts";
import { chooseEditRoute, type EditSettings } from "./edit_routes.ts";
import { finishedPng, inputPicture, pictureOf, yieldOf } from "./files.ts";
import type { Drawn, Inputs, PaddedRequest } from "./operation.ts";
import { hasTransparency, isLight, maskWhere, pad } from "./pixels.ts";

const FITS: Record<string, ImageFit> = {
  edit: spriteFit(512),
  inpaint: spriteFit(512),
  pixelate: { formats: ["png"], maxSide: 1280 },
  remove_background: spriteFit(400),
  rotate: spriteFit(256),
  animate: spriteFit(256),
};
const PIXELATED_SIDE = 64;
const LONGEST_WORDS: Record<string, number> = { remove_background: 500, animate: 1000 };

export function checkInside(region: Box | undefined, size: Size): void {
  refuseIf(
    region && (region.x + region.width > size.width || region.y + region.height > size.height),
    `region reaches outside the image, which is ${sizeText(size)}. Keep it inside.`,
  );
}

/** A side that is left out follows from the other, so that the picture keeps its shape. */
export function sizeLike(size: Size, { width, height }: Partial<Size>, factor: number): Size {
  const ratio = width ? width / size.width : height ? height / size.height : factor;
  const side = (length: number): number => Math.max(1, Math.round(length * ratio));
  return { width: width ?? side(size.width), height: height ?? side(size.height) };
}

function pixelatedSize(settings: EditSettings, source: Size): Size {
  const size = sizeLike(
    source,
    settings,
    Math.max(PIXELATED_SIDE / longerOf(source), 16 / Math.min(source.width, source.height)),
  );
  refuseIf(
    Math.min(size.width, size.height) < 16 || longerOf(size) > 512,
    `pixelate makes sides of 16 to 512, and this would be ${sizeText(size)}. Give another width and height.`,
  );
  return size;
}

/** Black and white, from the rectangle or the mask. */
async function maskOf({ region }: EditSettings, size: Size, mask: LoadedImage | undefined): Promise<Bitmap> {
  checkInside(region, size);
  if (region) {
    const { x: left, y: top, width, height } = region;
    return maskWhere(size, (x, y) => x >= left && x < left + width && y >= top && y < top + height);
  }
  const drawn = await decodeSprite(required(inputPicture(mask), "Give region or mask.").bytes);
  refuseIf(
    sizeText(drawn) !== sizeText(size),
    `mask is ${sizeText(drawn)} but image is ${sizeText(size)}. Give both at one size.`,
  );
  const bitmap = maskWhere(size, (x, y) => isLight(drawn, x, y));
  refuseIf(
    !bitmap.data.some((value, at) => at % 4 === 0 && value > 0),
    "mask has no white. Paint white where to draw.",
  );
  return bitmap;
}

/** The size of an image, or for one that is still being made, the least and the most that it may come to. */
async function sizeRange(image: ResolvedImage, fit: ImageFit, planning: Planning): Promise<[Size, Size]> {
  const { width, height } = image;
  const maker = "assetId" in image ? await planning.asset(image.assetId) : undefined;
  // PixelLab grows a sprite's canvas as it sees fit.
  if (maker && isSprite(maker)) return [square(16), square(Math.min(256, 2 * longerSide(maker)))];
  if (!width || !height) return [square(16), square(fit.maxSide ?? 256)];
  const size = { width, height };
  refuseIf(
    fit.pixelArt && longerOf(size) > (fit.maxSide ?? Infinity),
    `image will be ${sizeText(size)}, and at most ${fit.maxSide} px fits here. Scale or pixelate it first.`,
  );
  return [size, size];
}

export async function designPaidEdit(
  settings: EditSettings,
  given: { image: string; mask?: string },
  images: ImageArguments,
  planning: Planning,
): Promise<{ route: string; price: Price; size?: Size }> {
  const { operation, description = "" } = settings;
  const [fit = spriteFit(), longest = Infinity] = [FITS[operation], LONGEST_WORDS[operation]];
  refuseIf(
    !description && ["edit", "inpaint", "animate"].includes(operation),
    `Give description for ${operation}.`,
  );
  refuseIf(
    description.length > longest,
    `description can be ${longest} characters at most for ${operation}.`,
  );
  refuseIf(
    operation === "inpaint" && !settings.region === !given.mask,
    "Give one of region and mask for inpaint.",
  );
  await images.add("image", "image", given.image, fit);
  await images.add("mask", "mask", given.mask, fit);
  const { image, mask } = images.images;
  const [least, most] = await sizeRange(required(image, "Give image."), fit, planning);
  const size = sizeText(least) === sizeText(most) ? most : undefined;
  checkInside(settings.region, most);
  if (size) images.requireSameSize("mask", "image");
  if (mask && "bytes" in mask) await maskOf(settings, size ?? mask, mask);
  const { route, price: { max } } = chooseEditRoute(settings, most);
  const price = { min: Math.min(max, chooseEditRoute(settings, least).price.min), max };
  if (operation !== "pixelate") return { route, price, size };
  const pixelated = pixelatedSize(settings, most);
  return { route, price, size: size && pixelated };
}

export async function requestEdit(
  settings: EditSettings,
  { images }: Inputs,
): Promise<PaddedRequest> {
  const { operation, description, frames = DEFAULT_FRAMES } = settings;
  const source = await decodeSprite(required(inputPicture(images.image), "Give image.").bytes);
  const size = { width: source.width, height: source.height };
  const { route, canvas } = chooseEditRoute(settings, size);
  const padded = operation === "inpaint" ? pad(await maskOf(settings, size, images.mask), canvas) : undefined;
  const request = editRequest(route, {
    image: await pictureOf(pad(source, canvas)),
    isTransparent: hasTransparency(source),
    description,
    mask: padded && await pictureOf(maskWhere(canvas, (x, y) => isLight(padded, x, y))),
    outputSize: operation === "pixelate" ? pixelatedSize(settings, size) : undefined,
    frames,
  });
  const isPadded = operation !== "pixelate" && sizeText(canvas) !== sizeText(size);
  return { ...request, padding: isPadded ? { size, canvas } : undefined };
}

export async function collectEdit(settings: EditSettings, drawn: Drawn): Promise<Yield[] | undefined> {
  const { operation, description = "animation", frames = DEFAULT_FRAMES, palette } = settings;
  const { images, isFinal, item: { assetId } } = drawn;
  // An animation begins with its input.
  const expected = operation === "rotate" ? DIRECTIONS.length : operation === "animate" ? frames + 1 : 1;
  if (images.length < (isFinal ? 1 : expected)) return undefined;
  const warning = images.length < expected
    ? `PixelLab gave only ${images.length} of ${expected} pictures.`
    : undefined;
  const pngs = await Promise.all(images.map((image) => finishedPng(drawn, image, palette)));
  if (operation === "rotate") {
    const files = pngs.map((png, at) => ({ path: `rotations/${DIRECTIONS[at] ?? at}`, bytes: [png] }));
    return [yieldOf(assetId, files, { warning })];
  }
  const still = { path: "image", bytes: pngs.slice(0, 1) };
  if (operation !== "animate") return [yieldOf(assetId, [still])];
  const strip = { path: animationPath("0", ONLY_DIRECTION), frames: pngs.length, bytes: pngs };
  const animations = [{ group: "0", name: description.slice(0, 40).toWellFormed().trim() }];
  return [yieldOf(assetId, [still, strip], { animations, warning })];
}
