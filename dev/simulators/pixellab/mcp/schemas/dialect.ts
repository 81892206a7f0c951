/** Builders for JSON Schema as PixelLab's Python server writes it. */

export interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  [keyword: string]: unknown;
}

export interface ToolSpec {
  description: string;
  inputSchema: Schema;
}

export const text = (description: string, limits: Schema = {}): Schema => ({
  type: "string",
  description,
  ...limits,
});

export const choice = (description: string, values: string[]): Schema => text(description, { enum: values });

export const integer = (description: string, minimum?: number, maximum?: number): Schema => ({
  type: "integer",
  description,
  ...(minimum === undefined ? {} : { minimum }),
  ...(maximum === undefined ? {} : { maximum }),
});

export const list = (description: string, items: Schema, limits: Schema = {}): Schema => ({
  type: "array",
  description,
  items,
  ...limits,
});

export const flag = (description: string, value: boolean): Schema => ({
  type: "boolean",
  description,
  default: value,
});

export const preset = (schema: Schema, value: unknown): Schema => ({ ...schema, default: value });

/** An optional's `enum` leaves null out, although its `type` allows it. */
export const optional = (schema: Schema): Schema => ({
  ...schema,
  type: [String(schema.type), "null"],
  default: null,
});

/** A property is required unless it has a default. */
export function object(properties: Record<string, Schema>): Schema {
  const required = Object.entries(properties).filter(([, one]) => !("default" in one)).map(([name]) => name);
  return {
    type: "object",
    additionalProperties: false,
    properties,
    ...(required.length ? { required } : {}),
  };
}

export const tool = (description: string, properties: Record<string, Schema> = {}): ToolSpec => ({
  description,
  inputSchema: object(properties),
});
