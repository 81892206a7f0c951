/** Checks one mapping of a manifest, and goes on with what is right in it, so that every mistake is found at once. */
import type { z } from "zod";
import { isRecord } from "../../common/json.ts";
import type { Fields } from "./node_kind.ts";
import type { Path, Source } from "./source.ts";

const QUOTE_HINT = "If it is the rest of a text that holds a comma, put that text in quotes.";

/** Keys in lower case. An empty value counts as unset. */
export function mappingAt(source: Source, path: Path, value: unknown): Fields {
  if (value === undefined || value === null) return {};
  if (!isRecord(value)) {
    source.report(path, "must be a mapping of keys to values.");
    return {};
  }
  const entries = Object.entries(value).map(([key, inner]) => [key.trim().toLowerCase(), inner] as const);
  const mapping = Object.fromEntries(entries);
  if (Object.keys(mapping).length < entries.length) source.report(path, "has a key twice. Remove one.");
  return mapping;
}

/** What was meant by a number in quotes, a choice in capitals and the like. */
function repaired(issue: z.core.$ZodIssue, value: unknown): unknown {
  const text = typeof value === "string" || typeof value === "number" ? String(value).trim() : undefined;
  if (!text) return undefined;
  if (issue.code === "invalid_value") return issue.values.find((one) => String(one) === text.toLowerCase());
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected === "number") return /^\d+(\.\d+)?$/.test(text) ? Number(text) : undefined;
  if (issue.expected === "boolean") {
    return /^(true|yes|on)$/i.test(text) || (/^(false|no|off)$/i.test(text) ? false : undefined);
  }
  if (issue.expected === "array") return [text];
  return issue.expected === "string" ? text : undefined;
}

function repair(fields: Fields, issue: z.core.$ZodIssue): boolean {
  const at = (holder: unknown, key: PropertyKey): unknown => Reflect.get(Object(holder), key);
  const holder = issue.path.slice(0, -1).reduce(at, fields);
  const key = issue.path.at(-1) ?? "";
  const value = repaired(issue, at(holder, key));
  return value !== undefined && Reflect.set(Object(holder), key, value);
}

function messageOf(issue: z.core.$ZodIssue, isMissing: boolean): string {
  if (isMissing) return "is needed.";
  if (issue.code === "invalid_value") return `must be one of ${issue.values.join(", ")}.`;
  if (issue.code === "too_big" && issue.origin === "number") return `must be at most ${issue.maximum}.`;
  if (issue.code === "too_small" && issue.origin === "number") return `must be at least ${issue.minimum}.`;
  return `${issue.message.replace(/^Invalid input: /, "")}.`;
}

/** The fields without those that are wrong, or nothing if one that is needed is. `others` are read elsewhere. */
export function checkFields<Schema extends z.ZodObject>(
  source: Source,
  path: Path,
  schema: Schema,
  given: Fields,
  others: string[] = [],
): z.output<Schema> | undefined {
  const fields: Fields = {};
  for (const [key, value] of Object.entries(given)) {
    if (Object.hasOwn(schema.shape, key)) {
      if (value !== null && value !== undefined) fields[key] = value;
    } else if (!others.includes(key)) {
      const known = `Use ${[...others, ...Object.keys(schema.shape)].join(", ")}.`;
      source.report([...path, key], `is an unknown key. ${value === null ? QUOTE_HINT : known}`);
    }
  }
  const dropped = new Set<string>();
  while (true) {
    const { data, error } = schema.safeParse(fields);
    if (!error) return data;
    if (error.issues.filter((issue) => repair(fields, issue)).length > 0) continue;
    const keys = error.issues.map(({ path }) => String(path[0]));
    for (const [at, issue] of error.issues.entries()) {
      const key = keys[at] ?? "";
      const where = [...path, ...issue.path.map(String)];
      if (!dropped.has(key)) source.report(where, messageOf(issue, !Object.hasOwn(fields, key)));
    }
    if (keys.some((key) => !Object.hasOwn(fields, key))) return undefined;
    for (const key of keys) delete fields[key];
    for (const key of keys) dropped.add(key);
  }
}
