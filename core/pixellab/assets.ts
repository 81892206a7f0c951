/** Finding a caller's asset, looking at it on its own key, and keeping our record of it true. */
import { isDeepStrictEqual } from "node:util";
import { type Asset, hasEnded, parseAsset } from "../../clients/pixellab/asset.ts";
import type { Reply } from "../../clients/pixellab/client.ts";
import { Refusal } from "../../clients/pixellab/refusals.ts";
import type { Arguments, AssetKind } from "../../clients/pixellab/vocabulary.ts";
import { Failure } from "../../common/errors.ts";
import { liveHolds, type ProviderKey } from "../keys/records.ts";
import { changeResource, getResource, type Resource } from "./resources.ts";
import { type App, service } from "../app.ts";
import type { ToolContext } from "../context.ts";
import { moveLine } from "./line.ts";
import { applyShrinking, assetsHolding, shrunkHolds } from "./slots.ts";
import { callFree, pixelLabPool } from "./upstream.ts";

export interface Sighting {
  asset: Asset;
  reply: Reply;
}

/** A getter other than the kind's own, or other arguments than the id alone. */
export interface Getter {
  tool?: string;
  args?: Arguments;
}

export function notFound(id: string, kind?: AssetKind): Failure {
  const lists = kind ? `list_${kind}s` : "list_characters or list_objects";
  const message =
    `You have no ${kind ?? "character or object"} with the id ${JSON.stringify(id.slice(0, 60))}. ` +
    `Find yours with ${lists}.`;
  return new Failure("resource_not_found", message);
}

/** Another workspace's asset looks exactly like one that does not exist. */
export async function ownResource(
  { app, note }: ToolContext,
  workspace: string,
  id: string,
  kind?: AssetKind,
): Promise<Resource> {
  const resource = await getResource(app.db, id.trim().toLowerCase());
  if (resource?.workspace !== workspace || (kind && resource.kind !== kind)) throw notFound(id, kind);
  note({ route: "sticky", key: resource.keyId });
  return resource;
}

/** The fields of our record that a getter's reply has a new value for. */
function news(resource: Resource, asset: Asset, listsAnimations: boolean): Partial<Resource> {
  if (asset.status === "unknown") return {};
  const animations = listsAnimations && asset.status === "completed" ? asset.animations ?? [] : undefined;
  const groups = animations?.map((
    { group_id = "", directions },
  ) => [group_id, directions.map((d) => d.direction)]);
  const seen: Partial<Resource> = {
    status: asset.status.slice(0, 40),
    missing: resource.missing && false,
    name: asset.name?.slice(0, 200),
    width: asset.width,
    height: asset.height,
    direction_count: asset.direction_count,
    animation_count: animations?.length,
    preview_url: (asset.rotations ?? asset.candidates)?.[0]?.url,
    animated: resource.kind === "object" && groups ? Object.fromEntries(groups.slice(-100)) : undefined,
  };
  const known: Record<string, unknown> = resource;
  return Object.fromEntries(
    Object.entries(seen).filter(([field, value]) =>
      value !== undefined && !isDeepStrictEqual(value, known[field])
    ),
  );
}

/** Frees only slots that were held before the look began, since later work may be missing from the reply. */
export async function writeBack(
  app: App,
  resource: Resource,
  changes: Partial<Resource>,
  running: number,
): Promise<void> {
  const left = shrunkHolds(resource, running);
  if (left.size === 0 && Object.keys(changes).length === 0) return;
  const pool = pixelLabPool(app);
  if (left.size > 0) {
    await pool.update(resource.keyId, (key) => {
      Object.assign(key, { holds: applyShrinking(key.holds, left), workEndedAt: app.clock.now() });
    });
  }
  await changeResource(app.db, resource.id, (stored) => {
    // A slow reply from before the end must not undo a later one.
    const isStale = changes.status !== undefined && hasEnded(stored.status) && !hasEnded(changes.status);
    Object.assign(stored, isStale ? {} : changes, { holds: applyShrinking(stored.holds, left) });
  });
  // A job that fails is refunded, or has found the account empty.
  if (changes.status === "failed") app.background("pixellab_balance", () => pool.refresh(resource.keyId));
  if (left.size > 0) moveLine(app)();
}

/** A free call about one asset, which leaves the lists if PixelLab no longer has it. */
export async function callAbout(app: App, resource: Resource, tool: string, args: Arguments): Promise<Reply> {
  try {
    return await callFree(app, resource.keyId, tool, args);
  } catch (error) {
    if (!(error instanceof Refusal && error.reason === "not_found")) throw error;
    await writeBack(app, resource, { missing: true }, 0);
    throw notFound(resource.id, resource.kind);
  }
}

/** Asks PixelLab about an asset. Nothing is written unless something has changed. */
export async function lookAt(app: App, resource: Resource, getter: Getter = {}): Promise<Sighting> {
  const { id, kind, name = "", description = "" } = resource;
  const { tool = `get_${kind}`, args = { include_preview: false } } = getter;
  const reply = await callAbout(app, resource, tool, { ...args, [`${kind}_id`]: id });
  const asset = parseAsset(reply.text, [name, description]);
  const listsAnimations = tool === `get_${kind}`;
  const running = listsAnimations && hasEnded(asset.status) ? asset.pending?.length ?? 0 : Infinity;
  await writeBack(app, resource, news(resource, asset, listsAnimations), running);
  return { asset, reply };
}

/** Brings our record up to date if PixelLab answers. If not, the next getter does. */
export async function refreshRecord(app: App, { id }: Pick<Resource, "id">): Promise<void> {
  try {
    const resource = await getResource(app.db, id);
    if (resource) await lookAt(app, resource);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

const looksUnderWay = service(() => new Map<string, Promise<unknown>>());

/** Looks at every asset that holds slots on these keys, which frees those of finished work. */
export async function freeFinishedSlots(app: App, keys: ProviderKey[]): Promise<void> {
  const looks = looksUnderWay(app);
  const now = app.clock.now();
  const held = keys.filter((key) => !key.disabled).flatMap((key) => assetsHolding(liveHolds(key, now)));
  for (const id of held) {
    if (!looks.has(id)) {
      looks.set(
        id,
        refreshRecord(app, { id }).finally(() => looks.delete(id)),
      );
    }
  }
  await Promise.all(held.map((id) => looks.get(id)));
}
