/**
 * Taking sprites that were made elsewhere, such as on PixelLab's website, into a workspace. They are the owner's,
 * so nothing that an access key can call may lead here.
 */
import { PAGE_SIZE, type SpriteId } from "../../clients/pixellab/client.ts";
import { isRefusal } from "../../clients/pixellab/refusals.ts";
import type { FetchedSprite } from "../../clients/pixellab/sprites.ts";
import { Failure } from "../../common/errors.ts";
import type { App } from "../app.ts";
import type { KeyInUse } from "../keys/pool.ts";
import { type Asset, asset as assetSchema } from "../library/asset.ts";
import { addAsset, assetIdOfUpstream, getAsset } from "../library/records.ts";
import { INTAKE_MS } from "./lost_replies.ts";
import { keepCopies } from "./refresh.ts";
import { takeFetched } from "./fetched_sprite.ts";
import { pixelLab, pixelLabPool } from "./upstream.ts";

const KINDS = ["character", "object"] as const;

export interface ImportReport {
  added: number;
  /** Already in the library, in any workspace. */
  known: number;
  /** Failed at PixelLab, or so new that a request of ours may be making them. */
  skipped: number;
}

async function knownAs(app: App, upstreamId: string): Promise<Asset | undefined> {
  const id = await assetIdOfUpstream(app.db, "pixellab", upstreamId);
  return id ? await getAsset(app.db, id) : undefined;
}

/** Another account's sprite is a 403 on some routes and a 404 on others. */
async function readOnKey(
  app: App,
  { secret }: KeyInUse,
  sprite: SpriteId,
): Promise<FetchedSprite | undefined> {
  try {
    return await pixelLab(app).sprite(secret, sprite);
  } catch (error) {
    if (isRefusal(error, "forbidden", "argument")) return undefined;
    throw error;
  }
}

/** It keeps PixelLab's id as its own, since that is the one its owner knows. */
async function adopt(
  app: App,
  workspace: string,
  keyId: string,
  sprite: SpriteId,
): Promise<Asset | undefined> {
  const fetched = await pixelLabPool(app).call(keyId, (key) => readOnKey(app, key, sprite));
  if (!fetched) return undefined;
  const now = app.clock.now();
  const fresh = assetSchema.parse({
    id: fetched.id.toLowerCase(),
    workspace,
    kind: sprite.kind,
    status: fetched.status,
    description: fetched.prompt,
    upstream: { provider: "pixellab", keyId, id: fetched.id },
    createdAt: Math.min(fetched.createdAt || now, now),
  });
  takeFetched(fresh, fetched, now);
  const stored = await app.db.transact(async (tx) =>
    await getAsset(tx, await assetIdOfUpstream(tx, "pixellab", fetched.id) ?? fresh.id) ??
      await addAsset(tx, fresh, now)
  );
  return await keepCopies(app, stored) ?? stored;
}

async function findOnAnyKey(app: App, workspace: string, id: string): Promise<Asset | undefined> {
  let unanswered: Failure | undefined;
  for (const key of await pixelLabPool(app).list()) {
    try {
      for (const kind of KINDS) {
        const adopted = await adopt(app, workspace, key.id, { kind, id });
        if (adopted) return adopted;
      }
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.code !== "no_provider_key") unanswered = error;
    }
  }
  if (unanswered) throw unanswered;
  return undefined;
}

/** Finds a character or object by its id at PixelLab, on any key of the pool. Doing it again changes nothing. */
export async function adoptPixelLabAsset(app: App, workspace: string, given: string): Promise<Asset> {
  const id = given.trim().toLowerCase();
  const asset = await knownAs(app, id) ?? await findOnAnyKey(app, workspace, id);
  if (asset?.workspace === workspace) return asset;
  const problem = asset
    ? "is in another workspace of this server already"
    : "is on none of this server's PixelLab accounts. Add the key of its account, and try again";
  throw new Failure(
    "resource_not_found",
    `The character or object ${JSON.stringify(id.slice(0, 60))} ${problem}.`,
  );
}

/** Adopts everything on one key that the library lacks. It can be interrupted and run again. */
export async function importPixelLabKey(app: App, workspace: string, keyId: string): Promise<ImportReport> {
  const report = { added: 0, known: 0, skipped: 0 };
  const pool = pixelLabPool(app);
  for (const kind of KINDS) {
    for (let offset = 0, isLast = false; !isLast; offset += PAGE_SIZE) {
      const { rows, now = app.clock.now() } = await pool.call(
        keyId,
        ({ secret }) => pixelLab(app).list(secret, kind, offset),
      );
      for (const { id, status, createdAt } of rows) {
        const mayBeOurs = status === "processing" && now - createdAt < INTAKE_MS;
        if (await knownAs(app, id)) report.known++;
        else if (status === "failed" || mayBeOurs) report.skipped++;
        else report[await adopt(app, workspace, keyId, { kind, id }) ? "added" : "skipped"]++;
      }
      isLast = rows.length < PAGE_SIZE;
    }
  }
  return report;
}
