/** The library's housekeeping: missing copies, retention, discarded files and the search index. */
import { DAY, SECOND } from "../../common/clock.ts";
import { whyNothingIsKept } from "../../store/files/open.ts";
import type { App } from "../app.ts";
import { asFailure } from "../failures.ts";
import { freshSprite } from "../pixellab/refresh.ts";
import type { Asset } from "./asset.ts";
import { copyFiles } from "./copies.ts";
import { duePrefix, listRow } from "./indexes.ts";
import { changeAsset, COPY_CLAIM_MS, getAsset, removeAsset } from "./records.ts";
import { deadlinesOf, dueAt, isUnread } from "./retention.ts";
import { updateSearchIndex } from "./search_index.ts";
import { copyNames, DISCARDED, discarded, fileStorage } from "./storage.ts";

const ASSETS_AT_ONCE = 4;
/** After a large import, the rest waits for the next sweep, so that other housekeeping gets its turn. */
const STEP_MS = 15 * SECOND;

/** One fault must not hold up the copies behind it, whose links are dying. Its work falls due again. */
async function logFailure(app: App, asset: string, work: Promise<unknown>): Promise<void> {
  await work.catch((error: unknown) => app.log("sweep_failed", { asset, code: asFailure(app, error).code }));
}

async function tend(app: App, id: string): Promise<void> {
  const now = app.clock.now();
  const isForgotten = (asset: Asset): boolean =>
    (asset.dropAt ?? deadlinesOf(asset).forgetAt ?? Infinity) <= now;
  let isClaimed = false;
  const asset = await changeAsset(app.db, id, (asset) => {
    isClaimed = false;
    if ((dueAt(asset) ?? Infinity) > now) return;
    if ((deadlinesOf(asset).keepUntil ?? Infinity) <= now) {
      for (const file of asset.files) {
        if (!file.copy?.expiresAt) delete file.copy;
      }
    }
    if ((asset.copyAt ?? Infinity) > now) return;
    isClaimed = true;
    asset.copyAt = now + (whyNothingIsKept(app.settings) && !asset.saveTo ? DAY : COPY_CLAIM_MS);
    if (!isUnread(asset)) return;
    // Its key may be gone for good, so each look waits longer than the last.
    asset.copyFailures = (asset.copyFailures ?? 0) + 1;
    asset.copyAt = now + Math.min(DAY, COPY_CLAIM_MS * 2 ** (asset.copyFailures - 1));
  });
  if (!asset) return;
  if (isForgotten(asset)) await removeAsset(app, id, isForgotten);
  else if (isClaimed) {
    const known = isUnread(asset) ? await freshSprite(app, asset) : asset;
    await changeAsset(app.db, id, await copyFiles(app, known, 1));
  }
}

async function tendDueAssets(app: App, goOn: () => boolean): Promise<void> {
  for (const sweeper of [app.transport, "either"] as const) {
    const prefix = duePrefix(sweeper);
    const range = { start: [...prefix, 0], end: [...prefix, app.clock.now() + 1] };
    let cursor: string | undefined;
    do {
      const page = await app.db.page(range, listRow, { limit: ASSETS_AT_ONCE, cursor });
      await Promise.all(page.items.map(({ id }) => logFailure(app, id, tend(app, id))));
      cursor = page.cursor;
    } while (cursor && goOn());
  }
}

/** Whether this process would have an asset to tend by `time`, such as a copy to try again. */
export async function hasWorkDue(app: App, time: number): Promise<boolean> {
  const pages = await Promise.all(([app.transport, "either"] as const).map((sweeper) => {
    const prefix = duePrefix(sweeper);
    return app.db.page({ start: [...prefix, 0], end: [...prefix, time] }, listRow, { limit: 1 });
  }));
  return pages.some(({ items }) => items.length > 0);
}

async function deleteDiscarded(app: App, goOn: () => boolean): Promise<void> {
  const range = { start: [...DISCARDED, 0], end: [...DISCARDED, app.clock.now() + 1] };
  for await (const { name, assetId, at } of app.db.scan(range, discarded)) {
    if (!goOn()) return;
    const deleteUnlessUsed = async (): Promise<void> => {
      if (!copyNames(await getAsset(app.db, assetId)).includes(name)) await fileStorage(app).delete(name);
      await app.db.delete([...DISCARDED, at, name]);
    };
    await logFailure(app, assetId, deleteUnlessUsed());
  }
}

export async function sweepLibrary(app: App): Promise<void> {
  if (app.notReady) return;
  const forAWhile = (): () => boolean => {
    const end = performance.now() + STEP_MS;
    return () => !app.closing.aborted && performance.now() < end;
  };
  await tendDueAssets(app, forAWhile());
  await deleteDiscarded(app, forAWhile());
  await updateSearchIndex(app.db, undefined, forAWhile());
}
