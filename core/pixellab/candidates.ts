/**
 * Keeping candidates at PixelLab. Once one has left a review, it is not documented whether the rest go by the number
 * in their links or by their position, nor whether their links change. Every possibility is allowed for.
 */
import { isRefusal } from "../../clients/pixellab/refusals.ts";
import type { FetchedSprite } from "../../clients/pixellab/sprites.ts";
import { retry } from "../../common/retry.ts";
import type { Batch } from "../jobs/operation.ts";
import { pixelLab } from "./upstream.ts";

/** A candidate that is still in review, with our id for it. */
export type Offered = FetchedSprite["candidates"][number] & { id: string };

export interface Choice {
  /** PixelLab's id of the review. */
  reviewId: string;
  /** In PixelLab's order. */
  offered: Offered[];
  wanted: string[];
  tag?: string;
}

export interface Kept {
  /** PixelLab's id of the object that each candidate became, by our id. It may name others than were wanted. */
  objects: Map<string, string>;
  /** Absent if the review is gone, or could not be read. */
  after?: FetchedSprite;
}

/** The links of the wanted candidates, if their numbers and positions differ, and so might be mistaken. */
export function doubtfulLinks({ offered, wanted }: Choice): string[] {
  const picks = offered.filter(({ id }) => wanted.includes(id));
  return picks.some((pick) => pick.index !== offered.indexOf(pick)) ? picks.map(({ url }) => url) : [];
}

export function offersAny(review: FetchedSprite | undefined, links: string[]): boolean {
  return review?.candidates.some(({ url }) => links.includes(url)) ?? false;
}

/** Sends one choice. PixelLab is asked by number unless `byPosition`. */
export async function keepAtPixelLab(on: Batch<unknown>, choice: Choice, byPosition = false): Promise<Kept> {
  const { app, key } = on;
  const { reviewId, offered, wanted, tag } = choice;
  const picks = offered.filter(({ id }) => wanted.includes(id));
  const indices = picks.map((pick) => byPosition ? offered.indexOf(pick) : pick.index);
  const doubtful = byPosition ? [] : doubtfulLinks(choice);
  let ids: string[];
  try {
    ids = await pixelLab(app).selectFrames(key.secret, reviewId, indices, tag);
  } catch (error) {
    const isPastTheEnd = doubtful.length > 0 && indices.some((index) => index >= offered.length);
    if (isPastTheEnd && isRefusal(error, "argument")) return await keepAtPixelLab(on, choice, true);
    throw error;
  }
  const after = await retry(
    app.clock,
    () => pixelLab(app).sprite(key.secret, { kind: "object", id: reviewId }),
  )
    .catch(() => undefined);
  // A wanted candidate that is still there shows that the numbers were taken as positions.
  const taken = offersAny(after, doubtful) ? indices.map((index) => offered[index]) : picks;
  return { objects: new Map(taken.flatMap((one, i) => one && ids[i] ? [[one.id, ids[i]]] : [])), after };
}
