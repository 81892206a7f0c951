/** A tool's input as PixelLab defines it today, joined with the arguments that are ours. */
import { z } from "zod";
import { isRecord } from "../../common/json.ts";
import type { Tool } from "../_tool.ts";
import type { LiveInput } from "../_toolset.ts";

type Schema = Record<string, unknown>;

const OWN_ARGUMENTS = ["dry_run", "repeat", "wait_seconds"];
/** Routing reads these, so they keep our definition. */
const ROUTING_ARGUMENTS = ["character_id", "object_id"];

function propertiesOf(schema: unknown): Schema {
  return isRecord(schema) && isRecord(schema.properties) ? schema.properties : {};
}

function mapValues(record: Schema, change: (value: unknown, name: string) => unknown): Schema {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));
}

function isNotNull(type: unknown): boolean {
  return (isRecord(type) ? type.type : type) !== "null";
}

/**
 * Without defaults, which a parser would fill in and send, and without the choice of null, which never gets this
 * far and would turn every complaint into "Invalid input".
 */
function forParsing(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(forParsing);
  if (!isRecord(schema)) return schema;
  const { default: _, ...keywords } = schema;
  return mapValues(keywords, (value, keyword) => {
    if (keyword === "properties" && isRecord(value)) return mapValues(value, forParsing);
    if (keyword === "anyOf" && Array.isArray(value)) return forParsing(value.filter(isNotNull));
    const types = keyword === "type" && Array.isArray(value) ? value.filter(isNotNull) : [];
    return types.length === 1 ? types[0] : forParsing(value);
  });
}

/** Where PixelLab is silent, our description and our list of a string's values fill in. */
function informed(theirs: unknown, ours: unknown): unknown {
  if (!isRecord(theirs) || !isRecord(ours)) return theirs;
  const values = [theirs.type].flat().includes("string") ? ours.enum : undefined;
  return {
    description: ours.description,
    enum: values,
    ...theirs,
    items: informed(theirs.items, ours.items),
  };
}

/** An argument that uses keywords which cannot be checked here is left for PixelLab to check. */
function parserOf(property: unknown): z.ZodType {
  try {
    return z.fromJSONSchema(forParsing(property) as z.core.JSONSchema.JSONSchema);
  } catch {
    return z.unknown();
  }
}

/** Both parts are worked out on first use, as most starts never need them. */
export function liveInput({ input }: Tool, live: Schema): LiveInput | undefined {
  const properties = propertiesOf(live);
  const names = Object.keys(properties);
  const isRoutable = ROUTING_ARGUMENTS.every((name) => name in input.shape === names.includes(name));
  if (names.length === 0 || !isRoutable) return undefined;
  const kept = [...ROUTING_ARGUMENTS, ...OWN_ARGUMENTS].filter((name) => name in input.shape);
  const keptOf = <T>(all: Record<string, T>): Record<string, T> =>
    Object.fromEntries(Object.entries(all).filter(([name]) => kept.includes(name)));
  return {
    get jsonSchema(): Schema {
      const builtIn = propertiesOf(z.toJSONSchema(input, { io: "input" }));
      const described = mapValues(properties, (property, name) => informed(property, builtIn[name]));
      return { ...live, properties: { ...described, ...keptOf(builtIn) } };
    },
    get parser(): z.ZodObject {
      const required = Array.isArray(live.required) ? live.required : [];
      const theirs = names.map((name) => {
        const parser = parserOf(properties[name]);
        return [name, required.includes(name) ? parser : parser.optional()];
      });
      return z.object({ ...Object.fromEntries(theirs), ...keptOf(input.shape) });
    },
  };
}
