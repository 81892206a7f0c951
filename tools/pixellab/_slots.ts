/**
 * Work that PixelLab has accepted holds slots on its key until a look at the asset shows it finished. The holds
 * only spare PixelLab requests that it would refuse: its own count has the last word.
 */
import { MINUTE } from "../../common/clock.ts";
import { digest } from "../../common/secrets.ts";
import type { Hold } from "../../store/provider_keys.ts";
import type { Resource } from "../../store/resources.ts";
import type { App } from "../_app.ts";
import { pixelLabPool } from "./_upstream.ts";

/** Twice the longest that a job should take. */
export const HOLD_MS = 10 * MINUTE;

/** Lost requests keep a hold with no slot. A long outage must not fill the key's record with them. */
const MAX_EMPTY_HOLDS = 50;

function subjectMark(subject: string): string {
  return `request ${digest(subject.trim()).slice(0, 8)} `;
}

/** A hold is named after its request, and after its asset once that is known. */
export function requestHold(job: { id: string; data: { subject: string } }, step: string): string {
  return `${subjectMark(job.data.subject)}${job.id} ${step}`;
}

export function assetHold(assetId: string, request: string): string {
  return `asset ${assetId} ${digest(request).slice(0, 8)}`;
}

export function assetsHolding(holds: Hold[]): string[] {
  return holds.flatMap(({ id }) => id.startsWith("asset ") ? id.split(" ").slice(1, 2) : []);
}

/** Whether another job's request with the same words is still unaccounted for. */
export function hasRival(holds: Hold[], jobId: string, subject: string): boolean {
  return holds.some(({ id }) => id.startsWith(subjectMark(subject)) && !id.includes(jobId));
}

/** Changes a request's hold once its reply is in, and takes what it cost off the cached balance. */
export async function settleHold(
  app: App,
  { keyId, holdId, spent }: { keyId: string; holdId: string; spent: number },
  becomes: Pick<Hold, "id" | "slots">,
): Promise<void> {
  const pool = pixelLabPool(app);
  await pool.update(keyId, (key) => {
    const hold = key.holds.find(({ id }) => id === holdId);
    if (!hold) return false;
    Object.assign(hold, becomes, { cost: 0 });
    const forgotten = key.holds.filter(({ slots }) => slots === 0).slice(0, -MAX_EMPTY_HOLDS);
    key.holds = key.holds.filter((hold) => !forgotten.includes(hold));
    if (key.balance) key.balance.generations = Math.max(0, key.balance.generations - spent);
  });
  if (spent > 0) app.background("pixellab_balance", () => pool.refresh(keyId));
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
