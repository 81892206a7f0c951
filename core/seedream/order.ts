/** What an image job stores: the order, and what became of each image in it. */
import { z } from "zod";
import { CURRENCIES, imagePrice, type Region, resolveModel, roundMoney } from "../../clients/ark/models.ts";
import { pixelsOf } from "../../clients/ark/sizes.ts";
import { imageSettings } from "./images.ts";
import type { money } from "./output.ts";

const outcome = z.discriminatedUnion("state", [
  z.object({ state: z.literal("made"), url: z.string(), size: z.string().optional(), expiresAt: z.number() }),
  z.object({ state: z.literal("failed"), code: z.string(), message: z.string() }),
  z.object({ state: z.literal("unknown"), code: z.string(), message: z.string() }),
]);

export const order = z.object({
  settings: imageSettings,
  /** Expected of each image, for pricing one that was never seen. */
  pixels: z.number(),
  folder: z.string().optional(),
  /** By index, from 1. */
  outcomes: z.record(z.string(), outcome),
  /** The ledger has a second row for the unseen part of a series. */
  restCharged: z.boolean().optional(),
});

export type Outcome = z.infer<typeof outcome>;
export type Order = z.infer<typeof order>;
export type Slot<State = Outcome["state"]> = Extract<Outcome, { state: State }> & { index: number };

export function indexesOf({ settings }: Order): number[] {
  return Array.from({ length: settings.count }, (_, at) => at + 1);
}

/** The images whose outcome is in, by that outcome. */
export function slotsOf(
  order: Order,
  indexes = indexesOf(order),
): { [State in Outcome["state"]]: Slot<State>[] } {
  const slots = indexes.flatMap((index) => {
    const outcome = order.outcomes[index];
    return outcome ? [{ ...outcome, index }] : [];
  });
  return {
    made: slots.filter((slot) => slot.state === "made"),
    failed: slots.filter((slot) => slot.state === "failed"),
    unknown: slots.filter((slot) => slot.state === "unknown"),
  };
}

/** The list price of these images, or `undefined` for a model whose price we do not know. */
export function costOf(
  { settings, pixels }: Order,
  region: Region,
  images: { index: number; size?: string }[],
): z.infer<typeof money> | undefined {
  const price = resolveModel(settings.model, region).family?.prices[region];
  if (!price) return undefined;
  const prices = images.map(({ size }) =>
    imagePrice(price, pixelsOf(size ?? "") ?? pixels, settings.references.length)
  );
  return { amount: roundMoney(prices.reduce((sum, one) => sum + one, 0)), currency: CURRENCIES[region] };
}
