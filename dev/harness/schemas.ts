import assert from "node:assert/strict";
import type { Loose } from "./client.ts";

const KEYWORDS = ["type", "properties", "required", "items", "enum", "description", "title", "default"];

/** Fails on anything that some client refuses in a tool's schema. */
export function assertPortable(schema: Loose, place: string): void {
  assert.deepEqual(Object.keys(schema).filter((keyword) => !KEYWORDS.includes(keyword)), [], place);
  assert.match(schema.type, /^(string|number|integer|boolean|array|object)$/, place);
  assert.notEqual(schema.default, null, place);
  for (const value of schema.enum ?? []) assert.equal(typeof value, "string", place);
  for (const name of schema.required ?? []) {
    assert.ok(Object.hasOwn(schema.properties, name), `${place}.${name}`);
  }
  if (schema.type === "array") assertPortable(schema.items, `${place}[]`);
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    assertPortable(property, `${place}.${name}`);
  }
}
