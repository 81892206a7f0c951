/** Characters, objects and images become assets with the same ids. */
import { isDeepStrictEqual } from "node:util";
import { parseDimensions } from "../../clients/ark/sizes.ts";
import { isoTime, utcDay } from "../../common/clock.ts";
import type { Settings } from "../../common/settings.ts";
import { fileStem } from "../../store/files/local.ts";
import type { Converter } from "../../store/migration/converter.ts";
import { type Asset, asset as assetSchema, type NewAsset } from "../library/asset.ts";
import { addAsset, assetIdOfUpstream, deleteAssetRecord, editAsset, getAsset } from "../library/records.ts";
import { imageRetention } from "../library/retention.ts";
import { markMissing } from "../pixellab/fetched_sprite.ts";
import { setDetails } from "../pixellab/sprite.ts";
import { IMAGE_PATH } from "../seedream/pictures.ts";
import * as released from "./released.ts";

/** The older release noted no direction. */
function failuresOf({ unsent }: released.ReleasedResource): Asset["failures"] {
  return unsent.map(({ animation, reason, mayExist }) => ({
    what: animation,
    item: "",
    reason,
    mayExist: mayExist || undefined,
  }));
}

/** Format 1 has no links to a sprite's files, so the library's housekeeping asks PixelLab for them. */
function spriteOf(resource: released.ReleasedResource, now: number): Asset {
  const { id, kind, workspace, keyId, createdAt, name, description, tags, width, height } = resource;
  const { status, preview_url: preview, direction_count, missing } = resource;
  const sprite = assetSchema.parse({
    ...{ id, kind, workspace, createdAt, name, description, tags, width, height },
    status: status === "completed" || status === "failed" ? status : "processing",
    error: status === "failed" ? "PixelLab could not draw it." : undefined,
    upstream: { provider: "pixellab", keyId, id },
    details: { direction_count },
    failures: failuresOf(resource),
  });
  // A review with no file is one whose candidates have all been kept, which is why PixelLab deletes one.
  if (status === "review" && missing) {
    sprite.status = "review";
    setDetails(sprite, { candidates: [], missing, refreshedAt: now });
  } else if (missing) markMissing(sprite, now);
  else if (status !== "failed") {
    setDetails(sprite, { unfetched: true });
    if (status === "review" && preview) {
      Object.assign(sprite, { status, files: [{ path: "candidates/0", urls: [preview] }] });
    }
  }
  return sprite;
}

/** Takes what only the older process knows. The rest is PixelLab's to say, so the sprite is read again. */
function applyLateChanges(
  sprite: Asset,
  resource: released.ReleasedResource,
  previous: released.ReleasedResource | undefined,
): void {
  if (previous && resource.name !== previous.name) sprite.name = resource.name;
  if (!isDeepStrictEqual(resource.tags, previous?.tags ?? [])) sprite.tags = resource.tags;
  const known = previous ? failuresOf(previous) : [];
  sprite.failures.push(
    ...failuresOf(resource).filter((failure) => !known.some((one) => isDeepStrictEqual(one, failure))),
  );
  setDetails(sprite, { refreshedAt: undefined });
}

export const convertResource: Converter = async ({ key, value, previous, now }, tx) => {
  const upstreamId = String(key[1]);
  // A create whose reply came late may have been found here first, under an id of ours.
  const id = await assetIdOfUpstream(tx, "pixellab", upstreamId) ?? upstreamId;
  if (value === undefined) return await deleteAssetRecord(tx, id, now);
  const [resource, before] = [released.resource.parse(value), released.resource.optional().parse(previous)];
  const edited = await editAsset(tx, id, (sprite) => applyLateChanges(sprite, resource, before), now);
  if (!edited && !before) await addAsset(tx, spriteOf(resource, now), now);
};

type ImageOrigin = Pick<
  released.ReleasedImage,
  "id" | "workspace" | "jobId" | "index" | "settings" | "folder" | "createdAt"
>;

/** An image before it is drawn. A local caller's file gets the name that the older release would have given it. */
export function imageDraft(origin: ImageOrigin, serverSettings: Settings): NewAsset {
  const { id, workspace, jobId, index, settings, folder, createdAt } = origin;
  const stem = `${utcDay(createdAt)}-${fileStem(settings.prompt)}${settings.count > 1 ? `-${index}` : ""}`;
  const sidecar = { id, jobId, index, created_at: isoTime(createdAt), ...settings };
  return {
    ...{ id, workspace, jobId, createdAt },
    kind: "image",
    status: "processing",
    description: settings.prompt,
    model: settings.model,
    ...parseDimensions(settings.size),
    saveTo: folder ? { folder, stem, sidecar } : undefined,
    ...imageRetention(serverSettings, createdAt),
  };
}

function takeImage(asset: Asset, image: released.ReleasedImage, now: number): void {
  const { id, kept, bytes = 0, dueAt } = image;
  const size = parseDimensions(image.size);
  const file = asset.files[0] ?? { path: IMAGE_PATH, urls: [image.url], urlsExpireAt: image.urlExpiresAt };
  // A copy past its time is still there while its deletion is due.
  if (kept && (kept.until > now || dueAt !== undefined)) {
    file.copy ??= { name: id, format: kept.format, bytes, ...size };
  }
  file.savedAs ??= image.path;
  const isPending = !file.copy && !file.savedAs;
  Object.assign(asset, size, {
    status: "completed",
    error: undefined,
    files: [file],
    cost: asset.cost ?? { count: 1 },
    keepUntil: kept?.until ?? asset.keepUntil,
    forgetAt: image.forgetAt,
    copyError: isPending ? image.copyError : undefined,
    // The older process may be copying it until then.
    copyAt: isPending ? dueAt ?? asset.copyAt : undefined,
  });
}

export function convertImage({ settings }: released.Upgrade): Converter {
  return async ({ value, previous, now, fence }, tx) => {
    const image = released.image.parse(value);
    // Otherwise the older process would save it a second time, or delete a copy that is now kept for good.
    if (image.dueAt !== undefined) fence({ ...image, dueAt: undefined });
    if (await getAsset(tx, image.id)) {
      await editAsset(tx, image.id, (asset) => takeImage(asset, image, now), now);
    } else if (previous === undefined) {
      const asset = assetSchema.parse(imageDraft(image, settings));
      takeImage(asset, image, now);
      await addAsset(tx, asset, now);
    }
  };
}
