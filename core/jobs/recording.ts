/** Writing down what became of an item: in its job, its assets and the books, all in one step. */
import type { Transaction } from "../../store/database.ts";
import type { Asset } from "../library/asset.ts";
import { copyFiles, putFiles, stageFiles } from "../library/copies.ts";
import { addAsset, editAsset, getAsset } from "../library/records.ts";
import { lacksCopies } from "../library/retention.ts";
import { addCost, reflectItem } from "./asset_status.ts";
import { keepBooks } from "./bookkeeping.ts";
import { assetIdsOf, isMade, isUnfinished, type Item } from "./item.ts";
import type { Outcome, Yield } from "./operation.ts";
import { applyOutcome, conclude, type Requeue } from "./outcomes.ts";
import { persist } from "./persist.ts";
import type { JobRecord } from "./record.ts";
import { readJob } from "./records.ts";
import type { JobRun } from "./run.ts";

type AssetEdit = (asset: Asset) => void;

/** Whether the item is still as a change expects, which makes a write that is repeated or late harmless. */
type Applies = (item: Item, job: JobRecord) => boolean;

interface ItemChange {
  applies: Applies;
  edit(item: Item): void;
  assetEdits?: Map<string, AssetEdit>;
  upstreamId?: string;
}

/** Stores what follows from a change of a job's items: its state, its lease and the books. */
export async function settleItems(
  tx: Transaction,
  job: JobRecord,
  earlier: Item[],
  now: number,
): Promise<void> {
  conclude(job);
  if (earlier.some(isUnfinished) && !job.items.some(isUnfinished)) job.lease = undefined;
  await keepBooks(tx, job, earlier, now);
}

async function changeItem(run: JobRun<unknown>, name: string, change: ItemChange): Promise<void> {
  const { db, clock } = run.app;
  const { applies, edit, assetEdits, upstreamId } = change;
  const edited = (job: JobRecord): Item | undefined => {
    const item = job.items.find((item) => item.name === name);
    if (!item || !applies(item, job)) return undefined;
    edit(item);
    return item;
  };
  const reflect = (asset: Asset, job: JobRecord, item: Item): void => {
    assetEdits?.get(asset.id)?.(asset);
    reflectItem(asset, job, item, upstreamId);
  };
  const changeFurther = (id: string): Promise<void> =>
    db.transact(async (tx) => {
      // By the job as stored, since a successor may have finished the item while this process stalled.
      const job = structuredClone(await readJob(tx, run.id));
      const item = job && edited(job);
      if (item) await editAsset(tx, id, (asset) => reflect(asset, job, item), clock.now());
    });
  // One transaction cannot hold them all, so the further assets go first. Their edits are safe to repeat.
  const further = edited({ ...run.record, items: structuredClone(run.record.items) })?.others ?? [];
  await Promise.all(further.map((id) => persist(clock, () => changeFurther(id))));
  await run.change(async (job, tx) => {
    const [earlier, now] = [structuredClone(job.items), clock.now()];
    const item = edited(job);
    if (!item) return false;
    const isNew = isMade(item) && !earlier.some((other) => other.name === name && isMade(other));
    const editOwn = (asset: Asset): void => {
      reflect(asset, job, item);
      if (isNew) addCost(asset, item);
    };
    await Promise.all([
      item.assetId && editAsset(tx, item.assetId, editOwn, now),
      settleItems(tx, job, earlier, now),
    ]);
  });
}

/** Stores the files that came as bytes and any asset that is new, and gives the edit that completes the asset. */
async function stageYield(
  { app, record }: JobRun<unknown>,
  { asset, files = [], edit }: Yield,
  isAwaited: (job: JobRecord) => boolean,
): Promise<[string, AssetEdit]> {
  const { db, clock } = app;
  const id = typeof asset === "string" ? asset : asset.id;
  const staged = await persist(clock, () => stageFiles(app, id, files));
  if (typeof asset !== "string") {
    const fresh = { ...asset, status: "processing" as const, jobId: record.id, openJobs: [record.id] };
    await persist(
      clock,
      () =>
        db.transact(async (tx) => {
          const [job, existing] = await Promise.all([readJob(tx, record.id), getAsset(tx, id)]);
          if (!existing && job && isAwaited(job)) await addAsset(tx, fresh, clock.now());
        }),
    );
  }
  return [id, (stored) => {
    if (stored.jobId === record.id && stored.status !== "review") {
      Object.assign(stored, { status: "completed", error: undefined });
    }
    putFiles(stored, staged);
    edit?.(stored);
  }];
}

/** Records an outcome, however long the store fails, unless the item has moved on from where `applies` expects it. */
export async function recordOutcome(
  run: JobRun<unknown>,
  name: string,
  outcome: Outcome | Requeue,
  applies: Applies,
): Promise<void> {
  const yields = outcome.state === "made" ? outcome.yields ?? [] : [];
  const isAwaited = (job: JobRecord): boolean =>
    job.items.some((item) => item.name === name && applies(item, job));
  const assetEdits = new Map(await Promise.all(yields.map((made) => stageYield(run, made, isAwaited))));
  await changeItem(run, name, {
    applies,
    edit(item) {
      const others = new Set([...item.others ?? [], ...assetEdits.keys()]);
      others.delete(item.assetId ?? "");
      if (others.size > 0) item.others = [...others];
      // Whoever was told that it is unknown may have asked again, so a late refusal does not send it anew.
      const isLateRefusal = outcome.state === "waiting" && item.state === "unknown";
      applyOutcome(
        item,
        isLateRefusal ? { state: "failed", failure: outcome.failure } : outcome,
        run.app.clock.now(),
      );
    },
    assetEdits,
    upstreamId: outcome.state === "accepted" ? outcome.upstreamId : undefined,
  });
}

/** Copies the files of an item that is made, which makes it done. A copy that fails is left to the library. */
export async function deliver(run: JobRun<unknown>, item: Item): Promise<void> {
  const { app } = run;
  const copies = await Promise.all(
    assetIdsOf(item).map(async (id): Promise<[string, AssetEdit][]> => {
      // What this process last saw will do only if it has the files, which another process may have recorded.
      const cached = await getAsset(app.db.cached, id);
      const asset = cached && lacksCopies(cached, app.clock.now()) ? cached : await getAsset(app.db, id);
      return asset ? [[id, await copyFiles(app, asset)]] : [];
    }),
  );
  await changeItem(run, item.name, {
    applies: ({ state }) => state === "made",
    edit(item) {
      item.state = "done";
    },
    assetEdits: new Map(copies.flat()),
  });
}
