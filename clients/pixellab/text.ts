import { DIRECTIONS, ONLY_DIRECTION } from "./vocabulary.ts";

const UUID = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi;
const URL_PATTERN = /https?:\/\/\S+/g;
const FIELD = /^([a-z][a-z_ ]*?)(?: \([^)]*\))?(?::\s*(.*))?$/i;
const DIRECTION_WORDS: ReadonlySet<string> = new Set([...DIRECTIONS, ONLY_DIRECTION]);

/** One unindented `key: value` line and the indented lines under it. */
export interface Field {
  line: string;
  value: string;
  rows: string[];
}

/** PixelLab echoes prompts verbatim, so a line break in one could pass for a field of the reply. */
function flattenEchoes(text: string, echoes: readonly string[]): string {
  for (const echo of echoes) {
    if (!echo.includes("\n")) continue;
    const trimmed = echo.trim();
    text = text.replaceAll(trimmed, () => trimmed.replace(/\s+/g, " "));
  }
  return text;
}

/** The fields of a reply by lower-case key. When a key is repeated, the first one counts. */
export function readFields(text: string, echoes: readonly string[] = []): Map<string, Field> {
  const fields = new Map<string, Field>();
  let current: Field | undefined;
  for (const raw of flattenEchoes(text, echoes).trim().split("\n")) {
    const line = raw.trimEnd();
    if (line === "") continue;
    if (line[0] === " " || line[0] === "\t") {
      current?.rows.push(line.trimStart());
      continue;
    }
    const [, key, value = ""] = FIELD.exec(line) ?? [];
    current = { line, value, rows: [] };
    if (key && !fields.has(key.toLowerCase())) fields.set(key.toLowerCase(), current);
  }
  return fields;
}

export function uuidsIn(text = ""): string[] {
  return text.toLowerCase().match(UUID) ?? [];
}

export function urlsIn(text = ""): string[] {
  return text.match(URL_PATTERN)?.map((url) => url.replace(/,$/, "")) ?? [];
}

export function withoutUrls(text: string): string {
  return text.replace(URL_PATTERN, "");
}

export function isDirection(word: string): boolean {
  return DIRECTION_WORDS.has(word);
}

export function directionsIn(text = ""): string[] {
  return text.toLowerCase().match(/[a-z-]+/g)?.filter(isDirection) ?? [];
}

export function numberIn(text: string | undefined, pattern: RegExp): number | undefined {
  const digits = text === undefined ? undefined : pattern.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function sizeIn(text = ""): { width?: number; height?: number } {
  const [, width, height] = /\b(\d{1,4}) ?[x×] ?(\d{1,4})/.exec(text) ?? [];
  return width ? { width: Number(width), height: Number(height) } : {};
}

export function statusIn(text = ""): string | undefined {
  return /[a-z_]+/.exec(text.toLowerCase())?.[0];
}

/** Every string among a call's arguments, which is all that its reply can echo. */
export function echoesOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(echoesOf) : [];
}
