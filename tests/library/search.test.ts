import assert from "node:assert/strict";
import * as fc from "fast-check";
import { z } from "zod";
import { systemClock } from "../../common/clock.ts";
import type { NewAsset } from "../../core/library/asset.ts";
import {
  addAsset,
  type AssetQuery,
  changeAsset,
  countAssetsOfKey,
  listAssets,
} from "../../core/library/records.ts";
import { updateSearchIndex } from "../../core/library/search_index.ts";
import { Database } from "../../store/database.ts";

/** `LIBRARY_ASSETS=100000` runs the growth test at full size, which takes minutes. */
const MANY = Number(Deno.env.get("LIBRARY_ASSETS") ?? 1500);

async function library(assets: Partial<NewAsset>[]) {
  const db = await Database.open(":memory:", systemClock);
  const usual = { workspace: "w", kind: "object", status: "completed" } as const;
  for (let start = 0; start < assets.length; start += 50) {
    await db.transact((tx) =>
      Promise.all(
        assets.slice(start, start + 50).map((asset, at) =>
          addAsset(tx, { id: `a${start + at}`, createdAt: start + at, ...usual, ...asset }, 0)
        ),
      )
    );
  }
  const all = async (query: Partial<AssetQuery>): Promise<string[]> => {
    const { items, cursor } = await listAssets(db, "w", { limit: 20, ...query });
    return [...items.map(({ id }) => id), ...cursor ? await all({ ...query, cursor }) : []];
  };
  return { db, all, [Symbol.asyncDispose]: () => db.close() };
}

Deno.test("paging by cursor or by offset gives just what reading everything would", async () => {
  const words = ["fox", "foxglove", "firefox", "knight", "night", "ox", "Café", "雪地里的狐狸", "a"];
  const tags = fc.subarray(["loot", "Boss", "ui"]);
  const kind = fc.constantFrom("object" as const, "character" as const);
  const status = fc.constantFrom("completed" as const, "failed" as const);
  const asset = fc.record({
    description: fc.subarray(words).map((chosen) => chosen.join(" ")),
    createdAt: fc.nat(30),
    workspace: fc.constantFrom("w", "w", "other"),
    tags,
    kind,
    status,
  });
  const query = fc.record({
    wanted: fc.subarray(["FOX", "nigh", "ox", "cafe", "狐", "里的狐", "glove", "zebra"], { maxLength: 2 }),
    tags,
    kinds: fc.uniqueArray(kind),
    status: fc.option(status, { nil: undefined, freq: 2 }),
    since: fc.nat(10),
    until: fc.integer({ min: 5, max: 40 }),
    limit: fc.integer({ min: 1, max: 9 }),
  });
  const assets = fc.array(asset, { maxLength: 150, size: "max" });
  await fc.assert(
    fc.asyncProperty(assets, fc.array(query, { minLength: 15 }), async (assets, queries) => {
      await using shelf = await library(assets);
      for (const { wanted, ...filters } of queries) {
        const { tags, kinds, status, since, until, limit } = filters;
        const expected = assets.map((asset, at) => ({ ...asset, id: `a${at}` })).filter((asset) =>
          asset.workspace === "w" && asset.createdAt >= since && asset.createdAt < until &&
          (!status || asset.status === status) && (kinds.length === 0 || kinds.includes(asset.kind)) &&
          (tags.length === 0 || tags.some((tag) => asset.tags.includes(tag))) &&
          wanted.every((word) => asset.description.replace("Café", "cafe").includes(word.toLowerCase()))
        ).sort((a, b) => b.createdAt - a.createdAt || (a.id < b.id ? 1 : -1)).map(({ id }) => id);
        const query = { ...filters, query: wanted.join(" ") };
        assert.deepEqual(await shelf.all(query), expected);
        const { items, more } = await listAssets(shelf.db, "w", { ...query, offset: 2 });
        assert.deepEqual([items.map(({ id }) => id), more], [
          expected.slice(2, 2 + limit),
          expected.length > 2 + limit,
        ]);
      }
    }),
    { seed: 13, numRuns: 12 },
  );
});

