/** Which key of a pool to use: pure rules over the stored records. */
import { MINUTE } from "../common/clock.ts";
import { liveHolds, type ProviderKey } from "./provider_keys.ts";

export const BALANCE_FRESH_MS = 10 * MINUTE;
const MAX_PROBES = 12;
const MAX_RECHECKS = 3;

export interface Need {
  /** The estimate, in the provider's units. */
  cost: number;
  slots: number;
}

export type KeyState = "ready" | "busy" | "throttled" | "empty" | "disabled";

export function slotLimit(key: ProviderKey, fallback: number): number {
  return key.slotLimit ?? key.balance?.slots ?? fallback;
}

export function slotsInUse(key: ProviderKey, now: number): number {
  return liveHolds(key, now).reduce((sum, { slots }) => sum + slots, 0);
}

/** Work wider than a key's whole limit fits only an idle key, where the upstream decides. */
export function fits(key: ProviderKey, slots: number, fallback: number, now: number): boolean {
  const limit = slotLimit(key, fallback);
  return slotsInUse(key, now) + Math.min(slots, limit) <= limit;
}

export function keyState(key: ProviderKey, fallbackSlots: number, now: number): KeyState {
  if (key.disabled) return "disabled";
  if (key.cooldown && key.cooldown.until > now) return key.cooldown.reason;
  return fits(key, 1, fallbackSlots, now) ? "ready" : "busy";
}

/** Keys whose balance is worth asking for now: unknown ones first, then the stalest, and a few empty ones. */
export function dueForProbe(keys: ProviderKey[], now: number): ProviderKey[] {
  const awake = keys.filter((key) => !key.disabled && (key.cooldown?.until ?? 0) <= now)
    .sort((a, b) => (a.probedAt ?? 0) - (b.probedAt ?? 0));
  const wasEmpty = (key: ProviderKey): boolean => key.cooldown?.reason === "empty";
  const rechecks = awake.filter(wasEmpty).slice(0, MAX_RECHECKS);
  const stale = awake.filter((key) => !wasEmpty(key) && now - (key.probedAt ?? 0) > BALANCE_FRESH_MS);
  return [...stale.slice(0, MAX_PROBES - rechecks.length), ...rechecks];
}

function quotaLeft(key: ProviderKey, now: number): number {
  if (!key.balance) return 0;
  return key.balance.generations - liveHolds(key, now).reduce((sum, { cost }) => sum + cost, 0);
}

enum Tier {
  NeverUsed,
  Enough,
  Recheck,
  /** Too little by our estimate, and no credits, so trying costs nothing. */
  Short,
  SpendsCredits,
}

function tier(key: ProviderKey, { cost }: Need, now: number): Tier {
  if (key.cooldown?.reason === "empty") return Tier.Recheck;
  if (key.balance && key.balance.generations < cost) {
    return key.balance.credits > 0 ? Tier.SpendsCredits : Tier.Short;
  }
  return key.lastUsedAt === undefined ? Tier.NeverUsed : Tier.Enough;
}

/**
 * The keys that could take new work, best first, busy ones included. While a key with enough generations is
 * merely busy, none that would spend money is offered: the work waits instead.
 */
export function rank(keys: ProviderKey[], need: Need, now: number): ProviderKey[] {
  const ranked = keys
    .filter((key) => !key.disabled && !(key.cooldown?.reason === "empty" && key.cooldown.until > now))
    .map((key) => ({
      key,
      tier: tier(key, need, now),
      left: quotaLeft(key, now),
      load: slotsInUse(key, now),
    }))
    .sort((a, b) =>
      a.tier - b.tier || b.left - a.left || a.load - b.load ||
      (a.key.lastUsedAt ?? 0) - (b.key.lastUsedAt ?? 0)
    );
  const hasEnough = ranked.some(({ tier }) => tier <= Tier.Enough);
  return ranked.filter(({ tier }) => !hasEnough || tier !== Tier.SpendsCredits).map(({ key }) => key);
}
