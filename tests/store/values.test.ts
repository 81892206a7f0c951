import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { z } from "zod";
import { compareKeys, keyBytes, keySize } from "../../store/keys.ts";
import { decode, encode } from "../../store/values.ts";
import { storeTest } from "./_engines.ts";

Deno.test("any mix of JSON and bytes comes back as it was", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { depthSize: "small" },
      fc.oneof(fc.string({ unit: "binary" }), fc.uint8Array(), fc.double().filter((n) => n !== 0)),
      fc.constantFrom(null, true, "\n", "\ud800"),
      fc.array(fc.option(tie("value"), { nil: undefined })),
      fc.dictionary(fc.constantFrom("a", "value", "extras", "__proto__", "0"), tie("value"), {
        noNullPrototype: true,
      }),
    ),
  }));
  fc.assert(fc.property(value, (value) => assert.deepEqual(decode(encode({ value })).value, value)), {
    seed: 2,
    numRuns: 500,
  });
  assert.throws(() => encode({ value: { at: new Date() } }), /Cannot store/);
});

storeTest("a large record is compressed, and one that cannot fit is refused", async ({ db, other }) => {
  const animations = Array.from({ length: 100 }, () => {
    const id = crypto.randomUUID();
    return Array.from(
      { length: 32 },
      (_, n) => ({ url: `https://files.example/animations/${id}/${n}.png`, n }),
    );
  });
  const record = { animations, sealed: new Uint8Array(randomBytes(500)) };
  assert.ok(JSON.stringify(record).length > 290_000);
  await db.set(["asset"], record);
  assert.deepEqual(await other.get(["asset"], z.unknown()), record);
  await assert.rejects(db.set(["asset"], randomBytes(66_000)), { code: "too_large", retryable: false });
  await assert.rejects(db.set(["k".repeat(3000)], 1), { code: "too_large" });
  assert.equal(await db.get(["k".repeat(3000)], z.unknown()), undefined);
});

storeTest("pages follow the order of keys both ways, and a cursor stays in its range", async ({ db }) => {
  const parts = ["", "\0", "a", "a\0b", "ab", "é", "\uffff", "😀", -1e300, -2, -1.5, 0, 1, 10, 1e300];
  const keys = parts.flatMap((part) => [["in", part], ["in", part, ""], ["in", part, -1]]);
  assert.deepEqual(keys.toReversed().sort(compareKeys), keys);
  for (const key of keys) assert.equal(keySize(key), keyBytes(key).length);
  await db.transact((tx) =>
    [...keys, ["in"], ["in\0"], ["im", 1], ["io"]].forEach((key) => tx.set(key, key))
  );
  for (const reverse of [false, true]) {
    const found = await Array.fromAsync(db.scan({ prefix: ["in"] }, z.unknown(), reverse, 7));
    assert.deepEqual(found, reverse ? keys.toReversed() : keys);
  }
  const range = { start: ["in", 0], end: ["in", 10] };
  assert.deepEqual(await Array.fromAsync(db.scan(range, z.unknown(), false, 1)), keys.slice(33, 39));
  const { cursor } = await db.page({ prefix: ["in"] }, z.unknown(), { limit: 1 });
  for (const bad of [cursor, "no such", "e30"]) {
    await assert.rejects(db.page(range, z.unknown(), { limit: 1, cursor: bad }), {
      code: "invalid_arguments",
    });
  }
});
