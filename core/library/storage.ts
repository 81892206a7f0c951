/** Where our copies are kept, and under which names. */
import { hash } from "node:crypto";
import { z } from "zod";
import { DAY, MINUTE } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import type { Key, Transaction } from "../../store/database.ts";
import { databaseStorage } from "../../store/files/database.ts";
import { openFileStorage, whyNothingIsKept } from "../../store/files/open.ts";
import type { FileStorage } from "../../store/files/storage.ts";
import { type App, service } from "../app.ts";
import type { Asset, AssetFile } from "./asset.ts";

/** As long as a job can be read. */
export const TEMPORARY_MS = 7 * DAY;
/** Longer than any download that may still be about to write the file. */
const DISCARD_AFTER_MS = 10 * MINUTE;

export const fileStorage = service(({ settings, clock }) => openFileStorage(settings, clock));
/** Where there is no lasting file store: for a job's inputs, and results that were asked for while there was one. */
export const temporaryStorage = service(({ db }) => databaseStorage(db, TEMPORARY_MS));

/** For what would exist only as our copy: no upstream's link can stand in for it. */
export function requireFileStore({ settings }: App, what: string): void {
  const reason = whyNothingIsKept(settings);
  if (!reason) return;
  throw new Failure(
    "not_configured",
    `This server keeps no files, so ${what} would be lost. ${reason} Ask the server's owner to change that.`,
  );
}

export function storageOf(app: App, copy: { expiresAt?: number }): FileStorage {
  return copy.expiresAt ? temporaryStorage(app) : fileStorage(app);
}

/** A link names a copy but not where it is, and the settings may have changed since it was made. */
export async function openCopy(app: App, name: string): Promise<ReadableStream<Uint8Array> | undefined> {
  return await fileStorage(app).open(name) ?? await temporaryStorage(app).open(name);
}

export function copyName(assetId: string, content: Uint8Array | string): string {
  return `${assetId.replace(/[^\w-]/g, "_")}--${hash("sha256", content, "hex").slice(0, 16)}`;
}

export function assetIdOfCopy(name: string): string {
  return name.replace(/--[0-9a-f]{16}$/, "");
}

/** Known before the download, so that deleting an asset also finds a copy that was never recorded. */
export function downloadName(asset: Asset, { path, urls }: AssetFile): string {
  if (asset.kind === "image" && path === "image") return asset.id;
  return copyName(asset.id, JSON.stringify([path, urls]));
}

export const discarded = z.object({ name: z.string(), assetId: z.string(), at: z.number() });
export const DISCARDED: Key = ["asset_discarded"];

/** The lasting copies that an asset has or may be getting. */
export function copyNames(asset: Asset | undefined): string[] {
  return asset?.files.flatMap((file) => {
    if (file.copy) return file.copy.expiresAt ? [] : [file.copy.name];
    return asset.copyAt === undefined ? [] : [downloadName(asset, file)];
  }) ?? [];
}

/** Leaves a copy for housekeeping to delete. */
export function discard(tx: Transaction, assetId: string, name: string, now: number): void {
  const at = now + DISCARD_AFTER_MS;
  tx.set([...DISCARDED, at, name], { name, assetId, at });
}
