/** An item is one thing that an operation's job pays for: an image, a character, one direction of an animation. */
import { z } from "zod";
import { money } from "../library/asset.ts";
import { sumOf } from "../spending/amounts.ts";

/** In the provider's units: generations or images. `money` is the list price of `max`. */
export const price = z.object({ min: z.number(), max: z.number(), money: money.optional() });
export const bill = z.object({ count: z.number(), money: money.optional(), tokens: z.number().optional() });

export const item = z.object({
  /** Unique within its job. */
  name: z.string(),
  /** For the ledger, where the job's items differ in it. */
  prompt: z.string().optional(),
  /** The asset that it makes or adds to. */
  assetId: z.string().optional(),
  /** Further assets that come of it, such as a set of icons. */
  others: z.array(z.string()).optional(),
  price,
  /**
   * `sent` has no reply yet. `accepted` is being drawn upstream. `made` exists and is being copied. `unknown` was
   * sent, and nobody can say what came of it.
   */
  state: z.enum(["waiting", "sent", "accepted", "made", "done", "failed", "unknown"]),
  /** The latest request that it was sent in. */
  request: z.object({ id: z.string(), keyId: z.string(), sentAt: z.number() }).optional(),
  /** What the operation noted before sending, for `reconcile`. */
  note: z.unknown().optional(),
  /** What the upstream gave to follow it by. It stays once the item has ended. */
  receipt: z.unknown().optional(),
  /** A result that is no asset, such as an answer. */
  value: z.unknown().optional(),
  /** Absent when no bill could be read, and then the price stands as an upper bound. */
  bill: bill.optional(),
  /** How many times it has failed unbilled for a passing reason. */
  retries: z.number().default(0),
  /** From 0 to 100, while it is being drawn. */
  percent: z.number().optional(),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  endedAt: z.number().optional(),
});

export type Price = z.infer<typeof price>;
export type Bill = z.infer<typeof bill>;
export type Item = z.infer<typeof item>;

export const FREE: Price = { min: 0, max: 0 };

export const LOST_REPLY = "The reply to a paid request was lost, so it may or may not have taken effect.";

export function isUnfinished({ state }: Item): boolean {
  return state !== "done" && state !== "failed" && state !== "unknown";
}

/** Whether the upstream is, or may be, working on it. */
export function isUpstream({ state }: Item): boolean {
  return state === "sent" || state === "accepted";
}

export function isMade({ state }: Item): boolean {
  return state === "made" || state === "done";
}

export function assetIdsOf({ assetId, others = [] }: Pick<Item, "assetId" | "others">): string[] {
  return assetId ? [assetId, ...others] : others;
}

/** What it counts for against a limit: its bill, or else its upper estimate. */
export function countOf({ bill, price }: Item): number {
  return bill?.count ?? price.max;
}

export function totalPrice(items: Pick<Item, "price">[]): Pick<Price, "min" | "max"> {
  return { min: sumOf(items, ({ price }) => price.min), max: sumOf(items, ({ price }) => price.max) };
}
