/** Upstreams' links die, and keys get removed, so we keep our own copy of every file. */
import { Buffer } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { DAY, HOUR, MINUTE } from "../../common/clock.ts";
import { Mutex, SingleFlight } from "../../common/exclusive.ts";
import { retry } from "../../common/retry.ts";
import { fileStem, saveNew } from "../../store/files/local.ts";
import { whyNothingIsKept } from "../../store/files/open.ts";
import { type App, service } from "../app.ts";
import { asFailure } from "../failures.ts";
import { type Asset, type AssetFile, isFromArk, type NewFile } from "./asset.ts";
import { type Content, contentOf, downloadFile, readCopy } from "./files.ts";
import { imageRetention, needsCopy, needsSaving } from "./retention.ts";
import { copyName, downloadName, fileStorage, storageOf, TEMPORARY_MS } from "./storage.ts";

export { fileLink, readFile, readFrames } from "./files.ts";
export { sweepLibrary } from "./sweep.ts";

/** A 4K PNG takes tens of megabytes to hold. */
const IMAGES_AT_ONCE = 4;
const SPRITES_AT_ONCE = 16;
/** Between 1.5 and 3 s in all, which outlasts a disk that is full for a moment. */
const WRITE_RETRIES = { attempts: 5, baseMs: 200 };

type Copy = NonNullable<AssetFile["copy"]>;
type Copied = Pick<AssetFile, "copy" | "savedAs"> & {
  size?: Pick<Asset, "width" | "height">;
  error?: string;
};

const limits = service(async () => {
  const { default: limit } = await import("p-limit");
  return { images: limit(IMAGES_AT_ONCE), sprites: limit(SPRITES_AT_ONCE) };
});
const underWay = service(() => new SingleFlight<Copied>());
const saves = service(() => new Mutex());

function describeCopy(name: string, { bytes, format, width, height }: Content): Copy {
  return { name, format, bytes: bytes.length, width, height };
}

async function keep(app: App, assetId: string, content: Content): Promise<Copy> {
  const copy = describeCopy(copyName(assetId, content.bytes), content);
  if (whyNothingIsKept(app.settings)) copy.expiresAt = app.clock.now() + TEMPORARY_MS;
  await storageOf(app, copy).put(copy.name, content.bytes);
  return copy;
}

async function stageFile(
  app: App,
  assetId: string,
  { bytes: parts, strip, ...file }: NewFile,
): Promise<AssetFile> {
  if (strip) return { ...file, copy: await keep(app, assetId, { ...strip, format: "png" }) };
  const [first] = parts ?? [];
  if (!parts || !first) return file;
  const frames = file.frames !== undefined || parts.length > 1 ? parts.length : undefined;
  // What was paid for is kept even if it cannot be decoded.
  const content = await contentOf(parts, frames !== undefined, file.format).catch(() => undefined);
  if (!content && file.urls?.length) return file;
  const kept = content ?? { bytes: Buffer.concat(parts), format: "bin" };
  return { ...file, frames, copy: await keep(app, assetId, kept) };
}

/** Stores the files that came as bytes, and gives all as `putFiles` takes them. It can be repeated. */
export function stageFiles(app: App, assetId: string, files: NewFile[]): Promise<AssetFile[]> {
  return Promise.all(files.map((file) => stageFile(app, assetId, file)));
}

function hasSameSource(a: AssetFile, b: AssetFile): boolean {
  if (a.path !== b.path || a.frames !== b.frames) return false;
  return a.urls || b.urls ? isDeepStrictEqual(a.urls, b.urls) : a.copy?.name === b.copy?.name;
}

/** Each file replaces any at its path. One that is given again with the same links keeps its copy. */
export function putFiles(asset: Asset, files: AssetFile[]): void {
  for (const file of files) {
    const position = asset.files.findIndex(({ path }) => path === file.path);
    const earlier = asset.files[position];
    if (!earlier) asset.files.push(file);
    else if (!hasSameSource(earlier, file)) asset.files[position] = file;
    else asset.files[position] = { ...earlier, ...file, copy: file.copy ?? earlier.copy };
  }
}

