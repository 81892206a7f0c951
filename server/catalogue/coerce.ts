/** Arguments as clients really send them, turned into what they mean. Anything ambiguous is left to fail. */
import { isRecord, parseJson } from "../../common/json.ts";
import { flatten, typeOf } from "./portable_schema.ts";

type Node = Record<string, unknown>;

const DECIMAL = /^[+-]?\d{1,15}(\.\d{1,15})?$/;
/** "1.000" is a thousand to some people and one to others. */
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;

function plain(word: string): string {
  return word.toLowerCase().replace(/[\s_-]+/g, "");
}

/** The one choice that `word` names, apart from case and separators. */
function only(word: string, choices: unknown[]): string | undefined {
  if (word.length > 200) return undefined;
  const found = choices.filter((choice) => typeof choice === "string").filter((choice) =>
    plain(choice) === plain(word)
  );
  return found.length === 1 ? found[0] : undefined;
}

function toString(value: unknown, node: Node, name: string): unknown {
  if (Number.isSafeInteger(value)) return String(value);
  if (Array.isArray(value) && node.textOf === "list") {
    return value.every((item) => typeof item === "string" && !item.includes(",")) ? value.join(",") : value;
  }
  if (isRecord(value) && node.textOf === "object") return JSON.stringify(value);
  if (typeof value !== "string") return value;
  if (Array.isArray(node.enum)) return node.enum.includes(value) ? value : only(value, node.enum) ?? value;
  const isCode = node.pattern !== undefined || node.format !== undefined || /(^id|_id|Id)s?$/.test(name);
  return isCode ? value.trim() : value;
}

function toList(value: unknown, item: Node): unknown {
  if (typeof value === "number") return [value];
  if (typeof value !== "string") return value;
  const text = value.trim();
  if (text.startsWith("[")) return parseJson(text) ?? value;
  if (typeOf(item) !== "string" && text.startsWith("{")) return [value];
  // "1,5" is two numbers to some people and one and a half to others.
  if (typeOf(item) === "number" && /^[+-]?\d+,\d+$/.test(text)) return value;
  if (typeOf(item) !== "string" || item.enum || item.pattern) {
    return text.split(/[,;]/).filter((part) => part.trim());
  }
  // Free text with a comma in it could be one item or several.
  return text.includes(",") && !text.startsWith("data:") ? value : [value];
}

function isBlank(value: unknown): boolean {
  return value === null || typeof value === "string" && value.trim() === "";
}

/** What the rest of an object shows about the way its sender leaves a property out. */
interface Habits {
  /** An optional property was sent as null, or as a "" that can mean nothing else. */
  fillsBlanks: boolean;
  everyPropertySent: boolean;
}

function isUnset(value: unknown, node: Node, { fillsBlanks, everyPropertySent }: Habits): boolean {
  if (value === null) return true;
  // "" (where `minLength` is 0) and [] can clear something. Beside other blanks they are only more filler.
  if (isBlank(value)) return node.minLength !== 0 || fillsBlanks;
  if (typeof value === "string") return value.trim() === "null" && (typeOf(node) ?? "string") !== "string";
  // Strict function calling must send every property, and fills those it has no use for with 0 or [].
  if (Array.isArray(value)) {
    const isImpossible = everyPropertySent && Number(node.minItems) > 0;
    return value.length === 0 && (fillsBlanks || typeOf(node) === "string" || isImpossible);
  }
  return value === 0 && everyPropertySent && (Number(node.minimum) > 0 || Number(node.exclusiveMinimum) >= 0);
}

function toObject(value: Node, node: Node): Node {
  const properties = isRecord(node.properties) ? node.properties : {};
  const names = Object.keys(properties);
  // In free-form data, null and "" are values like any other.
  if (names.length === 0 && !typeOf(flatten(node.additionalProperties))) return value;
  const required = Array.isArray(node.required) ? node.required : [];
  const listed = names.filter((name) => !flatten(properties[name]).unlisted);
  const everyPropertySent = listed.length > 2 && listed.every((name) => Object.hasOwn(value, name));
  const fillsBlanks = Object.entries(value).some(([name, item]) =>
    !required.includes(name) && isBlank(item) && (item === null || flatten(properties[name]).minLength !== 0)
  );
  const entries = new Map<string, unknown>();
  for (const [sent, item] of Object.entries(value)) {
    const meant = Object.hasOwn(properties, sent) ? sent : only(sent, names);
    const name =
      meant !== undefined && (meant === sent || !Object.hasOwn(value, meant) && !entries.has(meant))
        ? meant
        : sent;
    const schema = Object.hasOwn(properties, name) ? flatten(properties[name]) : {};
    if (!required.includes(name) && isUnset(item, schema, { fillsBlanks, everyPropertySent })) continue;
    entries.set(name, coerce(item, schema, name));
  }
  return Object.fromEntries(entries);
}

function coerce(value: unknown, node: Node, name: string): unknown {
  const text = typeof value === "string" ? value.trim() : undefined;
  switch (typeOf(node)) {
    case "string":
      return toString(value, node, name);
    case "number":
    case "integer":
      return text && DECIMAL.test(text) && !MAYBE_THOUSANDS.test(text) ? Number(text) : value;
    case "boolean":
      return text && /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : value;
    case "array": {
      const item = flatten(node.items);
      const list = toList(value, item);
      return Array.isArray(list) ? list.map((entry) => coerce(entry, item, name)) : value;
    }
    case "object": {
      const object = text ? parseJson(text) : value;
      return isRecord(object) ? toObject(object, node) : value;
    }
    default:
      return value;
  }
}

/** `schema` is the tool's full JSON Schema, with references written out and its listing notes in it. */
export function coerceArguments(args: unknown, schema: unknown): unknown {
  return coerce(args ?? {}, flatten(schema), "");
}
