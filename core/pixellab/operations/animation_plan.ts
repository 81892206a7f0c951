/** Deciding which directions an animation call pays for. */
import { z } from "zod";
import { type AssetKind, MAX_V3_PIXELS } from "../../../clients/pixellab/vocabulary.ts";
import { Failure, invalidArgument } from "../../../common/errors.ts";
import { sizeText } from "../../../common/geometry.ts";
import type { Price } from "../../jobs/item.ts";
import type { Plan } from "../../jobs/operation.ts";
import type { Asset } from "../../library/asset.ts";
import { type Animation, animationsOf } from "../../library/parts.ts";
import { getAsset } from "../../library/records.ts";
import { spriteKind } from "../receipt.ts";
import { directionsOfSprite, longerSide } from "../sprite.ts";
import { refuseIf } from "./arguments.ts";
import type { ImageArguments } from "./images.ts";

/** Keeps a record, and so every read of it, within bounds. */
const MAX_ANIMATIONS = 100;
const LARGEST_FRAME = 256;

export const animationInput = z.object({
  kind: spriteKind,
  assetId: z.string(),
  name: z.string(),
  type: z.string().optional(),
  /** The group that the caller named. */
  group: z.string().optional(),
  /** The directions that it draws again. */
  replaces: z.array(z.string()),
  references: z.record(z.string(), z.string()),
});

export type AnimationInput = z.infer<typeof animationInput>;

/** A checked call, before what the sprite already has is taken into account. */
export interface Motion {
  sprite: Asset;
  request: unknown;
  name: string;
  /** What PixelLab calls it when it has no name. */
  type?: string;
  directions: string[];
  /** Of each direction. */
  price: Price;
  /** The animation that it adds to. */
  target?: Animation;
  /** Directions that `target` has are drawn again. */
  replace?: boolean;
  /** An animation that already is what this one would be. */
  twin?: Animation;
  notes: string[];
}

/** Everything that a call asks for exists, so nothing is sent. */
export class AlreadyAnimated extends Failure {
  constructor(readonly assetId: string, readonly group: string, readonly directions: string[]) {
    super(
      "invalid_arguments",
      `The animation ${group} already has these directions. Delete them to draw them again.`,
    );
  }
}

export function targetOf(sprite: Asset, group: string | undefined): Animation | undefined {
  if (!group) return undefined;
  const found = animationsOf(sprite).find((animation) => animation.group === group);
  if (found) return found;
  // A group that is still being drawn is not in the record yet, and PixelLab is the judge of it.
  if (sprite.openJobs.length > 0 || sprite.failures.length > 0) return { group, name: "", files: new Map() };
  throw invalidArgument(
    `The ${sprite.kind} has no animation with the group id ${group}. See get_${sprite.kind}, or leave it out.`,
  );
}

export function checkDirections(sprite: Asset, asked: string[]): string[] {
  const has = directionsOfSprite(sprite);
  refuseIf(asked.some((one) => !has.includes(one)), `This ${sprite.kind} faces only ${has.join(", ")}.`);
  return has.filter((direction) => asked.includes(direction));
}

export function checkV3Frames(sprite: Asset, images: ImageArguments, frames: number): void {
  refuseIf(
    frames % 2 || frames < 4 || frames > 16,
    "In v3, frame_count must be an even number from 4 to 16.",
  );
  const { width = 0, height = 0 } = images.sizeOf("custom_start_frame") ?? sprite;
  const most = 2 * Math.floor(MAX_V3_PIXELS / (width * height) / 2);
  refuseIf(frames > most, `At ${sizeText({ width, height })}, v3 draws at most ${most} frames.`);
}

export function checkKeyFrames(images: ImageArguments, directions: string[]): void {
  const hasFrames = images.has("custom_start_frame") || images.has("end_frame");
  refuseIf(hasFrames && directions.length !== 1, "A start or end frame needs exactly one direction.");
  images.requireSameSize("end_frame", "custom_start_frame");
}

/** A start frame is the canvas. */
export function canvasSide(sprite: Asset, images: ImageArguments): number {
  return images.has("custom_start_frame")
    ? images.sideOf("custom_start_frame") ?? LARGEST_FRAME
    : longerSide(sprite);
}

function checkAnimationCount(sprite: Asset): void {
  refuseIf(
    animationsOf(sprite).length + sprite.openJobs.length >= MAX_ANIMATIONS,
    `A ${sprite.kind} holds at most ${MAX_ANIMATIONS} animations. Delete one with delete_animation first.`,
  );
}

export function animationSignature({ assetId, group, name }: AnimationInput): string {
  return `animation ${assetId} ${group ?? name}`;
}

export function planAnimation<Request>(
  kind: AssetKind,
  { sprite, name, type, directions, price, target, replace, twin, notes }: Motion,
  request: Request,
  { images, references, keyId }: ImageArguments,
): Plan<AnimationInput & { request: Request }> {
  const holder = target ?? twin;
  const present = directions.filter((direction) => holder?.files.has(direction));
  const isComplete = holder && !replace && present.length === directions.length;
  const skipped = target && !replace && !isComplete ? present : [];
  if (skipped.length > 0) notes.push(`Left out, as the animation has them: ${skipped.join(", ")}.`);
  if (isComplete) notes.push("The animation already has these directions, so nothing would be sent.");
  if (!target) checkAnimationCount(sprite);

  const group = target?.group;
  const replaces = group && replace ? present : [];
  const input = { kind, assetId: sprite.id, name, type, group, replaces, references, request };
  return {
    input,
    what: name,
    identity: { sprite: sprite.id, group, directions, request, references },
    items: directions.filter((direction) => !skipped.includes(direction))
      .map((direction) => ({ name: direction, assetId: sprite.id, price })),
    batching: "fit",
    sources: [sprite.id],
    keyId,
    images,
    signature: animationSignature(input),
    notes,
    // Only now, since a call that is sent again must get its first job and not a refusal.
    async admit(tx): Promise<void> {
      if (isComplete) throw new AlreadyAnimated(sprite.id, holder.group, directions);
      if (!target) checkAnimationCount(await getAsset(tx, sprite.id) ?? sprite);
    },
  };
}
