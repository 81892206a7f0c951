/** Making a sprite's record agree with what PixelLab says of it. */
import { isDeepStrictEqual } from "node:util";
import type { FetchedSprite } from "../../clients/pixellab/sprites.ts";
import type { Asset, AssetFile, NewFile } from "../library/asset.ts";
import { animationPath, type Candidate, detailsOf, setDetails } from "./sprite.ts";

/** The links of one direction's frames, as one link with `{i}` where they differ only in that number. */
export function animationFile(group: string, direction: string, links: string[]): NewFile {
  const template = links[0]?.replace(/\/0\.png(?=$|\?)/, "/{i}.png") ?? "";
  const fits = links.every((link, i) => link === template.replace("{i}", String(i)));
  return { path: animationPath(group, direction), frames: links.length, urls: fits ? [template] : links };
}

/** The files of a sprite that we have no record of yet. */
export function filesOf({ rotations, candidates, animations }: FetchedSprite): NewFile[] {
  return [
    ...Array.from(rotations, ([direction, url]) => ({ path: `rotations/${direction}`, urls: [url] })),
    ...candidates.map(({ index, url }) => ({ path: `candidates/${index}`, urls: [url] })),
    ...animations.flatMap(({ group, directions }) =>
      Array.from(directions, ([direction, links]) => animationFile(group, direction, links))
    ),
  ];
}

/** PixelLab names a sprite after the start of its prompt unless it is told otherwise. */
function chosenName({ name, prompt }: FetchedSprite): string | undefined {
  return name === undefined || prompt.startsWith(name.replace(/(?:\.\.\.|…)$/, "")) ? undefined : name;
}

/** A name or tags given here stand until someone changes them at PixelLab. */
function takeLabels(asset: Asset, fetched: FetchedSprite): void {
  const { seen } = detailsOf(asset);
  const { name, tags } = fetched;
  if (seen && seen.name !== name) asset.name = name ?? asset.name;
  else if (!seen) asset.name ??= chosenName(fetched);
  if (seen ? !isDeepStrictEqual(seen.tags, tags) : asset.tags.length === 0) asset.tags = tags;
  setDetails(asset, { seen: { name, tags } });
}

/** Everything but the files. */
export function takeFacts(asset: Asset, fetched: FetchedSprite, now: number): void {
  const { status, width, height, view, body } = fetched;
  const known = detailsOf(asset);
  Object.assign(asset, { status, width, height });
  asset.error = status === "failed" ? asset.error ?? "PixelLab could not draw it." : undefined;
  takeLabels(asset, fetched);
  setDetails(asset, {
    view,
    body,
    direction_count: fetched.directionCount,
    state_name: fetched.stateName,
    state_group_id: fetched.stateGroup,
    animations: fetched.animations.map(({ group, name, type }) => ({
      name,
      type,
      ...known.animations.find((animation) => animation.group === group),
      // An animation that was named on the website takes that name.
      ...name !== type && { name },
      group,
    })),
    refreshedAt: now,
    missing: undefined,
    unfetched: undefined,
  });
}

export function newCandidates({ candidates }: FetchedSprite): Candidate[] {
  return candidates.map(({ index }) => ({ id: String(index) }));
}

/**
 * Keeping a candidate may renumber the rest at PixelLab but does not reorder them, so ours are matched by their
 * order. If someone else has kept some, nobody can tell which, and those that are left get numbers never used before.
 */
function matchCandidates(known: Candidate[], fetched: FetchedSprite): Candidate[] {
  if (known.length === 0) return newCandidates(fetched);
  const kept = known.filter(({ keptAs }) => keptAs);
  if (known.length - kept.length === fetched.candidates.length) return known;
  const next = Math.max(...known.map(({ id }) => Number(id))) + 1;
  return [...kept, ...fetched.candidates.map((_, position) => ({ id: String(next + position) }))];
}

/** A job's links have no `?t=` stamp and the getter's do, so only a stamp that changes means a new picture. */
function showsSame(old: AssetFile, fresh: NewFile): boolean {
  const isStamped = old.urls?.[0]?.includes("?");
  const links = fresh.urls?.map((url) => isStamped ? url : url.split("?")[0]);
  return old.frames === fresh.frames && isDeepStrictEqual(old.urls, links);
}

/** For a sprite that no job of ours is changing. Files that are new have no copy yet. */
export function takeFetched(asset: Asset, fetched: FetchedSprite, now: number): void {
  const known = detailsOf(asset).candidates;
  const matched = matchCandidates(known, fetched);
  const left = matched.filter(({ keptAs }) => !keptAs);
  const before = asset.files;
  asset.files = filesOf(fetched).map((fresh, position): AssetFile => {
    const isCandidate = fresh.path.startsWith("candidates/");
    const path = isCandidate ? `candidates/${left[position]?.id}` : fresh.path;
    if (isCandidate && matched !== known) return { ...fresh, path };
    const old = before.find((file) => file.path === path);
    return old && (isCandidate || showsSame(old, fresh)) ? { ...old, urls: fresh.urls } : { ...fresh, path };
  });
  const lostSome = before.some((old) => !asset.files.some(({ path }) => path === old.path));
  if (lostSome || (matched !== known && known.length > 0)) asset.revision++;
  takeFacts(asset, fetched, now);
  setDetails(asset, { candidates: matched });
}

/** Our copies stay, and a later look may find that PixelLab was wrong. */
export function markMissing(asset: Asset, now: number): void {
  setDetails(asset, { missing: true, refreshedAt: now });
  if (asset.files.some(({ copy }) => copy)) return;
  asset.status = "failed";
  asset.error ??= "PixelLab no longer has it.";
}
