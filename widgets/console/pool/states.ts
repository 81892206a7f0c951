import type { KeyState, Pool, ProviderKey } from "../api/schema.ts";
import type { Look } from "../ui/StateBadge.tsx";

type ShownState = KeyState | "unverified" | "rejected";

export const KEY_STATES: Record<ShownState, Look & { fill: string }> = {
  ready: { label: "Ready", color: "success", fill: "var(--series-2)" },
  unverified: { label: "Unverified", color: "secondary", fill: "var(--color-border-strong)" },
  busy: { label: "Busy", color: "info", fill: "var(--series-1)" },
  throttled: { label: "Throttled", color: "warning", fill: "var(--series-3)" },
  empty: { label: "Out of quota", color: "danger", fill: "var(--color-background-danger-solid)" },
  rejected: { label: "Rejected", color: "danger", fill: "var(--color-text-danger-soft)" },
  locked: { label: "Locked", color: "danger", fill: "var(--color-text-secondary)" },
  disabled: { label: "Disabled", color: "secondary", fill: "var(--color-text-tertiary)" },
  retired: { label: "Retired", color: "secondary", fill: "var(--color-border-strong)" },
};

export function lookOf({ state, unverified, disabledReason }: ProviderKey): Look & { fill: string } {
  if (state === "disabled" && disabledReason === "rejected") return KEY_STATES.rejected;
  return KEY_STATES[unverified ? "unverified" : state];
}

/** How many keys have each look. */
export function looksOf({ states, unverified, rejected }: Pool): (Look & { fill: string; count: number })[] {
  const counts: Record<string, number> = {
    ...{ ...states, unverified, rejected },
    ready: states.ready - unverified,
    disabled: states.disabled - rejected,
  };
  return Object.entries(KEY_STATES).map(([state, look]) => ({ ...look, count: counts[state] ?? 0 }));
}

/** Keys that take work now, or will in a moment without anyone's help. */
export const WORKING_STATES: KeyState[] = ["ready", "busy", "throttled"];

export function workingKeys({ states }: Pool): number {
  return WORKING_STATES.reduce((sum, state) => sum + states[state], 0);
}

export function verdict(pool: Pool): Look {
  if (pool.total === 0) return { label: "No keys", color: "secondary" };
  if (pool.states.ready > pool.unverified) return { label: "Taking work", color: "success" };
  if (pool.states.ready > 0) return { label: "No key verified", color: "secondary" };
  if (workingKeys(pool) > 0) return { label: "New work waits", color: "warning" };
  return { label: "No usable key", color: "danger" };
}
