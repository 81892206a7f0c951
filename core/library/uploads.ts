/** Images that people bring: by a path, a link or an attachment, or through a link that takes one file. */
import { z } from "zod";
import { DAY, MINUTE, utcDay } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Transaction } from "../../store/database.ts";
import type { App } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { signedLink } from "../links.ts";
import type { Asset, AssetFile } from "./asset.ts";
import { stageFiles } from "./copies.ts";
import { type FittedImage, MB } from "./fitting.ts";
import type { ImageFit } from "./image_input.ts";
import { addAsset, editAsset, getAsset } from "./records.ts";
import { fitInTurn } from "./resolver.ts";
import { copyName, discard, requireFileStore } from "./storage.ts";

const UPLOAD_LINK_MS = 30 * MINUTE;
/** For each workspace, so that an access key cannot fill the disk. */
const DAILY_BYTES = 1000 * MB;
/** What a small file or an unused link counts as. */
const LEAST_BYTES = MB / 2;

/** As large as any upstream takes, and in formats that every browser shows. */
export const UPLOAD_FIT: ImageFit = {
  formats: ["png", "jpeg", "webp"],
  maxPixels: 36_000_000,
  maxBytes: 30 * MB,
};

async function countBytes(tx: Transaction, workspace: string, bytes: number, now: number): Promise<void> {
  const key = ["uploaded_bytes", workspace, utcDay(now)];
  const total = (await tx.get(key, z.number()) ?? 0) + Math.max(bytes, LEAST_BYTES);
  if (total > DAILY_BYTES) {
    const message = `This workspace has added its ${
      DAILY_BYTES / MB
    } MB of files for today. Try again after midnight UTC.`;
    throw new Failure("upload_limit", message);
  }
  tx.set(key, total, 2 * DAY);
}

/** A file is stored before its record, so it is first marked for deletion. Housekeeping spares it once it is recorded. */
async function store(
  app: App,
  workspace: string,
  id: string,
  { bytes }: FittedImage,
  isCounted: boolean,
): Promise<AssetFile[]> {
  requireFileStore(app, "an added file");
  const now = app.clock.now();
  await app.db.transact(async (tx) => {
    if (isCounted) await countBytes(tx, workspace, bytes.length, now);
    discard(tx, id, copyName(id, bytes), now);
  });
  return await stageFiles(app, id, [{ path: "image", bytes: [bytes] }]);
}

function finished(
  files: AssetFile[],
  { width, height }: FittedImage,
): Pick<Asset, "status" | "files" | "width" | "height"> {
  return { status: "completed", files, width, height };
}

export async function addUpload(
  { app, caller }: Pick<ToolContext, "app" | "caller">,
  workspace: string,
  image: FittedImage,
  about: Partial<Pick<Asset, "id" | "name" | "description" | "parents">>,
): Promise<Asset> {
  const { id = crypto.randomUUID() } = about;
  const files = await store(app, workspace, id, image, !caller.local);
  const createdAt = app.clock.now();
  return await app.db.transact((tx) =>
    addAsset(tx, { ...about, ...finished(files, image), id, workspace, kind: "upload", createdAt }, createdAt)
  );
}

/** Reserves an id, and gives the link that takes its file. */
export async function expectUpload(
  app: App,
  workspace: string,
  origin: string,
  name?: string,
): Promise<{ id: string; url: string; expiresAt: number }> {
  requireFileStore(app, "an added file");
  const id = crypto.randomUUID();
  const createdAt = app.clock.now();
  await app.db.transact(async (tx) => {
    await countBytes(tx, workspace, 0, createdAt);
    await addAsset(tx, { id, workspace, kind: "upload", status: "processing", name, createdAt }, createdAt);
  });
  const expiresAt = createdAt + UPLOAD_LINK_MS;
  return { id, url: signedLink(app, origin, ["uploads", id], expiresAt), expiresAt };
}

function linkUsed(): Failure {
  return new Failure("upload_used", "This link has been used. Ask for a new one to add another image.");
}

/** The upload that a link was made for, while it still waits for its file. */
export async function awaitedUpload(app: App, id: string): Promise<Asset> {
  const asset = await getAsset(app.db, id);
  if (asset?.kind !== "upload" || asset.status !== "processing") throw linkUsed();
  return asset;
}

/** A file that is refused leaves the link usable. Of two that arrive at once, one is kept. */
export async function receiveUpload(
  app: App,
  { id, workspace }: Asset,
  bytes: Uint8Array,
  description = "",
): Promise<FittedImage> {
  const image = await fitInTurn({ app }, workspace, "The file", bytes, UPLOAD_FIT);
  const files = await store(app, workspace, id, image, true);
  const asset = await app.db.transact((tx) =>
    editAsset(tx, id, (asset) => {
      if (asset.status === "processing") Object.assign(asset, finished(files, image), { description });
    }, app.clock.now())
  );
  if (asset?.files[0]?.copy?.name !== files[0]?.copy?.name) throw linkUsed();
  return image;
}
