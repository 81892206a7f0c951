/** Writing down what became of an item: in its job, its assets and the books, all in one step. */
import type { Transaction } from "../../store/database.ts";
import type { Asset } from "../library/asset.ts";
import { copyFiles, putFiles, stageFiles } from "../library/copies.ts";
import { addAsset, changeAsset, editAsset, getAsset } from "../library/records.ts";
import { lacksCopies } from "../library/retention.ts";
import { addCost, reflectItem } from "./asset_status.ts";
import { keepBooks } from "./bookkeeping.ts";
import { assetIdsOf, isMade, isUnfinished, type Item } from "./item.ts";
import type { Outcome, Yield } from "./operation.ts";
import { applyOutcome, conclude, type Requeue } from "./outcomes.ts";
import { persist } from "./persist.ts";
import type { JobRecord } from "./record.ts";
import type { JobRun } from "./run.ts";

type AssetEdit = (asset: Asset) => void;

interface ItemChange {
  /** Whether the item is still as the change expects, which makes a write that is repeated harmless. */
  applies(item: Item): boolean;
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
    if (!item || !applies(item)) return undefined;
    edit(item);
    return item;
  };
  const reflect = (asset: Asset, job: JobRecord, item: Item): void => {
    assetEdits?.get(asset.id)?.(asset);
    reflectItem(asset, job, item, upstreamId);
  };
  // One transaction cannot hold them all, so the further assets go first. Their edits are safe to repeat.
  const foreseen = { ...run.record, items: structuredClone(run.record.items) };
  const expected = edited(foreseen);
  await Promise.all(
    expected?.others?.map((id) =>
      persist(clock, () => changeAsset(db, id, (asset) => reflect(asset, foreseen, expected)))
    ) ??
      [],
  );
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
): Promise<[string, AssetEdit]> {
  const { db, clock } = app;
  const id = typeof asset === "string" ? asset : asset.id;
  const staged = await persist(clock, () => stageFiles(app, id, files));
  if (typeof asset !== "string") {
    const fresh = { ...asset, status: "processing" as const, jobId: record.id, openJobs: [record.id] };
    await persist(
      clock,
      () => db.transact(async (tx) => await getAsset(tx, id) ?? addAsset(tx, fresh, clock.now())),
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
  applies: (item: Item) => boolean,
): Promise<void> {
  const yields = outcome.state === "made" ? outcome.yields ?? [] : [];
  const assetEdits = new Map(await Promise.all(yields.map((made) => stageYield(run, made))));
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
