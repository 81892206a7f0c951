/** Ark's links die in a day, so each image is copied: to a local caller's folder, or to the server's storage. */
import { Buffer } from "node:buffer";
import { formatDimensions } from "../../clients/ark/sizes.ts";
import { DAY, HOUR, isoTime, MINUTE, utcDay } from "../../common/clock.ts";
import { Failure } from "../../common/errors.ts";
import { type ImageHeader, readImageHeader } from "../../common/image_header.ts";
import { retry } from "../../common/retry.ts";
import { fileStem, saveNew } from "../../store/files/local.ts";
import { openFileStorage, whyNothingIsKept } from "../../store/files/open.ts";
import { changeImage, dueImages, type ImageRecord, putPreview } from "./images.ts";
import { type App, service } from "../app.ts";
import { asFailure } from "../failures.ts";
import { arkClient } from "./ark.ts";
import { makePreview } from "./pixels.ts";

/** How long a copy under way is left to its process before another tries. */
export const COPY_CLAIM_MS = 5 * MINUTE;
/** A 4K PNG takes tens of megabytes to hold and decode. */
const COPIES_AT_ONCE = 4;

export const fileStorage = service(({ settings, clock }) => openFileStorage(settings, clock));
const inTurn = service(async () => (await import("p-limit")).default(COPIES_AT_ONCE));

type Downloaded = ImageHeader & { bytes: Uint8Array };

export function downloadImage(app: App, url: string, attempts = 3): Promise<Downloaded> {
  return retry(app.clock, async () => {
    const bytes = await arkClient(app).download(url);
    const header = await readImageHeader(bytes);
    if (header) return { ...header, bytes };
    throw new Failure("download_failed", "Ark's link gave something other than an image.", {
      retryable: true,
    });
  }, { attempts, signal: app.closing });
}

async function saveLocally(
  image: ImageRecord,
  folder: string,
  { bytes, format }: Downloaded,
): Promise<string> {
  const { id, jobId, index, settings, createdAt } = image;
  const about = { id, jobId, index, created_at: isoTime(createdAt), ...settings };
  const stem = `${utcDay(createdAt)}-${fileStem(settings.prompt)}${settings.count > 1 ? `-${index}` : ""}`;
  const json = Buffer.from(JSON.stringify(about, undefined, 2) + "\n");
  return `${await saveNew(folder, stem, { [format]: bytes, json })}.${format}`;
}

async function storeCopy(app: App, image: ImageRecord, file: Downloaded): Promise<Partial<ImageRecord>> {
  if (image.folder) return { path: await saveLocally(image, image.folder, file) };
  if (whyNothingIsKept(app.settings)) return {};
  await fileStorage(app).put(image.id, file.bytes);
  const until = image.createdAt + app.settings.ATELIER_KEEP_DAYS * DAY;
  return { kept: { until, format: file.format }, dueAt: until };
}

async function copy(app: App, image: ImageRecord, attempts?: number): Promise<Partial<ImageRecord>> {
  const file = await downloadImage(app, image.url, attempts);
  const previewing = makePreview(file.bytes, image.settings.count)
    .then((preview) => putPreview(app.db, image, preview))
    .catch(() => app.log("preview_failed", { image: image.id }));
  const stored = await storeCopy(app, image, file).finally(() => previewing);
  const measured = { size: formatDimensions(file), bytes: file.bytes.length };
  return { ...measured, copyError: undefined, dueAt: undefined, ...stored };
}

/** Makes the copy and the preview. A failure is noted on the image, to be tried again, and is never thrown. */
export async function copyImage(app: App, image: ImageRecord, attempts?: number): Promise<void> {
  const isOtherMachines = image.folder !== undefined && app.transport !== "stdio";
  if (image.path || image.kept || isOtherMachines) return;
  const outcome = await (await inTurn(app))(() => copy(app, image, attempts)).catch((error: unknown) => {
    const { code, message } = asFailure(app, error);
    app.log("copy_failed", { image: image.id, code });
    const now = app.clock.now();
    return { copyError: message, dueAt: now + Math.min(HOUR, (now - image.createdAt) / 2) };
  });
  await changeImage(
    app.db,
    image,
    (stored) => !stored.path && !stored.kept && void Object.assign(stored, outcome),
  );
}

/** Also without `kept`, as a process may have died between storing a file and recording it. */
async function deleteCopy(app: App, image: ImageRecord): Promise<void> {
  try {
    if (!image.folder) await fileStorage(app).delete(image.id);
    await changeImage(app.db, image, (stored) => void (stored.dueAt = undefined));
  } catch (error) {
    // It falls due again, and must not hold up the copies behind it, whose links are dying.
    app.log("delete_failed", { image: image.id, code: asFailure(app, error).code });
  }
}

/** Tries failed copies again while their links live, and deletes kept files whose time is up. */
export async function sweepImages(app: App): Promise<void> {
  if (app.notReady) return;
  for await (const name of dueImages(app.db, app.transport === "stdio")) {
    if (app.closing.aborted) return;
    const now = app.clock.now();
    const image = await changeImage(app.db, name, (image) => {
      if (image.dueAt === undefined || image.dueAt > now) return false;
      image.dueAt = now + COPY_CLAIM_MS;
    });
    if (!image) continue;
    if (!image.kept && image.urlExpiresAt > now) await copyImage(app, image, 1);
    else await deleteCopy(app, image);
  }
}
