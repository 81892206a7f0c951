/**
 * Work that PixelLab has accepted holds slots on its key until a look at the asset shows it finished. The holds
 * only spare PixelLab requests that it would refuse: its own count has the last word.
 */
import { MINUTE } from "../../common/clock.ts";
import { digest } from "../../common/secrets.ts";
import type { Hold } from "../keys/records.ts";
import type { Resource } from "./resources.ts";
import type { App } from "../app.ts";
import { pixelLabPool } from "./upstream.ts";

/** Twice the longest that a job should take. */
export const HOLD_MS = 10 * MINUTE;

/** A hold is named after its request, and after its asset once that is known. */
export function requestHold(jobId: string, step: string): string {
  return `request ${jobId} ${step}`;
}

export function assetHold(assetId: string, request: string): string {
  return `asset ${assetId} ${digest(request).slice(0, 8)}`;
}

export function assetsHolding(holds: Hold[]): string[] {
  return holds.flatMap(({ id }) => id.startsWith("asset ") ? id.split(" ").slice(1, 2) : []);
}

/** Takes what a request cost off the cached balance. Its hold becomes an asset's, or ends if none is known. */
export async function settleHold(
  app: App,
  { keyId, holdId, spent }: { keyId: string; holdId: string; spent: number },
  becomes?: Pick<Hold, "id" | "slots">,
): Promise<void> {
  const pool = pixelLabPool(app);
  await pool.update(keyId, (key) => {
    const hold = key.holds.find(({ id }) => id === holdId);
    if (!hold) return false;
    if (becomes) Object.assign(hold, becomes, { cost: spent });
    else key.holds = key.holds.filter((other) => other !== hold);
    if (key.balance) key.balance.generations = Math.max(0, key.balance.generations - spent);
  });
  if (spent > 0) app.background("pixellab_balance", () => pool.refreshAfterUse(keyId));
}

/** What is left of each hold that must shrink for the asset to hold `running` slots. The oldest go first. */
export function shrunkHolds({ holds }: Resource, running: number): Map<string, number> {
  let surplus = holds.reduce((sum, { slots }) => sum + slots, 0) - running;
  const left = new Map<string, number>();
  for (const { id, slots } of holds) {
    if (surplus > 0) left.set(id, Math.max(0, slots - surplus));
    surplus -= slots;
  }
  return left;
}

export function applyShrinking<T extends Pick<Hold, "id" | "slots">>(
  holds: T[],
  left: Map<string, number>,
): T[] {
  return holds.filter(({ id }) => left.get(id) !== 0)
    .map((hold) => ({ ...hold, slots: Math.min(hold.slots, left.get(hold.id) ?? hold.slots) }));
}
