/** Each workspace's generated images: where they came from, and where they can still be had. */
import { z } from "zod";
import { DAY } from "../../common/clock.ts";
import {
  badCursor,
  type Database,
  type Key,
  type Page,
  type Reader,
  type Transaction,
} from "../../store/database.ts";

/** As long as the job that shows it. */
const PREVIEW_KEPT_MS = 7 * DAY;
/** A search reads no more than this in one call, and then gives a cursor. */
const MAX_SEARCHED = 5000;

export const IMAGE_ID = /^img_[0-9a-z]{22}$/;

export const imageSettings = z.object({
  prompt: z.string(),
  model: z.string(),
  size: z.string(),
  count: z.number(),
  series: z.boolean(),
  watermark: z.boolean(),
  format: z.enum(["jpeg", "png"]).optional(),
  background: z.enum(["opaque", "transparent"]).optional(),
  /** Each reference in a few words: never its data or a signed query. */
  references: z.array(z.string()),
});

const imageRecord = z.object({
  id: z.string(),
  workspace: z.string(),
  jobId: z.string(),
  index: z.number(),
  settings: imageSettings,
  size: z.string(),
  /** The upstream's link. */
  url: z.string(),
  urlExpiresAt: z.number(),
  /** A local caller's folder, and the file once it is saved there. */
  folder: z.string().optional(),
  path: z.string().optional(),
  /** A remote caller's copy. */
  kept: z.object({ until: z.number(), format: z.string() }).optional(),
  /** The length of its file, once that has been downloaded. */
  bytes: z.number().optional(),
  copyError: z.string().optional(),
  /** When housekeeping next looks at it: to try the copy again, or to delete it. */
  dueAt: z.number().optional(),
  createdAt: z.number(),
  forgetAt: z.number(),
});

export type ImageRecord = z.infer<typeof imageRecord>;
export type ImageName = Pick<ImageRecord, "workspace" | "id">;

/** Follows from the job, so a replayed job records nothing twice, and sorts by time. */
export function imageId(job: { id: string; createdAt: number }, index: number): string {
  const time = Math.floor(job.createdAt).toString(36).padStart(9, "0");
  return `img_${time}${job.id.replaceAll("-", "").slice(0, 12)}${index.toString(36)}`;
}

export function getImage(reader: Reader, { workspace, id }: ImageName): Promise<ImageRecord | undefined> {
  return reader.get(["image", workspace, id], imageRecord);
}

function duePrefix(local: boolean): Key {
  return ["image_due", local ? "local" : "remote"];
}

function write(tx: Transaction, image: ImageRecord, wasDueAt: number | undefined, now: number): void {
  const { workspace, id, dueAt, forgetAt } = image;
  const prefix = duePrefix(image.folder !== undefined);
  if (wasDueAt !== undefined && wasDueAt !== dueAt) tx.delete([...prefix, wasDueAt, id]);
  if (dueAt !== undefined) tx.set([...prefix, dueAt, id], { workspace, id }, forgetAt - now);
  tx.set(["image", workspace, id], image, forgetAt - now);
}

/** Returns the image as stored, which is the earlier record if there is one. */
export function addImage(db: Database, image: ImageRecord): Promise<ImageRecord> {
  return db.transact(async (tx) => {
    const earlier = await getImage(tx, image);
    if (!earlier) write(tx, image, undefined, db.clock.now());
    return earlier ?? image;
  });
}

/** Returns the changed image, or `undefined` if it is gone or `edit` returned false. */
export function changeImage(
  db: Database,
  name: ImageName,
  edit: (image: ImageRecord) => boolean | void,
): Promise<ImageRecord | undefined> {
  return db.transact(async (tx) => {
    const image = await getImage(tx, name);
    const wasDueAt = image?.dueAt;
    if (!image || edit(image) === false) return undefined;
    write(tx, image, wasDueAt, db.clock.now());
    return image;
  });
}

export function dueImages(db: Database, local: boolean): AsyncGenerator<ImageName> {
  const prefix = duePrefix(local);
  const range = { start: [...prefix, 0], end: [...prefix, db.clock.now() + 1] };
  return db.scan(range, imageRecord.pick({ workspace: true, id: true }));
}

/** Newest first. The cursor is the id of the last image that was looked at. */
export async function listImages(
  db: Database,
  workspace: string,
  { limit, cursor, matches }: { limit: number; cursor?: string; matches?(image: ImageRecord): boolean },
): Promise<Page<ImageRecord>> {
  if (cursor !== undefined && !IMAGE_ID.test(cursor)) throw badCursor();
  const range = { start: ["image", workspace, ""], end: ["image", workspace, cursor ?? "~"] };
  const images = matches
    ? db.scan(range, imageRecord, true)
    : (await db.page(range, imageRecord, { limit: limit + 1, reverse: true })).items;
  const items: ImageRecord[] = [];
  let searched = 0;
  for await (const image of images) {
    if (matches?.(image) ?? true) {
      if (items.length === limit) return { items, cursor: items.at(-1)?.id };
      items.push(image);
    }
    if (++searched === MAX_SEARCHED) return { items, cursor: image.id };
  }
  return { items };
}

export function putPreview(db: Database, { workspace, id }: ImageName, jpeg: Uint8Array): Promise<void> {
  return db.set(["image_preview", workspace, id], new Uint8Array(jpeg), PREVIEW_KEPT_MS);
}

export function getPreview(db: Database, { workspace, id }: ImageName): Promise<Uint8Array | undefined> {
  return db.get(["image_preview", workspace, id], z.instanceof(Uint8Array));
}
