import type { KeyState, Pool } from "../api/schema.ts";
import type { Look } from "../ui/StateBadge.tsx";

export const KEY_STATES: Record<KeyState, Look & { fill: string }> = {
  ready: { label: "Ready", color: "success", fill: "var(--series-2)" },
  busy: { label: "Busy", color: "info", fill: "var(--series-1)" },
  throttled: { label: "Throttled", color: "warning", fill: "var(--series-3)" },
  empty: { label: "Out of quota", color: "danger", fill: "var(--color-background-danger-solid)" },
  locked: { label: "Locked", color: "danger", fill: "var(--color-text-secondary)" },
  disabled: { label: "Disabled", color: "secondary", fill: "var(--color-text-tertiary)" },
  retired: { label: "Retired", color: "secondary", fill: "var(--color-border-strong)" },
};

/** Keys that take work now, or will in a moment without anyone's help. */
export function workingKeys({ states }: Pool): number {
  return states.ready + states.busy + states.throttled;
}

export function verdict(pool: Pool): Look {
  if (pool.total === 0) return { label: "No keys", color: "secondary" };
  if (pool.states.ready > 0) return { label: "Taking work", color: "success" };
  if (workingKeys(pool) > 0) return { label: "New work waits", color: "warning" };
  return { label: "No usable key", color: "danger" };
}
