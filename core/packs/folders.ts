/** What each entry of a manifest is exported from, and the files that this gives. */
import { strToU8 } from "fflate";
import { z } from "zod";
import { Failure } from "../../common/errors.ts";
import { fileStem } from "../../store/files/names.ts";
import type { App } from "../app.ts";
import { buildFiles } from "../export/build.ts";
import { exportOptions } from "../export/options.ts";
import type { Asset } from "../library/asset.ts";
import { freshSprite } from "../pixellab/refresh.ts";
import { detailsOf, isSprite } from "../pixellab/sprite.ts";
import {
  assetOfRef,
  type AssetRef,
  assetRef,
  chosenAsset,
  type Drawing,
  isUsable,
  resultName,
} from "./drawings.ts";
import { playback } from "./format.ts";
import { ASSET } from "./kinds.ts";
import type { Node } from "./manifest.ts";

const DEFAULT_OPTIONS = exportOptions.parse({});

export const folder = z.object({
  entry: z.string(),
  asset: assetRef.optional(),
  animations: z.array(playback.extend({ name: z.string(), group: z.string(), drawn: z.array(z.string()) })),
  /** For an asset that was made outside the pack and keeps its own animations: the pack's, which it does not keep. */
  hidden: z.array(z.string()).optional(),
  icons: z.array(z.object({ name: z.string(), asset: assetRef })),
  value: z.unknown().optional(),
});

export type Folder = z.infer<typeof folder>;

/** The entry's name, where that works on every system. */
export function folderName(entry: string): string {
  const stem = fileStem(entry);
  return stem === entry.toLowerCase().replaceAll("_", "-") ? entry : stem;
}

/** The nodes of each entry of `assets`. */
export function entriesOf(nodes: Iterable<Node>): Map<string, Node[]> {
  const entries = Map.groupBy(nodes, ({ entry }) => entry ?? "");
  entries.delete("");
  return entries;
}

/** The exported folders that no entry has any more. Some systems ignore letter case, so this does too. */
export function abandonedFolders(exported: string[], entries: Map<string, Node[]>): string[] {
  const folders = new Set(entries.keys().map((entry) => folderName(entry).toLowerCase()));
  return exported.filter((name) => !folders.has(name.toLowerCase()));
}

/** What a pack has, by the name of a node. */
export interface Holdings {
  node(name: string): Node | undefined;
  /** Its drawing, if that exists. */
  made(name: string): Drawing | undefined;
  history(name: string): Drawing[];
}

/**
 * Nothing while the entry's asset is not drawn. An animation or icon that could not be drawn again keeps its earlier
 * version, so that a game still runs.
 */
export function folderOf(
  entry: string,
  nodes: Node[],
  { node, made, history }: Holdings,
): Folder | undefined {
  const main = nodes.find(({ part }) => !part);
  const own = main && made(main.name);
  const result: Folder = {
    entry,
    asset: own && chosenAsset(own),
    value: own?.value,
    animations: [],
    icons: [],
  };
  if (main && !result.asset && result.value === undefined) return undefined;
  for (const { name, kind, part, playback } of nodes.toSorted((a, b) => a.name < b.name ? -1 : 1)) {
    if (!part) continue;
    const one = made(name) ?? history(name).toSorted((a, b) => b.rank - a.rank)
      .find((one) => isUsable(one) && one.kind === kind && one.host === (own && resultName(own)));
    const asset = one && chosenAsset(one);
    if (one?.group) {
      result.animations.push({ ...playback, name: part, group: one.group, drawn: one.directions ?? [] });
    } else if (asset) result.icons.push({ name: part, asset });
  }
  for (const name of main?.copies ?? []) {
    const [{ part, playback } = {}, group] = [node(name), made(name)?.group];
    if (part && group) {
      result.animations.push({ ...playback, directions: undefined, name: part, group, drawn: [] });
    }
  }
  if (main?.kind === ASSET) {
    result.hidden = nodes.flatMap(({ name }) => history(name).flatMap(({ group }) => group ?? [])).sort();
  }
  return main || result.icons.length > 0 ? result : undefined;
}

function notInLibrary(): Failure {
  return new Failure(
    "nothing_to_export",
    "Its art is not in this library or on an account of this server, so its files cannot be made. " +
      "Get them from whoever built it, or draw it anew with redo.",
  );
}

/** The sprite with only the animations that the manifest asks for, under the names that it gives them. */
function withAnimations(sprite: Asset, { animations, hidden }: Folder): Asset {
  const stems = animations.map(({ name }) => fileStem(name));
  const others = detailsOf(sprite).animations
    .filter(({ group, name }) => hidden?.includes(group) === false && !stems.includes(fileStem(name)));
  const files = sprite.files.filter(({ path }) => {
    const [top, group, direction] = path.split("/");
    const wanted = top === "animations"
      ? animations.find((one) => one.group === group)?.directions
      : undefined;
    return wanted?.some((one) => one === direction) ?? true;
  });
  const details = {
    ...sprite.details,
    animations: [...animations.map(({ group, name }) => ({ group, name })), ...others],
  };
  return { ...sprite, files, details };
}

/** The assets as the exporter is to see them. Throws if any is gone. */
export async function assetsOf(
  app: App,
  workspace: string,
  one: Folder,
  adopt: boolean,
): Promise<Asset | Asset[]> {
  const find = async (ref: AssetRef): Promise<Asset> => {
    const asset = await assetOfRef(app, workspace, ref, { adopt });
    if (!asset) throw notInLibrary();
    return asset;
  };
  if (!one.asset) {
    return await Promise.all(one.icons.map(async ({ name, asset }) => ({ ...await find(asset), name })));
  }
  const stored = await find(one.asset);
  if (!isSprite(stored) && one.animations.length === 0) return stored;
  const lacking = (sprite: Asset): string | undefined =>
    one.animations.find(({ group, drawn }) =>
      drawn.some((direction) => !sprite.files.some(({ path }) => path === `animations/${group}/${direction}`))
    )?.name;
  // A teammate may have added it on the same account.
  const sprite = lacking(stored) ? await freshSprite(app, stored) : stored;
  if (!lacking(sprite)) return withAnimations(sprite, one);
  throw new Failure(
    "nothing_to_export",
    `Its animation ${lacking(sprite)} has been deleted. Draw it anew with redo.`,
  );
}

export async function filesOf(
  app: App,
  workspace: string,
  one: Folder,
  adopt: boolean,
): Promise<Map<string, Uint8Array>> {
  if (one.value !== undefined) {
    return new Map([[
      `${fileStem(one.entry)}.json`,
      strToU8(`${JSON.stringify(one.value, undefined, 2)}\n`),
    ]]);
  }
  const playback = one.animations.map(({ name, fps, loop, mirror }) => ({
    animation: name,
    fps,
    loop,
    mirror,
  }));
  const assets = await assetsOf(app, workspace, one, adopt);
  return (await buildFiles(app, assets, { ...DEFAULT_OPTIONS, name: one.entry, playback })).files;
}
