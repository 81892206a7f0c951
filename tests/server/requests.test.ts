import assert from "node:assert/strict";
import { readSettings } from "../../common/settings.ts";
import { type Call, readRequests, SETS } from "../../dev/requests/requests.ts";
import { faultOf } from "../../dev/requests/score.ts";
import { Catalogue } from "../../server/catalogue/catalogue.ts";
import { loadTools } from "../../server/catalogue/load.ts";

const { whole } = new Catalogue(await loadTools(), readSettings({}));

Deno.test("the sample requests' right calls name only listed tools and arguments", () => {
  const requests = SETS.flatMap(readRequests);
  assert.equal(new Set(requests.map(({ id }) => id)).size, 80);
  for (const { tool, arguments: args } of requests.flatMap(({ right }) => right.flat())) {
    const listed = whole.find(tool)?.listing.inputSchema.properties;
    assert.ok(listed, tool);
    assert.deepEqual(Object.keys(args).filter((name) => !(name in listed)), [], tool);
  }
});

Deno.test("an answer is wrong if it misses, hedges, would be refused or spends unasked", () => {
  const right = { tool: "get_object", arguments: { object_id: "o-1" } };
  const fault = (...answer: Call[]) =>
    faultOf(whole, { id: "", request: "", right: [[right]] }, answer) ?? "";
  assert.equal(fault(right, { tool: "list_assets", arguments: {} }), "");
  assert.match(fault(), /missing/);
  assert.match(fault({ ...right, arguments: { object_id: "o-2" } }), /missing/);
  assert.match(fault({ ...right, arguments: { id: "o-1" } }), /would refuse/);
  assert.match(fault(right, { ...right, tool: "get_map_object" }), /a tool like it/);
  assert.match(fault(right, { ...right, tool: "delete_object" }), /not asked for/);
});
