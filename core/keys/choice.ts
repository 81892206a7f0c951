/** Which key of a pool to use: pure rules over the stored records. */
import { DAY, isAhead, MINUTE, nextUtcMidnight, SECOND } from "../../common/clock.ts";
import { liveHolds, type ProviderKey } from "./records.ts";

const BALANCE_FRESH_MS = 10 * MINUTE;
/** How long a key that has never given its balance is left alone after a probe that failed. */
const PROBE_AGAIN_MS = MINUTE;
const REFILL_MARGIN_MS = 2 * MINUTE;
const MAX_PROBES = 12;
const MAX_RECHECKS = 3;

export interface Need {
  /** The estimate, in the provider's units. */
  cost: number;
}

export type KeyState = "ready" | "busy" | "throttled" | "empty" | "disabled";

export function slotLimit(key: ProviderKey, fallback: number): number {
  return key.slotLimit ?? key.balance?.slots ?? fallback;
}

export function slotsInUse(key: ProviderKey, now: number): number {
  return liveHolds(key, now).reduce((sum, { slots }) => sum + slots, 0);
}

export function freeSlots(key: ProviderKey, fallback: number, now: number): number {
  return Math.max(0, Math.max(1, slotLimit(key, fallback)) - slotsInUse(key, now));
}

function isCooling({ cooldown }: ProviderKey, now: number): boolean {
  const { until = 0, since = until - DAY } = cooldown ?? {};
  return isAhead(until, now, until - since);
}

export function keyState(key: ProviderKey, fallbackSlots: number, now: number): KeyState {
  if (key.disabled) return "disabled";
  if (key.cooldown && isCooling(key, now)) return key.cooldown.reason;
  return freeSlots(key, fallbackSlots, now) > 0 ? "ready" : "busy";
}

function isStale({ balance, probedAt = 0, workEndedAt = 0 }: ProviderKey, now: number): boolean {
  if (!balance) return Math.abs(now - probedAt) > PROBE_AGAIN_MS;
  // Work may be billed as it ends. Only on a key with credits can a balance that is too high cost money.
  const hasWorkEndedSince = workEndedAt >= probedAt && workEndedAt <= now + MINUTE;
  return Math.abs(now - probedAt) > BALANCE_FRESH_MS || (balance.credits > 0 && hasWorkEndedSince);
}

/** Rejected keys that are worth asking about again: soon at first, and less often the longer it lasts. */
export function dueForRevival(keys: ProviderKey[], now: number): ProviderKey[] {
  return keys.filter(({ disabled, probedAt = 0 }) => {
    if (disabled?.reason !== "rejected") return false;
    const [rejectedMs, probedMs] = [Math.abs(now - disabled.at), Math.abs(now - probedAt)];
    return Math.min(rejectedMs, probedMs) >= Math.min(BALANCE_FRESH_MS, Math.max(SECOND, rejectedMs / 4));
  });
}

/** Keys whose balance is worth asking for now: unknown ones first, then the stalest, and a few empty ones. */
export function dueForProbe(keys: ProviderKey[], now: number): ProviderKey[] {
  const awake = keys.filter((key) => !key.disabled && !isCooling(key, now))
    .sort((a, b) => (a.probedAt ?? 0) - (b.probedAt ?? 0));
  const wasEmpty = (key: ProviderKey): boolean => key.cooldown?.reason === "empty";
  const rechecks = awake.filter(wasEmpty).slice(0, MAX_RECHECKS);
  const stale = awake.filter((key) => !wasEmpty(key) && isStale(key, now));
  return [...stale.slice(0, MAX_PROBES - rechecks.length), ...rechecks];
}

/** Running work counts against the balance until it ends, as it may not have been billed yet. */
function quotaLeft(key: ProviderKey, now: number): number {
  if (!key.balance) return 0;
  return key.balance.generations - liveHolds(key, now).reduce((sum, { cost }) => sum + cost, 0);
}

enum Tier {
  NeverUsed,
  Enough,
  /** Its balance is not known, so it may have only credits. Every key of an unmetered provider is here. */
  Unchecked,
  Recheck,
  /** Too little by our estimate, and no credits, so trying costs nothing. */
  Short,
  SpendsCredits,
}

/** Lower is better. */
function tier(key: ProviderKey, { cost }: Need, now: number): Tier {
  if (key.cooldown?.reason === "empty") return Tier.Recheck;
  if (!key.balance) return Tier.Unchecked;
  if (quotaLeft(key, now) < cost) return key.balance.credits > 0 ? Tier.SpendsCredits : Tier.Short;
  return key.lastUsedAt === undefined ? Tier.NeverUsed : Tier.Enough;
}

export function spendsCredits(key: ProviderKey, need: Need, now: number): boolean {
  return tier(key, need, now) === Tier.SpendsCredits;
}

/** The keys that could take new work, best first, busy ones included. */
export function rank(keys: ProviderKey[], need: Need, now: number): ProviderKey[] {
  return keys
    .filter((key) => !key.disabled && !(key.cooldown?.reason === "empty" && isCooling(key, now)))
    .map((key) => ({
      key,
      tier: tier(key, need, now),
      left: quotaLeft(key, now),
      load: slotsInUse(key, now),
    }))
    .sort((a, b) =>
      a.tier - b.tier || b.left - a.left || a.load - b.load ||
      (a.key.lastUsedAt ?? 0) - (b.key.lastUsedAt ?? 0)
    )
    .map(({ key }) => key);
}

/** Whether `key` might spend money on work that another of `ranked` has the generations for, once it is free. */
export function wastesCredits(key: ProviderKey, ranked: ProviderKey[], need: Need, now: number): boolean {
  const own = tier(key, need, now);
  if (own !== Tier.SpendsCredits && own !== Tier.Unchecked) return false;
  return ranked.some(({ id, balance }) =>
    id !== key.id && (balance ? balance.generations >= need.cost : own === Tier.SpendsCredits)
  );
}

/** When an empty key is next worth a probe: the daily bonus arrives at midnight UTC. */
export function refillTime(now: number): number {
  return nextUtcMidnight(now - REFILL_MARGIN_MS) + REFILL_MARGIN_MS;
}
