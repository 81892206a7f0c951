/** What a pack remembers: every drawing that it has paid for, in rows of the database and in its lock file. */
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import type { Database, Key } from "../../store/database.ts";
import type { App } from "../app.ts";
import { isActive, type JobRecord } from "../jobs/record.ts";
import type { JobRun } from "../jobs/run.ts";
import type { Asset } from "../library/asset.ts";
import { filesIn } from "../library/parts.ts";
import { findAsset, getAsset } from "../library/records.ts";
import { adoptPixelLabAsset } from "../pixellab/adoption.ts";
import { detailsOf, directionsOfSprite, isSprite } from "../pixellab/sprite.ts";

const ROWS_PER_WRITE = 100;

const id = z.string().max(100);
const count = z.int().min(0);

/** `pixellab` finds a sprite from another library, for whoever has the key of its account. */
export const assetRef = z.object({ id, pixellab: id.optional() });

export const drawing = z.object({
  node: z.string().max(100),
  version: count,
  id,
  kind: id,
  /** A digest of all that decides its pixels. */
  recipe: id,
  /** Of a node's drawings, the highest was used last. */
  rank: count,
  /** Several are candidates. */
  assets: z.array(assetRef).max(64),
  /** The asset is a review of this many candidates, and those in `kept` have become assets. */
  review: z.object({ count, kept: z.record(z.string(), assetRef) }).optional(),
  pick: count.optional(),
  /** Those of a sprite, or those that an animation has been drawn in. */
  directions: z.array(id).max(9).optional(),
  /** Of an animation: the result that it was drawn on, and its group there. */
  host: z.string().max(200).optional(),
  group: id.optional(),
  /** A result that is no asset. */
  value: z.unknown().optional(),
  /** A job for it whose outcome is not known. With `isFirst`, nothing of it exists for sure. */
  pending: z.object({ job: id, isFirst: z.boolean().optional() }).optional(),
});

export type AssetRef = z.infer<typeof assetRef>;
export type Drawing = z.infer<typeof drawing>;

export function drawingKey(pack: string, id: string): Key {
  return ["pack_drawing", pack, id];
}

export function readDrawings(db: Database, pack: string): Promise<Drawing[]> {
  return Array.fromAsync(db.scan({ prefix: ["pack_drawing", pack] }, drawing));
}

export async function saveDrawings(
  run: JobRun<{ pack: string }>,
  saved: Drawing[],
  dropped: string[],
): Promise<void> {
  const { pack } = run.data;
  for (let at = 0; at < Math.max(saved.length, dropped.length); at += ROWS_PER_WRITE) {
    await run.app.db.transact(async (tx) => {
      await run.requireLease(tx);
      for (const one of saved.slice(at, at + ROWS_PER_WRITE)) tx.set(drawingKey(pack, one.id), one);
      for (const id of dropped.slice(at, at + ROWS_PER_WRITE)) tx.delete(drawingKey(pack, id));
    });
  }
}

export function isUsable(one: Drawing | undefined): one is Drawing {
  return one !== undefined && !one.pending?.isFirst;
}

/** Names a result in the identity of what builds on it. */
export function resultName({ id, pick }: Drawing): string {
  return pick ? `${id}/${pick}` : id;
}

export function chosenAsset({ assets, review, pick = 0 }: Drawing): AssetRef | undefined {
  return review ? review.kept[pick] : assets[pick];
}

/** With `adopt`, a sprite from someone else's lock file is looked for on this server's PixelLab accounts. */
export async function assetOfRef(
  app: App,
  workspace: string,
  { id, pixellab }: AssetRef,
  { adopt }: { adopt: boolean },
): Promise<Asset | undefined> {
  const known = await findAsset(app.db, workspace, id);
  if (known || !pixellab) return known;
  const adopted = await findAsset(app.db, workspace, pixellab);
  if (adopted || !adopt) return adopted;
  return await adoptPixelLabAsset(app, workspace, pixellab).catch((error: unknown) => {
    if (error instanceof Failure && error.code === "resource_not_found") return undefined;
    throw error;
  });
}

function refOf(asset: Asset): AssetRef {
  return isSprite(asset) && asset.upstream?.id
    ? { id: asset.id, pixellab: asset.upstream.id }
    : { id: asset.id };
}

async function finishedAssets(db: Database, ids: string[]): Promise<Asset[]> {
  const assets = await Promise.all(ids.map((id) => getAsset(db, id)));
  return assets.flatMap((asset) => asset?.status === "completed" || asset?.status === "review" ? asset : []);
}

/** What a job added to a drawing, if anything. */
async function madeBy(db: Database, one: Drawing, job: JobRecord): Promise<Partial<Drawing> | undefined> {
  const done = job.items.filter(({ state }) => state === "done");
  if (done.length === 0) return undefined;
  const own = done.flatMap(({ assetId }) => assetId ?? []);
  if (own.length === 0) return { value: done[0]?.value };
  const isAddition = one.host !== undefined || one.review !== undefined;
  const assets = await finishedAssets(db, isAddition ? own.slice(0, 1) : one.assets.map(({ id }) => id));
  const [first] = assets;
  if (!first) return undefined;
  if (one.review) {
    return { review: { ...one.review, kept: { ...one.review.kept, [one.pick ?? 0]: refOf(first) } } };
  }
  if (one.host !== undefined) {
    const group = one.group ?? detailsOf(first).animations.find(({ jobId }) => jobId === job.id)?.group;
    const directions = [...filesIn(first, `animations/${group}`).keys()].sort();
    return group ? { group, directions } : undefined;
  }
  return {
    assets: assets.map(refOf),
    directions: isSprite(first) ? directionsOfSprite(first) : undefined,
    review: first.status === "review" ? { count: detailsOf(first).candidates.length, kept: {} } : undefined,
  };
}

/** The drawing as its pending job has left it, or nothing if that is known to have made none of it. */
export async function settled(
  db: Database,
  one: Drawing,
  job: JobRecord | undefined,
): Promise<Drawing | undefined> {
  if (!one.pending || !job || isActive(job)) return one;
  const made = await madeBy(db, one, job);
  const isFirst = (one.pending.isFirst && !made) || undefined;
  const isInDoubt = job.items.some(({ state }) => state === "unknown") && (!made || one.host !== undefined);
  if (isFirst && !isInDoubt) return undefined;
  return { ...one, ...made, pending: isInDoubt ? { job: job.id, isFirst } : undefined };
}
