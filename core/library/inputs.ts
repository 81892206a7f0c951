/** Input images are stored with their job, so that any process can send it, however long it has waited. */
import { hash } from "node:crypto";
import { z } from "zod";
import { MINUTE } from "../../common/clock.ts";
import { Failure, StorageFailure } from "../../common/errors.ts";
import type { Key } from "../../store/database.ts";
import { filesAreShared } from "../../store/files/open.ts";
import type { FileStorage } from "../../store/files/storage.ts";
import { type App, service } from "../app.ts";
import { MB } from "./fitting.ts";
import type { ImageBytes, LoadedImage, ResolvedImage } from "./image_input.ts";
import { MemoryBudget } from "./memory_budget.ts";
import { getAsset } from "./records.ts";
import { fileStorage, temporaryStorage } from "./storage.ts";
import { storedImage, type StoredImages } from "./stored_images.ts";

/**
 * With their base64 and the copies that await the garbage collector, images take several times their size. Two of the
 * largest calls at once, kept up, would pass Deno Deploy's 768 MB.
 */
const MAX_HELD_BYTES = 70 * MB;
/** The largest call, which leaves enough for other workspaces' usual ones. */
const WORKSPACE_BYTES = 45 * MB;
/** What is set aside for an image that has not been measured yet. */
const PENDING_BYTES = 4 * MB;
/** Longer than any call takes between storing its inputs and recording its job. */
const ADMISSION_MS = 10 * MINUTE;

type Loaded = Record<string, LoadedImage>;

const marker = z.object({ jobId: z.string(), digests: z.array(z.string()), storedAt: z.number() });

const budget = service(() => new MemoryBudget(MAX_HELD_BYTES, WORKSPACE_BYTES));
/** The inputs that are in memory, by job, with how many requests are using them. */
const held = service(() =>
  new Map<string, { users: number; images: Promise<Loaded>; release: Promise<() => void> }>()
);

function markerKey(jobId: string): Key {
  return ["job_inputs", jobId];
}

function storage(app: App): FileStorage {
  return filesAreShared(app.settings) ? fileStorage(app) : temporaryStorage(app);
}

/** A restored job's inputs are where the server that was backed up kept them. */
function otherStorage(app: App): FileStorage {
  return filesAreShared(app.settings) ? temporaryStorage(app) : fileStorage(app);
}

function fileName(jobId: string, digest: string): string {
  return `input-${hash("sha256", `${jobId} ${digest}`, "hex").slice(0, 32)}`;
}

/** One asset can be given twice and fitted in two ways, so its digest alone does not name the bytes. */
function contentDigest(image: ImageBytes & { digest: string }): string {
  return hash("sha256", `${image.digest} ${image.format} ${image.width} ${image.bytes.length}`, "hex").slice(
    0,
    16,
  );
}

/** What the job's record holds of its images: everything but their bytes. */
export function describeInputs(images: Record<string, ResolvedImage>): StoredImages {
  return Object.fromEntries(
    Object.entries(images).map(([name, image]) => {
      if (!("bytes" in image)) return [name, storedImage.parse(image)];
      const { format, width, height, bytes } = image;
      return [name, { digest: contentDigest(image), length: bytes.length, format, width, height }];
    }),
  );
}

export function pendingAssetIds(stored: StoredImages): string[] {
  return [...new Set(Object.values(stored).flatMap((image) => "assetId" in image ? image.assetId : []))];
}

/** Call it before the job is recorded. It can be repeated. */
export async function storeInputs(
  app: App,
  jobId: string,
  images: Record<string, ResolvedImage>,
): Promise<void> {
  const files = new Map(
    Object.values(images).flatMap((image) => "bytes" in image ? [[contentDigest(image), image.bytes]] : []),
  );
  if (files.size === 0) return;
  await app.db.set(markerKey(jobId), { jobId, digests: [...files.keys()], storedAt: app.clock.now() });
  await Promise.all([...files].map(([digest, bytes]) => storage(app).put(fileName(jobId, digest), bytes)));
}

function inputsLost(reason: string): Failure {
  return new Failure("inputs_lost", `${reason} Nothing was sent or charged: ask again.`);
}

async function loadImage(
  app: App,
  jobId: string,
  name: string,
  image: StoredImages[string],
): Promise<LoadedImage> {
  if ("url" in image) return image;
  if ("digest" in image) {
    const file = fileName(jobId, image.digest);
    const bytes = await storage(app).get(file) ?? await otherStorage(app).get(file);
    if (!bytes) throw inputsLost("An input image is no longer stored.");
    return { format: image.format, width: image.width, height: image.height, bytes };
  }
  const asset = await getAsset(app.db, image.assetId);
  if (!asset) throw inputsLost(`The input image ${image.assetId} was deleted.`);
  // Loaded here, since every start needs this module and that one brings in both upstreams' clients.
  const { readPart } = await import("./parts.ts");
  return await readPart(app, name, asset, image.part, image.fit);
}

async function loadImages(app: App, jobId: string, stored: StoredImages): Promise<Loaded> {
  const loading = Object.entries(stored).map(async ([name, image]) =>
    [name, await loadImage(app, jobId, name, image)] as const
  );
  return Object.fromEntries(await Promise.all(loading));
}

function bytesNeeded(stored: StoredImages): number {
  const lengths = Object.values(stored).map((image) => {
    if ("url" in image) return 0;
    return "length" in image ? image.length : PENDING_BYTES;
  });
  return lengths.reduce((total, length) => total + length, 0);
}

/** Waits until there is memory for a job's images, and holds them while `use` runs. Requests of one job share them. */
export async function withInputs<T>(
  app: App,
  { id: jobId, owner }: { id: string; owner: string },
  stored: StoredImages,
  use: (images: Loaded) => Promise<T>,
): Promise<T> {
  let shared = held(app).get(jobId);
  if (!shared) {
    const release = budget(app).reserve(owner, bytesNeeded(stored));
    shared = { users: 0, release, images: release.then(() => loadImages(app, jobId, stored)) };
    held(app).set(jobId, shared);
  }
  shared.users++;
  try {
    return await use(await shared.images);
  } finally {
    if (--shared.users === 0) {
      held(app).delete(jobId);
      (await shared.release)();
    }
  }
}

async function deleteFiles(app: App, jobId: string, digests: string[]): Promise<void> {
  await Promise.all(digests.map((digest) => storage(app).delete(fileName(jobId, digest))));
  // Those left in the database expire by themselves.
  if (!filesAreShared(app.settings)) {
    await Promise.all(digests.map((digest) => fileStorage(app).delete(fileName(jobId, digest))));
  }
  await app.db.delete(markerKey(jobId));
}

export async function deleteInputs(app: App, jobId: string, stored: StoredImages): Promise<void> {
  const digests = Object.values(stored).flatMap((image) => "digest" in image ? image.digest : []);
  if (digests.length > 0) await deleteFiles(app, jobId, digests);
}

/** Deletes the inputs that a crash or a refused call left behind. */
export async function sweepInputs(app: App, isNeeded: (jobId: string) => Promise<boolean>): Promise<void> {
  for await (const { jobId, digests, storedAt } of app.db.scan({ prefix: ["job_inputs"] }, marker)) {
    if (app.closing.aborted) return;
    if (app.clock.now() - storedAt < ADMISSION_MS || await isNeeded(jobId)) continue;
    await deleteFiles(app, jobId, digests).catch((error: unknown) => {
      if (!(error instanceof StorageFailure)) throw error;
      app.log("delete_failed", { job: jobId, code: error.code });
    });
  }
}
