import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { openKv } from "../../store/engines/kv.ts";
import { openSqliteEngine } from "../../store/engines/sqlite.ts";
import { format1Key } from "../../store/format.ts";
import { keyBytes, keyFromBytes } from "../../store/keys.ts";
import { serialize } from "../../store/values.ts";

const part = fc.oneof(
  fc.string({ unit: fc.constantFrom("\0", "\xff", "!", "\x02", "a", "é", "😀") }),
  fc.double({ noNaN: true }),
);

Deno.test("a key comes back from its bytes", () => {
  const property = fc.property(fc.array(part), (key) => assert.deepEqual(keyFromBytes(keyBytes(key)), key));
  fc.assert(property, { seed: 1, numRuns: 500 });
});

Deno.test("each engine reads format 1 as the other wrote it, with the same versions", async () => {
  const folder = Deno.makeTempDirSync();
  const sqlite = await openSqliteEngine(join(folder, "file"));
  const kv = await openKv(join(folder, "file"));
  const record = fc.record({
    json: fc.jsonValue({ stringUnit: "grapheme" }),
    bytes: fc.uint8Array({ size: "large" }),
  });
  const key = format1Key(["job", 1]);
  const range = { start: format1Key(["job"]), end: format1Key(["job", Infinity]) };
  try {
    await fc.assert(
      fc.asyncProperty(
        fc.oneof(record, fc.string(), fc.uint8Array()),
        fc.boolean(),
        async (value, byDeno) => {
          const bytes = serialize({ value });
          const version = await (byDeno ? kv : sqlite).commit({ checks: [], writes: [{ key, bytes }] });
          for (const engine of [kv, sqlite]) {
            assert.deepEqual(await engine.list(range, { limit: 9, reverse: false }), [{
              key,
              bytes,
              version,
            }]);
          }
        },
      ),
      { seed: 1, numRuns: 100 },
    );
  } finally {
    await Promise.all([kv.close(), sqlite.close()]);
    Deno.removeSync(folder, { recursive: true });
  }
});

Deno.test("SQLite drops an expired entry, and keeps one that is not", async () => {
  const engines = [];
  const folder = Deno.makeTempDirSync();
  for (const _ of [1, 2]) engines.push(await openSqliteEngine(join(folder, "file")));
  const writes = [Date.now() - 1, Date.now() + 60_000, undefined]
    .map((expiresAt, index) => ({ key: ["entry", index], bytes: Uint8Array.of(1), expiresAt }));
  await engines[0]?.commit({ checks: [], writes });
  await engines[1]?.commit({ checks: [], writes: [] });
  const entries = await engines[0]?.read(writes.map(({ key }) => key));
  await Promise.all(engines.map((engine) => engine.close()));
  Deno.removeSync(folder, { recursive: true });
  assert.deepEqual(entries?.map(({ bytes }) => bytes !== undefined), [false, true, true]);
});
