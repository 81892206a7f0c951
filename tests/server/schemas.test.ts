import assert from "node:assert/strict";
import * as fc from "fast-check";
import { z } from "zod";
import { commaSeparated, jsonText, listingNotes } from "../../common/listing.ts";
import { coerceArguments } from "../../server/catalogue/coerce.ts";
import { portableInputSchema, portableSchema } from "../../server/catalogue/portable_schema.ts";
import { assertPortable } from "../../dev/harness/schemas.ts";

const SEEDED = { seed: 20270102, numRuns: 400 };

const input = z.object({
  prompt: z.string().describe("Words, not JSON and not comma-separated."),
  projectId: z.string().optional(),
  projectIds: commaSeparated(z.string()).optional(),
  proportions: jsonText(z.string()).optional(),
  effect: z.string().min(0).optional(),
  size: z.int().min(16).max(256).optional(),
  scale: z.number().optional(),
  dry_run: z.boolean().optional(),
  view: z.enum(["low top-down", "side"]).optional(),
  directions: z.array(z.enum(["south", "south-east"])).optional(),
  tags: z.array(z.string()).optional(),
  indices: z.array(z.int()).optional(),
  weights: z.array(z.number()).min(1).optional(),
  speed: z.number().positive().optional(),
  pose: z.record(z.string(), z.unknown()).optional(),
  palette: z.object({ dark: z.boolean().optional() }).optional(),
});
const schema = z.toJSONSchema(input, {
  io: "input",
  override: ({ zodSchema, jsonSchema }) => Object.assign(jsonSchema, listingNotes.get(zodSchema)),
});

Deno.test("arguments as clients send them mean what clean ones do", () => {
  const cases: [sent: object, meant: object][] = [
    [{ size: " 64 ", scale: "-1.5", dry_run: "True" }, { size: 64, scale: -1.5, dry_run: true }],
    [{ size: null, view: "", tags: null, projectId: "  " }, {}],
    [{ size: "null", tags: "null", effect: "null" }, { effect: "null" }],
    [{ effect: "" }, { effect: "" }],
    [{ effect: "", tags: [], prompt: "" }, { effect: "", tags: [], prompt: "" }],
    [{ effect: "", tags: [], view: "" }, {}],
    [{ effect: "", tags: [], size: null }, {}],
    [{ projectIds: [] }, {}],
    [{ pose: '{"knee":null,"label":""}' }, { pose: { knee: null, label: "" } }],
    [{ weights: "1.5, 2" }, { weights: [1.5, 2] }],
    [{ view: " Low_Top Down" }, { view: "low top-down" }],
    [{ directions: "South, south east" }, { directions: ["south", "south-east"] }],
    [{ tags: '["a, b"]', indices: "0,2" }, { tags: ["a, b"], indices: [0, 2] }],
    [{ tags: "hero", indices: 3 }, { tags: ["hero"], indices: [3] }],
    [{ palette: '{"dark":"false"}' }, { palette: { dark: false } }],
    [{ project_id: " abc\r\n", dryRun: true }, { projectId: "abc", dry_run: true }],
    [{ projectIds: ["a", "b"], proportions: { type: "preset" } }, {
      projectIds: "a,b",
      proportions: '{"type":"preset"}',
    }],
    [{ prompt: 2027 }, { prompt: "2027" }],
  ];
  for (const [sent, meant] of cases) assert.deepEqual(coerceArguments(sent, schema), meant);
});

Deno.test("what could mean two things is left for validation to refuse", () => {
  const untouched = [
    { prompt: ' {"a": 1} ' },
    { prompt: { a: 1 } },
    { prompt: ["a", "b"] },
    { prompt: "" },
    { prompt: null },
    { size: 0 },
    { size: "0x40" },
    { scale: "1.000" },
    { scale: "1,5" },
    { weights: "1,5" },
    { weights: [] },
    { dry_run: "maybe" },
    { tags: "red, round" },
    { view: "none" },
    { dry_run: false, dryRun: true },
  ];
  for (const sent of untouched) assert.deepEqual(coerceArguments(sent, schema), sent);
});

Deno.test("an impossible 0 or [] is unset only from a client that sends every property", () => {
  const strict = {
    ...Object.fromEntries(Object.keys(input.shape).map((name) => [name, null])),
    prompt: "a",
    size: 0,
    scale: 0,
    speed: 0,
    weights: [],
    tags: [],
  };
  assert.deepEqual(coerceArguments(strict, schema), { prompt: "a", scale: 0 });
  const noText = z.toJSONSchema(input.pick({ size: true, weights: true, tags: true }), { io: "input" });
  assert.deepEqual(coerceArguments({ size: 0, weights: [], tags: [] }, noText), { tags: [] });
});

