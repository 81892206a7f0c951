/** What REST makes besides characters and objects: tiles and panels, which are kept, and loose images. */
import { bill, usageOf } from "./billing.ts";
import { demand } from "./faults.ts";
import { admit, startJob } from "./jobs.ts";
import type { Artwork, Job, StoredFile } from "./model.ts";
import type { Visit } from "./world.ts";

/** Computes on first use, so that nothing is drawn unless it is read. */
export function lazy<T extends object>(compute: () => T): () => T {
  let value: T | undefined;
  return () => value ??= compute();
}

export interface Work {
  description: string;
  price: number;
  fee?: number;
}

/** A job whose result, if it has no `ids`, is kept nowhere else. */
export function startWork(visit: Visit, { description, price, fee = 0 }: Work, ids: string[] = []): Job {
  admit(visit, 1, price + fee);
  const job = startJob(visit, { price, expectedMs: visit.world.durations.create });
  job.echo = { description };
  bill(visit, { description, ids }, [job], fee);
  return job;
}

/** Work that is done within its request. Returns its `usage`. */
export function chargeNow(visit: Visit, { description, price, fee = 0 }: Work): object {
  admit(visit, 1, price + fee);
  return usageOf({ ...bill(visit, { description, ids: [] }, [], price + fee), price });
}

export function createArtwork(visit: Visit, kind: Artwork["kind"], work: Work, row: object): Artwork {
  const id = crypto.randomUUID();
  const artwork = { id, kind, job: startWork(visit, work, [id]), row, detail: () => ({}) };
  visit.world.artworks.set(id, artwork);
  return artwork;
}

export function ownArtwork(
  { world, account, call }: Visit,
  id: string,
  kinds: Artwork["kind"][],
  foreignStatus = 404,
): Artwork {
  const artwork = world.artworks.get(id);
  demand(artwork && kinds.includes(artwork.kind), "Not found", 404);
  if (artwork.job.account !== account) world.wrongKeyCalls.push(call);
  demand(artwork.job.account === account, foreignStatus === 404 ? "Not found" : "Not yours", foreignStatus);
  return artwork;
}

/** Puts a file on the image host, where it appears when its job completes. Returns its URL. */
export function hostFile({ world }: Visit, job: Job, name: string, bytes: StoredFile["bytes"]): string {
  const path = `/file/pixellab-tiles/${job.account.userId}/${job.id}/${name}`;
  world.files.set(path, { job, bytes: lazy(bytes) });
  return world.imageOrigin + path;
}
