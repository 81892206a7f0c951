/** A sprite is an asset of the kind character or object. This is what its record holds beyond any asset's. */
import { z } from "zod";
import type { SpriteId } from "../../clients/pixellab/client.ts";
import { type AssetKind, directionsOf } from "../../clients/pixellab/vocabulary.ts";
import { MINUTE } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { ToolContext } from "../context.ts";
import type { Asset } from "../library/asset.ts";
import { animationsOf } from "../library/parts.ts";
import { assetNotFound, ownAsset } from "../library/records.ts";

/** Well over the few minutes that an animation takes. */
const LOST_WORK_MS = 10 * MINUTE;

const candidate = z.object({
  /** The number that callers choose it by, which never passes to another. Its file is `candidates/<id>`. */
  id: z.string(),
  /** The object that it became. */
  keptAs: z.string().optional(),
});

const spriteDetails = z.object({
  direction_count: z.number().optional(),
  view: z.string().optional(),
  state_name: z.string().optional(),
  state_group_id: z.string().optional(),
  /** A character's skeleton, which decides its templates. */
  body: z.string().optional(),
  /** The mode that a character was drawn in, if it was made here. */
  mode: z.string().optional(),
  /** The longer side that its canvas may reach, for pricing work on it before it is drawn. */
  expectedSide: z.number().optional(),
  animations: z.array(
    z.object({
      group: z.string(),
      name: z.string(),
      type: z.string().optional(),
      /** The job of ours that made it, and the start of the last one that drew a direction again. */
      jobId: z.string().optional(),
      redrawnAt: z.number().optional(),
    }),
  ).default([]),
  /** In PixelLab's order. */
  candidates: z.array(candidate).default([]),
  /** What PixelLab last called it, to tell an edit on its website from one of ours. */
  seen: z.object({ name: z.string().optional(), tags: z.array(z.string()) }).optional(),
  /** When the record last agreed with PixelLab. */
  refreshedAt: z.number().optional(),
  /** It comes from format 1, and its files have yet to be read from PixelLab. */
  unfetched: z.boolean().optional(),
  /** PixelLab last said that it has no such sprite. */
  missing: z.boolean().optional(),
});

export type SpriteDetails = z.infer<typeof spriteDetails>;
export type Candidate = z.infer<typeof candidate>;
export type Sprite = Asset & { kind: AssetKind };

export function isSprite(asset: Asset): asset is Sprite {
  return asset.kind === "character" || asset.kind === "object";
}

export function detailsOf(asset: Asset): SpriteDetails {
  return spriteDetails.parse(asset.details);
}

export function setDetails(asset: Asset, changes: Partial<SpriteDetails>): void {
  asset.details = { ...asset.details, ...changes };
}

export function animationPath(group: string, direction: string): string {
  return `animations/${group}/${direction}`;
}

/** Leaves out a request whose reply was lost once an animation of its name shows that direction. */
export function failuresOf(asset: Asset): Asset["failures"] {
  return asset.failures.filter(({ what, item, mayExist }) =>
    !mayExist ||
    !animationsOf(asset).some(({ name, files }) => name.startsWith(what) && (!item || files.has(item)))
  );
}

/** An animation whose reply was lost has no job to read, so it is taken to be running for as long as one could be. */
export function awaitsLostWork(asset: Asset, now: number): boolean {
  return failuresOf(asset).some(({ sentAt }) => sentAt !== undefined && now - sentAt < LOST_WORK_MS);
}

export function directionsOfSprite(asset: Asset): string[] {
  return directionsOf(detailsOf(asset).direction_count ?? 8);
}

export function longerSide(asset: Asset): number {
  return Math.max(asset.width ?? 0, asset.height ?? 0) || (detailsOf(asset).expectedSide ?? 64);
}

/** Where PixelLab has it. Absent before PixelLab has taken its request, and once PixelLab has lost it. */
export function upstreamOf(asset: Sprite): (SpriteId & { keyId: string }) | undefined {
  const { kind, upstream } = asset;
  return upstream?.id && !detailsOf(asset).missing
    ? { kind, id: upstream.id, keyId: upstream.keyId }
    : undefined;
}

/** The id at PixelLab of a sprite that a request names. */
export function requireUpstreamId(asset: Asset): string {
  const id = isSprite(asset) && upstreamOf(asset)?.id;
  if (id) return id;
  throw missingUpstream(asset);
}

export function missingUpstream({ id, kind }: Asset): Failure {
  const message =
    `PixelLab no longer has the ${kind} ${id}. Make it again, with this id as the reference image.`;
  return new Failure("resource_not_found", message);
}

/** PixelLab deletes a review with its last candidate. Our record lingers, so that a resent choice is recognised. */
export function isSpentReview({ status, files }: Asset): boolean {
  return status === "review" && files.length === 0;
}

export async function ownSprite(
  context: ToolContext,
  workspace: string,
  id: string,
  kind?: AssetKind,
): Promise<Sprite> {
  const asset = await ownAsset(context, workspace, id, kind);
  if (!isSprite(asset) || isSpentReview(asset)) throw assetNotFound(id, kind ?? "character or object");
  context.note({ route: "sticky", key: asset.upstream?.keyId });
  return asset;
}
