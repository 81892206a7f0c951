/** What REST and MCP both do with characters and objects. */
import { bill } from "./billing.ts";
import { demand } from "./faults.ts";
import { square } from "./images.ts";
import { admit, startJob } from "./jobs.ts";
import { type Asset, DIRECTIONS, type Maybe, type Size } from "./model.ts";
import { longestSide, proAssetPrice, step } from "./prices.ts";
import { ownAsset, type Visit } from "./world.ts";

export type Draft =
  & Pick<Asset, "kind" | "description" | "view" | "width" | "height" | "directions">
  & Partial<Omit<Asset, "name">>
  & { name?: Maybe<string> };

export interface Terms {
  price: number;
  /** The balance that is needed, where that is less than the price. */
  admittedAt?: number;
  /** Charged at once, whatever becomes of the job. */
  fee?: number;
  notBefore?: number;
  failure?: string;
}

export const CARDINALS = DIRECTIONS.filter((_, index) => index % 2 === 0);

/** A standard character's canvas leaves room for its animations. */
export function standardCanvas({ width, height }: Size): Size {
  const padded = (side: number) => Math.ceil(side * 1.4 / 4) * 4;
  return { width: padded(width), height: padded(height) };
}

export function createAsset(visit: Visit, draft: Draft, terms: Terms): Asset {
  const { world, account, call } = visit;
  const { description } = draft;
  const { price, admittedAt = price, fee = 0 } = terms;
  demand(description.length >= 1 && description.length <= 2000, "description must be 1-2000 characters");
  demand(account.status !== "trial" || longestSide(draft) <= 200, "trial images are at most 200x200", 403);
  admit(visit, 1, admittedAt + fee);
  const job = startJob(visit, { ...terms, expectedMs: world.durations.create });
  const name = draft.name ?? description;
  const asset = world.add({
    id: crypto.randomUUID(),
    account,
    stateName: draft.kind === "character" ? "Idle" : "base",
    look: `${description} ${name}`,
    group: { id: crypto.randomUUID(), states: [] },
    body: "prop",
    hasSkeleton: false,
    isFromRest: call.route !== undefined,
    tags: [],
    variant: 0,
    animations: [],
    createdAt: job.createdAt,
    job,
    ...draft,
    name,
  });
  job.echo = { description, [`${asset.kind}_id`]: asset.id };
  bill(visit, { description, ids: [asset.id] }, [job], fee);
  return asset;
}

export interface StateEdit {
  edit_description: string;
  state_name?: Maybe<string>;
  target_palette?: Maybe<{ colors?: Maybe<string[]> }>;
}

export function createState(visit: Visit, source: Asset, edit: StateEdit, { width, height }: Size): Asset {
  const { kind, directions, body, hasSkeleton, group, name, view, job } = source;
  demand(width >= source.width && height >= source.height, "the override cannot be smaller than the source");
  const description = edit.edit_description;
  const inherited = { kind, directions, body, hasSkeleton, group, name, view };
  return createAsset(visit, {
    ...inherited,
    description,
    width,
    height,
    stateName: edit.state_name ?? description.slice(0, 20),
    // A state's own words come first, so that its colours win over the original's.
    look: `${description} ${source.look}`,
    palette: edit.target_palette?.colors,
    variant: group.states.length,
  }, { price: proAssetPrice(visit.world, { width, height }), admittedAt: 10, notBefore: job.endsAt });
}

interface PackRequest extends Pick<StateEdit, "target_palette"> {
  description: string;
  name?: Maybe<string>;
  view: string;
  size?: Maybe<number>;
  item_descriptions?: Maybe<string[]>;
}

/** A 1-direction object, which is a pack of candidates to review unless it is large. */
export function createPack(visit: Visit, request: PackRequest, styles: Size[]): Asset {
  const { description, name, view } = request;
  demand(!(request.size && styles.length), "size and style_images exclude each other");
  const size = square(styles.length ? Math.max(...styles.map(longestSide)) : request.size ?? 64);
  const count = step(size.width, [[42, 64], [85, 16], [170, 4]], 1);
  const items = request.item_descriptions ?? [];
  demand(styles.length <= Math.min(8, count), `at most ${Math.min(8, count)} style images at this size`);
  demand(items.length <= count, `at most ${count} item_descriptions at this size`);
  const candidates = count > 1 ? [...Array(count).keys()] : undefined;
  return createAsset(
    visit,
    {
      kind: "object",
      description,
      name,
      view,
      ...size,
      directions: ["unknown"],
      candidates,
      items,
      palette: request.target_palette?.colors,
    },
    { price: proAssetPrice(visit.world, size) },
  );
}

export function styleSource(visit: Visit, id: Maybe<string>, kind: Asset["kind"]): Asset | undefined {
  if (!id) return;
  const source = ownAsset(visit, id, kind);
  const isUsable = visit.world.statusOf(source) === "completed" && source.directions.length === 8;
  demand(isUsable, `style_${kind}_id must be a completed 8-direction ${kind}`, 400);
  return source;
}

export function setTags(asset: Asset, given: string[]): string[] {
  const tags = given.map((tag) => tag.trim()).filter(Boolean);
  demand(tags.length <= 20, "at most 20 tags are allowed", 400);
  demand(tags.every((tag) => tag.length <= 50), "a tag can have at most 50 characters", 400);
  const folded = tags.map((tag) => tag.toLowerCase());
  asset.tags = tags.filter((tag, index) => folded.indexOf(tag.toLowerCase()) === index);
  return asset.tags;
}

export function packInReview(visit: Visit, id: string): Asset {
  const asset = ownAsset(visit, id, "object");
  const status = visit.world.statusOf(asset);
  demand(status === "review", `object is not in review (status: ${status})`, 400);
  return asset;
}

export function selectFrames(visit: Visit, id: string, indices: number[], tag: Maybe<string>): string[] {
  const { world } = visit;
  const source = packInReview(visit, id);
  const candidates = source.candidates ?? [];
  if (world.switches.renumberCandidates === "positions") {
    const numbers = candidates.flatMap((variant, index) => variant === undefined ? [] : index);
    indices = indices.map((position) => numbers[position] ?? -1);
  }
  const variants = [...new Set(indices)].flatMap((index) => candidates[index] ?? []);
  const isValid = indices.length > 0 && variants.length === indices.length;
  demand(isValid, `invalid indices [${indices}]: out of range, repeated or already selected`, 400);
  const ids = variants.map((variant) =>
    world.add({
      ...source,
      id: crypto.randomUUID(),
      group: { id: crypto.randomUUID(), states: [] },
      look: source.items?.[variant] ?? source.look,
      items: undefined,
      tags: tag ? [tag] : [],
      variant,
      candidates: undefined,
      animations: [],
      createdAt: world.now(),
    }).id
  );
  const holed = candidates.map((variant, index) => indices.includes(index) ? undefined : variant);
  const left = holed.filter((variant) => variant !== undefined);
  source.candidates = world.switches.renumberCandidates === true ? left : holed;
  if (left.length === 0) world.remove(source);
  bill(visit, { description: source.description, ids, parentId: source.id }, []);
  return ids;
}
