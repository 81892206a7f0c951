/** Schemas cut down to what the tool list carries. Calls and results are still checked against the whole. */
import { isRecord } from "../../common/json.ts";
import { flatten, portableInputSchema, type PortableSchema } from "./portable_schema.ts";

type ObjectSchema = PortableSchema & { type: "object" };

/** A number's range guides the choice of a value. Other limits are left to the error that names them. */
function rangeOf({ minimum, maximum }: Record<string, unknown>): string {
  const isBound = (value: unknown) => typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER;
  return isBound(minimum) && isBound(maximum) ? `${minimum}..${maximum}` : "";
}

function shorten(schema: unknown): unknown {
  const node = flatten(schema);
  const { type, required, items, properties, brief, description = "" } = node;
  return {
    type,
    required,
    enum: node.enum,
    const: node.const,
    default: node.default,
    description: brief === "" ? "" : `${brief ?? description} ${rangeOf(node)}`,
    items: items && shorten(items),
    properties: isRecord(properties)
      ? Object.fromEntries(
        Object.entries(properties)
          .filter(([, property]) => !flatten(property).unlisted)
          .map(([name, property]) => [name, shorten(property)]),
      )
      : undefined,
  };
}

/** `schema` is the tool's full JSON Schema, with references written out and its listing notes in it. */
export function listedInput(schema: unknown): ObjectSchema {
  return portableInputSchema(shorten(schema));
}

function typeAlone({ type, items }: PortableSchema): PortableSchema {
  return items ? { type, items: typeAlone(items) } : { type };
}

/** A result's fields and their types, without what is inside them or which are always there. */
export function listedOutput({ properties = {} }: PortableSchema): ObjectSchema {
  const fields = Object.entries(properties).map(([name, field]) => [name, typeAlone(field)]);
  return { type: "object", properties: Object.fromEntries(fields) };
}
