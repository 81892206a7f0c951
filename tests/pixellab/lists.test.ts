import assert from "node:assert/strict";
import * as fc from "fast-check";
import { systemClock } from "../../common/clock.ts";
import { Database } from "../../store/database.ts";
import { addResource, changeResource, listResources, removeResource } from "../../core/pixellab/resources.ts";
import type { Loose } from "../../dev/harness/client.ts";
import { startLab } from "./support.ts";

const OWNER = { workspace: "w", kind: "character" } as const;
const fresh = (n: number) => ({
  ...OWNER,
  id: `id-${n}`,
  keyId: "k",
  createdAt: n,
  status: "processing",
  name: `Cat ${n}`,
});

Deno.test("lists span the pool, follow every change and never ask PixelLab", async () => {
  await using t = await startLab([{}, {}]);
  const ids = [];
  for (const name of ["Ada", "Bo", "Cy"]) {
    ids.push(await t.character({ name }));
    t.world.clock.skip(10);
  }
  const names = async (args = {}) =>
    (await t.client.call("list_characters", args)).characters.map(({ name }: Loose) => name);
  assert.deepEqual(await names(), ["Cy", "Bo", "Ada"]);
  const { total, next_offset } = await t.client.call("list_characters", { limit: 1, offset: 1 });
  assert.deepEqual([total, next_offset], [3, 2]);

  await t.client.call("update_character_tags", { character_id: ids[0], tags: [" Hero", "hero", "tall"] });
  await t.client.call("update_character_tags", { character_id: ids[1], tags: ["foe"] });
  await t.client.call("get_character", { character_id: ids[0] });
  assert.deepEqual(await names({ tags: "HERO, foe,tall" }), ["Bo", "Ada"]);
  const [ada] = (await t.client.call("list_characters", { search: "aDa" })).characters;
  assert.deepEqual([ada.status, ada.tags, ada.animation_count], ["completed", ["Hero", "tall"], 0]);

  await t.client.call("delete_character", { character_id: ids[1] });
  t.lab.failNext("not-found", { tool: "get_character" });
  assert.equal((await t.client.fail("get_character", { character_id: ids[2] })).code, "resource_not_found");
  assert.deepEqual(await names(), ["Ada"]);
  await t.client.call("get_character", { character_id: ids[2] });
  assert.deepEqual(await names(), ["Cy", "Ada"]);
  assert.deepEqual(t.sent("list_characters"), []);
});

Deno.test("the first page reads as much of a long list as of a short one", async () => {
  const db = await Database.open(":memory:", systemClock);
  const reads = [];
  for (let n = 0; n < 1500; n++) {
    await addResource(db, { ...fresh(n), tags: ["a"] });
    if (n !== 99 && n !== 1499) continue;
    const before = db.operations.reads;
    for (
      const filter of [{}, { tags: ["a", "b"] }, { status: "processing" }, { status: "failed" }, {
        search: "cat",
      }]
    ) {
      await listResources(db, OWNER, { limit: 10, offset: 0, tags: [], ...filter });
    }
    reads.push(db.operations.reads - before);
  }
  db.close();
  assert.equal(reads[0], reads[1]);
});

Deno.test("after any changes, a list agrees with filtering every resource", async () => {
  const tags = fc.subarray(["a", "B", "c"]);
  const status = fc.constantFrom("processing", "completed");
  const change = fc.record({
    n: fc.nat(7),
    remove: fc.nat(5).map((n) => n === 0),
    missing: fc.boolean(),
    tags,
    status,
  });
  const query = fc.record({ limit: fc.integer({ min: 1, max: 4 }), offset: fc.nat(3), tags, status }, {
    requiredKeys: ["limit", "offset", "tags"],
  });
  await fc.assert(
    fc.asyncProperty(fc.array(change, { maxLength: 25, size: "max" }), query, async (changes, query) => {
      const db = await Database.open(":memory:", systemClock);
      const model = new Map<number, typeof changes[number]>();
      for (const one of changes) {
        const { n, remove, ...fields } = one;
        await addResource(db, fresh(n));
        await (remove
          ? removeResource(db, `id-${n}`)
          : changeResource(db, `id-${n}`, (r) => void Object.assign(r, fields)));
        model.set(n, one);
      }
      const { items, more, total } = await listResources(db, OWNER, query);
      db.close();
      const all = [...model.values()].sort((a, b) => b.n - a.n).filter((one) =>
        !one.remove && !one.missing && one.status === (query.status ?? one.status) &&
        (query.tags.length === 0 || one.tags.some((tag) => query.tags.includes(tag)))
      );
      const end = query.offset + query.limit;
      assert.deepEqual(
        items.map(({ createdAt }) => createdAt),
        all.slice(query.offset, end).map(({ n }) => n),
      );
      assert.deepEqual([more, total ?? all.length], [all.length > end, all.length]);
    }),
    { seed: 4, numRuns: 60 },
  );
});