Deno.test("coercion never changes valid arguments, and undoes their being sent as JSON text", async () => {
  const valid = fc.record({
    prompt: fc.string(),
    size: fc.integer({ min: 16, max: 256 }),
    scale: fc.integer({ min: -9999, max: 9999 }).map((n) => n / 4),
    dry_run: fc.boolean(),
    tags: fc.array(fc.string()),
    indices: fc.array(fc.nat()),
    palette: fc.record({ dark: fc.boolean() }, { noNullPrototype: true }),
  }, { requiredKeys: ["prompt"], noNullPrototype: true });
  await fc.assert(
    fc.property(valid, (args) => {
      const texts = Object.entries(args).map((
        [name, value],
      ) => [name, name === "prompt" ? value : JSON.stringify(value)]);
      assert.deepEqual(coerceArguments(args, schema), args);
      assert.deepEqual(coerceArguments(Object.fromEntries(texts), schema), args);
    }),
    SEEDED,
  );
});

Deno.test("coercion takes any JSON, and never touches a prototype", async () => {
  const name = fc.constantFrom(...Object.keys(input.shape), "__proto__", "constructor", "DRY RUN");
  await fc.assert(
    fc.property(fc.array(fc.tuple(name, fc.oneof(fc.jsonValue(), fc.json()))), (entries) => {
      const coerced = coerceArguments(Object.fromEntries(entries), schema);
      assert.equal(Object.getPrototypeOf(coerced), Object.prototype);
    }),
    SEEDED,
  );
});

Deno.test("constraints move into the description, and properties named like keywords stay", () => {
  const published = portableSchema({
    $schema: "http://json-schema.org/draft-07/schema#",
    additionalProperties: false,
    required: ["size", "gone"],
    $defs: {
      image: {
        type: "object",
        properties: { type: { const: "base64" }, format: { type: "string", default: "png" } },
      },
    },
    properties: {
      size: { type: ["integer", "null"], minimum: 16, maximum: 256, default: null, description: "Pixels." },
      n: { anyOf: [{ type: "integer", enum: [4, 8] }, { type: "null" }] },
      id: { type: "string", format: "uuid" },
      images: { type: "array", items: { $ref: "#/$defs/image" } },
    },
  });
  assert.deepEqual(published, {
    type: "object",
    required: ["size"],
    properties: {
      size: { type: "integer", description: "Pixels. [min 16 max 256]" },
      n: { type: "integer", description: "[one of 4, 8]" },
      id: { type: "string", description: "[uuid]" },
      images: {
        type: "array",
        items: {
          type: "object",
          properties: {
            type: { type: "string", enum: ["base64"] },
            format: { type: "string", default: "png" },
          },
        },
      },
    },
  });
});

Deno.test("a free-form object among the arguments is asked for as JSON text, and taken either way", () => {
  const poses = z.toJSONSchema(z.object({ poses: z.array(z.record(z.string(), z.unknown())) }));
  assert.deepEqual(portableInputSchema(poses).properties, {
    poses: { type: "array", items: { type: "string", description: "[a JSON object]" } },
  });
  assert.deepEqual(coerceArguments({ poses: ['{"knee":1}', { knee: 2 }] }, poses), {
    poses: [{ knee: 1 }, { knee: 2 }],
  });
  assert.deepEqual(portableInputSchema({ type: "object" }), { type: "object", properties: {} });
});

Deno.test("any schema that an upstream might send becomes portable, circular ones too", async () => {
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.record({
        type: fc.constantFrom("string", "array", "object", "null", ["integer", "null"], 7),
        enum: fc.array(fc.jsonValue({ maxDepth: 1 }), { maxLength: 3 }),
        default: fc.jsonValue({ maxDepth: 1 }),
        minimum: fc.jsonValue({ maxDepth: 0 }),
        $ref: fc.constantFrom("#", "#/properties/a", "#/nowhere"),
        required: fc.subarray(["a", "type", "missing"]),
        items: tie("node"),
        anyOf: fc.array(tie("node"), { maxLength: 3 }),
        properties: fc.dictionary(fc.constantFrom("a", "b", "c", "type", "format"), tie("node")),
      }, { requiredKeys: [] }),
    ),
  }));
  await fc.assert(fc.property(node, (schema) => assertPortable(portableSchema(schema), "schema")), SEEDED);
  const loop = Object.fromEntries([..."abcdefgh"].map((name) => [name, { $ref: "#" }]));
  assert.ok(
    JSON.stringify(portableSchema({ properties: loop, anyOf: Object.values(loop) })).length < 100_000,
  );
});