function save(
  app: App,
  { folder, stem, sidecar }: NonNullable<Asset["saveTo"]>,
  path: string,
  content: Content,
): Promise<string> {
  const name = path === "image" ? stem : `${stem}-${fileStem(path)}`;
  const files: Record<string, Uint8Array> = { [content.format]: content.bytes };
  if (sidecar !== undefined) files.json = Buffer.from(JSON.stringify(sidecar, undefined, 2) + "\n");
  return saves(app).run(folder, async () => `${await saveNew(folder, name, files)}.${content.format}`);
}

/** The two copies are made apart, so that a fault in one place does not cost the other. */
async function copyFile(
  app: App,
  asset: Asset,
  file: AssetFile,
  wanted: Wanted,
  attempts?: number,
): Promise<Copied> {
  const kept = await readCopy(app, asset, file);
  const content = kept && file.copy
    ? { ...file.copy, bytes: kept }
    : await downloadFile(app, asset, file, attempts);
  const copied: Copied = { size: { width: content.width, height: content.height } };
  const write = (action: () => Promise<void>): Promise<void> =>
    retry(app.clock, action, WRITE_RETRIES).catch((error: unknown) => {
      copied.error = noteFailure(app, asset, error);
    });
  const { saveTo } = asset;
  await Promise.all([
    wanted.copy && write(async () => {
      const copy = describeCopy(downloadName(asset, file), content);
      await fileStorage(app).put(copy.name, content.bytes);
      copied.copy = copy;
    }),
    wanted.saving && saveTo && write(async () => {
      copied.savedAs = await save(app, saveTo, file.path, content);
    }),
  ]);
  return copied;
}

function noteFailure(app: App, asset: Asset, error: unknown): string {
  const { code, message } = asFailure(app, error);
  app.log("copy_failed", { asset: asset.id, code });
  return message;
}

interface Wanted {
  copy: boolean;
  saving: boolean;
}

/** What this process can do for a file. */
function wantedFor(app: App, asset: Asset, file: AssetFile): Wanted {
  const now = app.clock.now();
  return {
    copy: needsCopy(asset, file, now) && !whyNothingIsKept(app.settings),
    saving: needsSaving(asset, file, now) && app.transport === "stdio",
  };
}

function scheduleRetry(asset: Asset, error: string | undefined, now: number): void {
  asset.copyError = error;
  if (!error) return;
  asset.copyFailures = (asset.copyFailures ?? 0) + 1;
  const longest = asset.files.some(({ urlsExpireAt }) => urlsExpireAt) ? HOUR : DAY;
  asset.copyAt = now + Math.min(longest, MINUTE * 2 ** (asset.copyFailures - 2));
}

/**
 * Copies what has no copy yet, and saves it in a local caller's folder. It never throws and never touches the
 * asset's record: it returns the edit that records what came of it.
 */
export async function copyFiles(app: App, asset: Asset, attempts?: number): Promise<(asset: Asset) => void> {
  const limit = (await limits(app))[isFromArk(asset) ? "images" : "sprites"];
  const outcomes = await Promise.all(asset.files.map(async (file) => {
    const wanted = wantedFor(app, asset, file);
    if (!wanted.copy && !wanted.saving) return [];
    const copied = await underWay(app).run(
      JSON.stringify([asset.id, file.path, file.urls, file.copy?.name]),
      () => limit(() => copyFile(app, asset, file, wanted, attempts)),
    ).catch((error: unknown): Copied => ({ error: noteFailure(app, asset, error) }));
    return [{ file, ...copied }];
  })).then((lists) => lists.flat());

  return (stored) => {
    if (isFromArk(stored) && stored.forgetAt === undefined) {
      const { keepUntil, forgetAt } = imageRetention(app.settings, stored.createdAt);
      stored.keepUntil ??= keepUntil;
      stored.forgetAt = forgetAt;
    }
    let error: string | undefined;
    for (const outcome of outcomes) {
      const file = stored.files.find((file) => hasSameSource(file, outcome.file));
      if (!file) continue;
      file.copy ??= outcome.copy;
      file.savedAs ??= outcome.savedAs;
      if (file.path === "image" && outcome.size?.width) Object.assign(stored, outcome.size);
      const stillWanted = wantedFor(app, stored, file);
      if (stillWanted.copy || stillWanted.saving) error ??= outcome.error;
    }
    if (outcomes.length > 0) scheduleRetry(stored, error, app.clock.now());
  };
}
