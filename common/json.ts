/** The value that `text` holds, or `undefined` if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The nesting that a request may have. */
export const MAX_NESTING = 32;

/** Looks no deeper than `levels`, so it is safe on any input. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  const items = Array.isArray(value) ? value : Object.values(value);
  return levels === 0 || items.some((item) => nestsDeeperThan(item, levels - 1));
}