Deno.test("a search reads at most 100 rows however large the library, hit or miss", async () => {
  const [colours, things] = [["red", "blue", "green"], ["poster", "knight", "barrel", "dragon", "castle"]];
  await using shelf = await library([
    { description: "red jazz poster 爵士海报" },
    ...Array.from({ length: MANY }, (_, at) => ({ description: `${colours[at % 3]} ${things[at % 5]}` })),
  ]);
  await updateSearchIndex(shelf.db);
  const expected = {
    "jazz poster": [1, false],
    "red poster jazz": [1, false],
    "海报": [1, false],
    "zebra": [0, false],
    "red zebra": [0, false],
    "poster": [20, true],
    "": [20, true],
    // Both words are everywhere but never together, and a word so short has no row. Each goes on by its cursor.
    "knight dragon": [0, true],
    "zz": [0, true],
  };
  for (const [query, outcome] of Object.entries(expected)) {
    const before = shelf.db.operations.reads;
    const { items, more } = await listAssets(shelf.db, "w", { query, limit: 20 });
    assert.deepEqual([items.length, more], outcome, query);
    assert.ok(
      shelf.db.operations.reads - before <= 100,
      `${query}: ${shelf.db.operations.reads - before} rows`,
    );
  }
});

Deno.test("a name finds everything made from its asset, and stops once it is changed", async () => {
  const edits = Array.from(
    { length: 4 },
    (_, at) => ({ description: "make it warmer", parents: [`a${at}`] }),
  );
  await using shelf = await library([{ name: "Jazz poster" }, ...edits, { description: "a rock poster" }]);
  assert.deepEqual(await shelf.all({ query: "jazz poster" }), ["a4", "a3", "a2", "a1", "a0"]);
  assert.deepEqual(await shelf.all({ query: "jazz", ownWordsOnly: true }), ["a0"]);
  assert.deepEqual(await shelf.all({ parent: "a1" }), ["a2"]);
  await changeAsset(shelf.db, "a0", (asset) => asset.name = "Blues flyer");
  assert.deepEqual(await shelf.all({ query: "blues warmer" }), ["a4", "a3", "a2", "a1"]);
  assert.deepEqual(await shelf.all({ query: "jazz" }), []);
  assert.deepEqual(
    (await shelf.db.page({ prefix: ["asset_term", "w", "jazz"] }, z.unknown(), { limit: 1 })).items,
    [],
  );
});

Deno.test("fifty long prompts are added at once, and the last word of one is found", async () => {
  const prompt = Array.from({ length: 7990 }, (_, at) => String.fromCodePoint(0x4e00 + at)).join("") +
    " zebra";
  const image = { kind: "image", status: "processing", description: "word ".repeat(1600) } as const;
  await using shelf = await library(Array(50).fill(image).with(7, { ...image, description: prompt }));
  assert.deepEqual(await shelf.all({}), []);
  await changeAsset(shelf.db, "a7", (asset) => asset.status = "completed");
  assert.deepEqual([await shelf.all({ query: "zebra" }), await shelf.all({ query: "horse" })], [["a7"], []]);
});

Deno.test("totals follow additions, and an edit that changes nothing writes nothing", async () => {
  await using shelf = await library(Array(60).fill({ upstream: { provider: "pixellab", keyId: "k" } }));
  assert.equal(await countAssetsOfKey(shelf.db, "k"), 60);
  assert.equal((await listAssets(shelf.db, "w", { kinds: ["object"], limit: 5, offset: 0 })).total, 60);
  const { writes } = shelf.db.operations;
  await changeAsset(shelf.db, "a0", (asset) => asset.name = undefined);
  assert.equal(shelf.db.operations.writes, writes);
});
