import type { AssetKind } from "../../../clients/pixellab/vocabulary.ts";
import { Failure } from "../../../common/errors.ts";
import type { Planning } from "../../jobs/operation.ts";
import type { Asset } from "../../library/asset.ts";
import { assetNotFound } from "../../library/records.ts";
import { detailsOf, isSpentReview, missingUpstream } from "../sprite.ts";

/** A sprite that new work can build on, now or once it is drawn. */
export async function sourceSprite(planning: Planning, id: string, kind: AssetKind): Promise<Asset> {
  const asset = await planning.asset(id, kind);
  if (isSpentReview(asset)) throw assetNotFound(id, kind);
  if (detailsOf(asset).missing) throw missingUpstream(asset);
  if (asset.status === "failed") {
    throw new Failure("resource_failed", `The ${kind} ${asset.id} was not made. Create it again first.`);
  }
  if (asset.status === "review") {
    const message =
      `The object ${asset.id} is a set of candidates. Keep one with select_object_frames, and use that.`;
    throw new Failure("resource_not_ready", message);
  }
  return asset;
}
