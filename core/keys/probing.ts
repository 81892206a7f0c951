/** Keeping what is known of the keys fresh enough to choose between them. */
import type { App } from "../app.ts";
import { type Demand, keysFor, type PoolReading } from "./assignment.ts";
import { dueForProbe, dueForRevival } from "./choice.ts";
import type { KeyPool } from "./pool.ts";
import type { ProviderKey } from "./records.ts";

export interface ProbingDemand extends Demand {
  /** The rejected keys have been probed on its behalf. */
  hasProbed?: boolean;
}

export function readingOf({ clock }: App, pool: KeyPool, keys: ProviderKey[]): PoolReading {
  return { provider: pool.provider, keys, takesNewWork: (key) => pool.takesNewWork(key), now: clock.now() };
}

/**
 * Probes the keys that are due, and waits only where a choice depends on it: for an unknown balance, for credits,
 * or for a demand's last keys. True if it waited.
 */
export async function probeKeys(
  app: App,
  pool: KeyPool,
  keys: ProviderKey[],
  demands: ProbingDemand[],
): Promise<boolean> {
  const reading = readingOf(app, pool, keys);
  const urgent = new Set<ProviderKey>();
  for (const demand of demands) {
    const own = demand.hasProbed ? [] : keysFor(reading, demand);
    if (own.some(({ disabled }) => !disabled)) continue;
    for (const key of own) if (key.disabled?.reason === "rejected") urgent.add(key);
    demand.hasProbed = true;
  }
  const named = new Set(demands.map(({ keyId }) => keyId));
  const wanted = keys.filter((key) => named.has(key.id) || (named.has(undefined) && pool.takesNewWork(key)));
  const stale = pool.provider.metered ? dueForProbe(wanted, reading.now) : [];
  for (const key of [...stale, ...dueForRevival(wanted, reading.now)]) {
    if (!await pool.opens(key)) continue;
    if (!key.disabled && (!key.balance || key.balance.credits > 0 || key.cooldown)) urgent.add(key);
    else app.background("key_probe", () => pool.refresh(key.id));
  }
  await Promise.all([...urgent].map(({ id }) => pool.refresh(id)));
  return urgent.size > 0;
}
