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

/** The values that a request may hold. Once parsed, a tiny one takes some twenty times the memory of its text. */
export const MAX_VALUES = 20_000;

/** Where the string that opens at `start` closes. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** About how many values JSON text holds, without building them. It stops counting once past `MAX_VALUES`. */
export function countValues(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length && count <= MAX_VALUES; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "," || character === "[" || character === "{") count++;
  }
  return count;
}

/** How many more values there could be if every string in `value` were read as JSON or as a list. */
export function valuesInText(value: unknown): number {
  if (typeof value === "string") return value.split(/[,;[{]/, MAX_VALUES + 2).length - 1;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce<number>((sum, item) => sum + valuesInText(item), 0);
}

/** JSON with its keys sorted, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(
    value,
    (_key, item: unknown) =>
      isRecord(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => a < b ? -1 : 1)) : item,
  );
}
