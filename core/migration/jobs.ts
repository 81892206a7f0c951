/** Jobs keep their ids. Studio's stay as they are, and the others become jobs of operations. */
import type { Database, Transaction } from "../../store/database.ts";
import { type Converter, NOT_YET } from "../../store/migration/converter.ts";
import { reflectItem } from "../jobs/asset_status.ts";
import { keepBooks } from "../jobs/bookkeeping.ts";
import { isUnfinished, type Item } from "../jobs/item.ts";
import { conclude } from "../jobs/outcomes.ts";
import { isOpen, type JobRecord, jobRecord } from "../jobs/record.ts";
import { countOpenJobs, editJob, readJob, writeJob } from "../jobs/records.ts";
import { type Asset, asset as assetSchema, type NewAsset } from "../library/asset.ts";
import { addAsset, deleteAssetRecord, editAsset, getAsset } from "../library/records.ts";
import { takeOutReservation } from "./books.ts";
import { leaveReleasedQueue, translatePaidCall } from "./pixellab_jobs.ts";
import * as released from "./released.ts";
import { translateDescription, translateImages } from "./seedream_jobs.ts";
import { translateSelection } from "./selection_jobs.ts";
import { studioJob, takeLateSteps } from "./studio_jobs.ts";
import { failedItem, INPUTS_LOST, type Translation, type Translator } from "./translation.ts";

const TRANSLATORS: Record<string, Translator> = {
  images: translateImages,
  description: translateDescription,
  pixellab_order: translatePaidCall,
  pixellab_selection: translateSelection,
};

/** A transaction can check only a few keys, so the assets of a job that makes more than this are read beside it. */
const MAX_CHECKED_ASSETS = 2;

interface Writing {
  tx: Transaction;
  now: number;
}

function forAssets(db: Database, tx: Transaction, { items }: Translation): Transaction {
  if (new Set(items.map(({ assetId }) => assetId)).size <= MAX_CHECKED_ASSETS) return tx;
  const isAsset = (type: unknown): boolean => type === "asset";
  return {
    get: (key, schema) => (isAsset(key[0]) ? db : tx).get(key, schema),
    set: (key, value, keepMs) => tx.set(key, value, keepMs),
    delete: (key) => tx.delete(key),
  };
}

/** Tells the library of these items, and adds the assets that it lacks. */
async function reflect(
  { tx, now }: Writing,
  job: JobRecord,
  items: Item[],
  drafts: NewAsset[] = [],
): Promise<void> {
  for (const [id, own] of Map.groupBy(items, ({ assetId }) => assetId)) {
    if (!id) continue;
    const draft = drafts.find((draft) => draft.id === id);
    const edit = (asset: Asset): void => {
      if (draft) asset.jobId = job.id;
      for (const item of own) {
        const isAccepted = item.state === "accepted" && !asset.upstream;
        reflectItem(asset, job, item, isAccepted ? id : undefined);
      }
    };
    let asset = await editAsset(tx, id, edit, now);
    if (!asset && draft) {
      asset = assetSchema.parse(draft);
      edit(asset);
      await addAsset(tx, asset, now);
    }
    if (asset && job.plan) job.plan.revisions[id] ??= asset.revision;
  }
}

/** The older release has already taken each request off its key's balance. */
function bookItems({ tx, now }: Writing, job: JobRecord, earlier: Item[]): Promise<void> {
  return keepBooks(released.ignoring("provider_key", tx), job, earlier, now);
}

async function operationJob(
  writing: Writing,
  old: released.ReleasedJob,
  { data, plan, items, drafts = [] }: Translation,
): Promise<JobRecord> {
  const isSettled = released.isSettled(old);
  const job = jobRecord.parse({
    ...old,
    ...{ data, items, steps: {}, deadline: undefined },
    // A settled job's rows and totals are copied, so following its work must add nothing to them.
    plan: { sources: [], images: {}, revisions: {}, free: isSettled || undefined, ...plan },
    limitGroup: plan.provider,
  });
  if (!isSettled || items.some(isUnfinished)) {
    job.state = "running";
    conclude(job);
    job.endedAt = isOpen(job) ? undefined : old.endedAt ?? writing.now;
  }
  if (!isSettled) await bookItems(writing, job, []);
  const told = items.filter((item) =>
    isUnfinished(item) || drafts.some(({ id }) => id === item.assetId) ||
    (!isSettled && plan.provider === "pixellab" && item.state !== "done")
  );
  await reflect(writing, job, told, drafts);
  return job;
}

/** Takes in the replies that the older process recorded after it had lost the job. */
async function takeLateItems(
  writing: Writing,
  job: JobRecord,
  old: released.ReleasedJob,
  { items, drafts }: Translation,
): Promise<void> {
  const isInDoubt = ({ state }: Item): boolean => state === "sent" || state === "unknown";
  const earlier = structuredClone(job.items);
  const answered: Item[] = [];
  for (const [position, item] of job.items.entries()) {
    const isTheirs = isInDoubt(item) && /^(request-\d+|draw-\d+|select|ask)$/.test(item.request?.id ?? "");
    const late = items.find(({ name }) => name === item.name);
    if (!isTheirs || !late || isInDoubt(late)) continue;
    // Whoever was told that it is unknown may have asked again, so a late refusal does not send it anew.
    const next = late.state === "waiting" && item.state === "unknown"
      ? failedItem(late, old, INPUTS_LOST)
      : late;
    next.assetId ??= item.assetId;
    if (
      item.assetId && next.assetId !== item.assetId && !(await getAsset(writing.tx, item.assetId))?.upstream
    ) {
      await deleteAssetRecord(writing.tx, item.assetId, writing.now);
    }
    job.items[position] = next;
    answered.push(next);
  }
  if (answered.length === 0) return;
  conclude(job);
  await bookItems(writing, job, earlier);
  await reflect(writing, job, answered, answered.some(({ state }) => state !== "failed") ? drafts : []);
}

async function addJob({ tx, now }: Writing, job: JobRecord): Promise<void> {
  if (!isOpen(job)) job.limitGroup = undefined;
  if (job.limitGroup) await countOpenJobs(tx, { owner: job.owner, group: job.limitGroup, change: 1 });
  // Jobs are converted in no order, so which is an owner's latest is copied instead.
  writeJob(released.ignoring("job_latest", tx), undefined, job, now);
}

export function convertJob(upgrade: released.Upgrade): Converter {
  return async ({ value, previous, now }, tx) => {
    const [old, before] = [released.job.parse(value), released.job.optional().parse(previous)];
    const exists = await readJob(tx, old.id) !== undefined;
    if (before && !exists) return;
    const translate = TRANSLATORS[old.kind];
    if (!translate) {
      if (before) await editJob(tx, old.id, (job) => takeLateSteps(job, old, before), now);
      else await addJob({ tx, now }, studioJob(old, tx));
      return;
    }
    const translation = await translate(old, upgrade);
    if (!translation) return NOT_YET;
    const writing = { tx: forAssets(upgrade.db, tx, translation), now };
    if (before) await editJob(tx, old.id, (job) => takeLateItems(writing, job, old, translation), now);
    else await addJob(writing, await operationJob(writing, old, translation));
    if (!before && isOpen(old) && translate === translatePaidCall) await leaveReleasedQueue(tx, old);
    if (!released.isSettled(before ?? old)) await takeOutReservation(tx, old, before, now);
  };
}
