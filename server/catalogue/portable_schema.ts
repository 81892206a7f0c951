import { z } from "zod";
import { isRecord } from "../../common/json.ts";

/** The part of JSON Schema that every client accepts. One keyword outside it can cost a server all its tools. */
export type PortableSchema = {
  type?: string;
  title?: string;
  description?: string;
  enum?: string[];
  default?: Json;
  properties?: Record<string, PortableSchema>;
  required?: string[];
  items?: PortableSchema;
};

type Json = z.infer<typeof json>;
type Node = Record<string, unknown>;

const json = z.json();

const MAX_DEPTH = 40;
const MAX_REFERENCES = 200;
const TYPES = new Set(["string", "number", "integer", "boolean", "array", "object"]);

/** How each dropped constraint reads in the description. */
const CONSTRAINTS: Record<string, (value: string) => string> = {
  minimum: (value) => `min ${value}`,
  exclusiveMinimum: (value) => `above ${value}`,
  maximum: (value) => `max ${value}`,
  exclusiveMaximum: (value) => `below ${value}`,
  multipleOf: (value) => `multiple of ${value}`,
  minLength: (value) => `min length ${value}`,
  maxLength: (value) => `max length ${value}`,
  minItems: (value) => `min items ${value}`,
  maxItems: (value) => `max items ${value}`,
  format: (value) => value,
  pattern: (value) => `pattern ${value}`,
};

function isNoise(node: Node, keyword: string): boolean {
  const value = node[keyword];
  if (keyword === "pattern") return node.format !== undefined;
  if (keyword === "minLength") return value === 0 || value === 1;
  return typeof value === "number" && Math.abs(value) === Number.MAX_SAFE_INTEGER;
}

function lookUp(root: unknown, reference: string): unknown {
  return reference.split("/").slice(1).reduce((node, name) => isRecord(node) ? node[name] : undefined, root);
}

/** A copy with references written out. One that is circular, or past the limits, becomes a free-form object. */
export function inlineReferences(root: unknown): unknown {
  let budget = MAX_REFERENCES;
  const copy = (node: unknown, path: string[], depth: number): unknown => {
    if (typeof node !== "object" || node === null) return node;
    if (depth > MAX_DEPTH) return { type: "object" };
    if (!isRecord(node)) return listOf(node).map((item) => copy(item, path, depth + 1));
    const { $ref, ...rest } = node;
    if (typeof $ref !== "string") {
      return Object.fromEntries(
        Object.entries(node).map(([name, item]) => [name, copy(item, path, depth + 1)]),
      );
    }
    const target = path.includes($ref) || budget-- <= 0 ? undefined : lookUp(root, $ref);
    return copy({ ...isRecord(target) ? target : { type: "object" }, ...rest }, [...path, $ref], depth + 1);
  };
  return copy(root, ["#"], 0);
}

function propertiesOf(node: Node): Node {
  return isRecord(node.properties) ? node.properties : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined ? [] : [value];
}

function valuesOf(node: Node): unknown[] {
  return listOf(node.enum ?? node.const).filter((value) => value !== null);
}

/** One node with its alternatives merged, `null` left out. */
export function flatten(schema: unknown): Node {
  if (!isRecord(schema)) return {};
  if (!schema.anyOf && !schema.oneOf && !schema.allOf) return schema;
  const { anyOf, oneOf, allOf, ...own } = schema;
  const branches = listOf(anyOf ?? oneOf ?? allOf).map(flatten).filter(({ type }) => type !== "null");
  const [first] = branches;
  if (!first) return own;
  if (branches.length === 1) return { ...first, ...own };
  const alike = branches.filter(({ type }) => type === first.type);
  const lists = alike.map(({ required }) => listOf(required));
  return {
    type: first.type,
    items: first.items,
    description: first.description,
    enum: alike.every((branch) => valuesOf(branch).length > 0) ? alike.flatMap(valuesOf) : undefined,
    required: allOf
      ? lists.flat()
      : lists.flat().filter((name) => lists.every((list) => list.includes(name))),
    ...own,
    properties: mergedProperties([...alike, own]),
  };
}

function mergedProperties(nodes: Node[]): Node | undefined {
  const groups = Map.groupBy(nodes.flatMap((node) => Object.entries(propertiesOf(node))), ([name]) => name);
  const merged = [...groups].map(([name, entries]) => [name, { anyOf: entries.map(([, schema]) => schema) }]);
  return merged.length > 0 ? Object.fromEntries(merged) : undefined;
}

/** The one type that a flattened node is published as. */
export function typeOf(node: Node): string | undefined {
  const sample = valuesOf(node)[0];
  const implied = node.properties ? "object" : node.items ? "array" : typeof sample;
  return [...listOf(node.type), implied].find((type): type is string =>
    typeof type === "string" && TYPES.has(type)
  );
}

function clean(schema: unknown): PortableSchema {
  const node = flatten(schema);
  const type = typeOf(node) ?? "string";
  const values = [...new Set(valuesOf(node))];
  const names = values.filter((value) => typeof value === "string");
  const isEnum = type === "string" && names.length > 0;
  const notes = Object.entries(CONSTRAINTS)
    .filter(([keyword]) => ["string", "number"].includes(typeof node[keyword]) && !isNoise(node, keyword))
    .map(([keyword, word]) => word(String(node[keyword])));
  if (values.length > 0 && !isEnum) {
    notes.push(`one of ${values.map((value) => JSON.stringify(value)).join(", ")}`);
  }
  const text = typeof node.description === "string" ? node.description : "";
  const description = `${text} ${notes.length > 0 ? `[${notes.join(" ")}]` : ""}`.trim();

  const result: PortableSchema = { type };
  if (typeof node.title === "string") result.title = node.title;
  if (description) result.description = description;
  if (isEnum) result.enum = names;
  if (node.default !== undefined && node.default !== null) result.default = json.safeParse(node.default).data;
  if (type === "array") result.items = clean(listOf(node.items ?? node.prefixItems)[0]);
  if (type === "object") {
    const entries = Object.entries(propertiesOf(node));
    result.properties = Object.fromEntries(entries.map(([name, value]) => [name, clean(value)]));
    const required = entries.map(([name]) => name).filter((name) => listOf(node.required).includes(name));
    if (required.length > 0) result.required = required;
  }
  return result;
}

/** A tool's input or output schema as it is published. Constraints move into descriptions. */
export function portableSchema(schema: unknown): PortableSchema & { type: "object" } {
  return { ...clean({ ...flatten(inlineReferences(schema)), type: "object" }), type: "object" };
}

/** In OpenAI's strict mode an object with no named properties could only be empty, so it is asked for as text. */
function withFreeFormAsText(schema: PortableSchema): PortableSchema {
  if (schema.items) return { ...schema, items: withFreeFormAsText(schema.items) };
  if (!schema.properties) return schema;
  const entries = Object.entries(schema.properties);
  if (entries.length === 0) {
    return { type: "string", description: `${schema.description ?? ""} [a JSON object]`.trim() };
  }
  return {
    ...schema,
    properties: Object.fromEntries(entries.map(([name, value]) => [name, withFreeFormAsText(value)])),
  };
}

/** As `portableSchema`, for arguments. Coercion reads such text back, and a real object is still taken. */
export function portableInputSchema(schema: unknown): PortableSchema & { type: "object" } {
  const portable = portableSchema(schema);
  return { ...portable, properties: withFreeFormAsText(portable).properties ?? {} };
}
