import assert from "node:assert/strict";
import * as fc from "fast-check";
import { z } from "zod";
import { StorageFailure } from "../../common/errors.ts";
import { Database, type Key, type Transaction } from "../../store/database.ts";
import { storeTest } from "./_engines.ts";

const number = z.number();
const times = <T>(length: number, make: (n: number) => T): T[] => Array.from({ length }, (_, n) => make(n));

async function add(tx: Transaction, key: Key, amount = 1): Promise<number> {
  const sum = (await tx.get(key, number) ?? 0) + amount;
  tx.set(key, sum);
  return sum;
}

function burst(db: Database, size: number): Promise<number[][]> {
  return Promise.all(times(size, (n) => {
    const keys = [["hot", 1], ["hot", 2], ["hot", 3], ["own", n, 1], ["own", n, 2]];
    return db.transact((tx) => Promise.all(keys.map((key) => add(tx, key))));
  }));
}

storeTest("a transaction sees its own writes, and may read ten keys any number of times", async ({ db }) => {
  await db.set(["a"], 1);
  const seen = await db.transact(async (tx) => {
    for (let n = 0; n < 30; n++) await tx.get(["key", n % 9], number);
    const sums = [await add(tx, ["a"]), await add(tx, ["a"])];
    tx.delete(["a"]);
    return [...sums, await tx.get(["a"], number)];
  });
  assert.deepEqual(seen, [2, 3, undefined]);
  await assert.rejects(db.transact((tx) => Promise.all(times(11, (n) => add(tx, [n])))), /at most 10 keys/);
});

storeTest(
  "changing a key that was read, listed or written here is one trip",
  async ({ db, other, probe }) => {
    await Promise.all([db.set(["written"], 1), other.set(["read"], 1), other.set(["listed", 1], 1)]);
    await Promise.all([db.get(["read"], number), db.page({ prefix: ["listed"] }, number, { limit: 5 })]);
    probe.reset();
    await db.transact(async (tx) => {
      for (const key of [["written"], ["read"], ["listed", 1]]) assert.equal(await add(tx, key), 2);
    });
    assert.deepEqual(probe.trips, { reads: 0, lists: 0, commits: 1 });
  },
);

storeTest("no result, error or write comes from an outdated cache", async ({ db, other }) => {
  const outdate = async () => {
    await db.set(["a"], 1);
    await other.set(["a"], 2);
  };
  await outdate();
  assert.equal(await db.get(["a"], number, { cached: true }), 1);
  assert.equal(await db.get(["a"], number), 2);
  await outdate();
  assert.equal(await db.transact((tx) => tx.get(["a"], number)), 2);
  await outdate();
  await db.transact(async (tx) => assert.equal(await tx.get(["a"], number), 2));
  await outdate();
  assert.equal(await db.transact((tx) => add(tx, ["a"])), 3);
});

storeTest("a burst of 100 on three hot keys takes a few trips", async ({ db, other, probe }) => {
  probe.latencyMs = 10;
  const commits = db.engine.maxChecks === 100 ? 3 : 1;
  assert.deepEqual(await burst(db, 100), times(100, (n) => [n + 1, n + 1, n + 1, 1, 1]));
  assert.equal(probe.tripsInSequence, 1 + commits);
  await other.transact((tx) => add(tx, ["hot", 2]));
  probe.reset();
  assert.deepEqual((await burst(db, 100)).at(-1), [200, 201, 200, 2, 2]);
  assert.equal(probe.tripsInSequence, 2 + commits);
});

storeTest("a batch stays within the engine's limits", async ({ db, probe, clock }) => {
  const narrow = new Database({
    ...db.engine,
    maxChecks: 10,
    commit: (commit) => (assert.ok(commit.checks.length <= 10), db.engine.commit(commit)),
  }, clock);
  assert.deepEqual((await burst(narrow, 30)).at(-1), [30, 30, 30, 1, 1]);
  for (const [rows, value] of [[400, 1], [5, new Uint8Array(60_000)]] as const) {
    probe.reset();
    await Promise.all(times(6, (n) =>
      db.transact(async (tx) => {
        await add(tx, ["count"]);
        for (let row = 0; row < rows; row++) tx.set(["row", n, row], value);
      })));
    assert.equal(probe.trips.commits, 3);
  }
  await assert.rejects(db.transact((tx) => times(1001, (n) => tx.set([n], n))), { code: "too_large" });
});

storeTest("an error in one body of a batch fails only it, and drops its writes", async ({ db }) => {
  const results = await Promise.allSettled(times(10, (n) =>
    db.transact(async (tx) => {
      const sum = await add(tx, ["count"]);
      if (n % 2 === 1 && sum > 1) throw new Error("refused");
    })));
  assert.deepEqual(results.map(({ status }) => status === "rejected"), times(10, (n) => n % 2 === 1));
  assert.equal(await db.get(["count"], number), 5);
});

storeTest("a transaction waits for the commit in flight on its key", async ({ db, probe }) => {
  await db.set(["count"], 0);
  probe.reset();
  probe.latencyMs = 40;
  const first = db.transact((tx) => add(tx, ["count"]));
  while (probe.trips.commits === 0) await new Promise((resolve) => setImmediate(resolve));
  assert.deepEqual(await Promise.all([first, db.transact((tx) => add(tx, ["count"]))]), [1, 2]);
  assert.deepEqual(probe.trips, { reads: 0, lists: 0, commits: 2 });
});

storeTest("a stalled read or commit holds up no other key", async ({ db, clock }) => {
  const gate = Promise.withResolvers<void>();
  const pass = (keys: Key[]) => keys.some(([first]) => first === "slow") ? gate.promise : Promise.resolve();
  const gated = new Database({
    ...db.engine,
    read: (keys) => pass(keys).then(() => db.engine.read(keys)),
    commit: (commit) => pass(commit.writes.map(({ key }) => key)).then(() => db.engine.commit(commit)),
  }, clock);
  const stalled = [gated.get(["slow"], number), gated.set(["slow"], 1), gated.set(["slow"], 2)];
  await new Promise((resolve) => setImmediate(resolve));
  assert.deepEqual((await burst(gated, 5)).at(-1), [5, 5, 5, 1, 1]);
  gate.resolve();
  await Promise.all(stalled);
  assert.equal(await db.get(["slow"], number), 2);
});

storeTest("a process that never stops writing a key lets another in", async ({ db, other, probe, clock }) => {
  probe.latencyMs = 4;
  const [busy, late] = [db, new Database(probe.wrap(other.engine), clock)];
  const writes: Promise<number>[] = [];
  const stream = setInterval(() => writes.push(busy.transact((tx) => add(tx, ["count"]))), 1);
  await late.transact((tx) => add(tx, ["count"])).then(() => late.transact((tx) => add(tx, ["count"])))
    .finally(() => clearInterval(stream));
  await Promise.all(writes);
  assert.equal(await db.get(["count"], number), writes.length + 2);
});

storeTest(
  "a failed commit is a StorageFailure, and the next one sees whether it landed",
  async ({ db, probe }) => {
    for (const [point, sum] of [["before", 1], ["after", 3]] as const) {
      probe.failCommit(1, point);
      await assert.rejects(db.transact((tx) => add(tx, ["count"])), StorageFailure);
      assert.equal(await db.get(["count"], number, { cached: true }) ?? 0, sum - 1);
      assert.equal(await db.transact((tx) => add(tx, ["count"])), sum);
    }
  },
);

storeTest("an engine's error text is not passed on", async ({ db, clock }) => {
  const fail = () => Promise.reject(new Error("cannot connect to postgres://me:hunter2@db"));
  const broken = new Database({ ...db.engine, read: fail, list: fail, commit: fail }, clock);
  const calls = [broken.get(["a"], number), broken.set(["a"], 1), broken.scan({ prefix: [] }, number).next()];
  await Promise.all(calls.map((call) =>
    assert.rejects(call, (error) => {
      assert.doesNotMatch(Deno.inspect(error), /hunter2/);
      return error instanceof StorageFailure && error.message.includes("cannot be reached");
    })
  ));
});

storeTest("transfers from two processes never overdraw, and each one counts once", async ({ db, other }) => {
  const account = fc.nat(3);
  const transfer = fc.record({
    from: account,
    to: account,
    amount: fc.nat(9),
    here: fc.boolean(),
    wait: fc.nat(3),
  });
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(transfer, { minLength: 10, maxLength: 40 }), async (transfers) => {
      const keys = times(4, (n) => ["account", run, n]);
      run++;
      await db.transact((tx) => keys.forEach((key) => tx.set(key, 10)));
      const expected = times(4, () => 10);
      await Promise.all(transfers.map(async ({ from, to, amount, here, wait }) => {
        await new Promise((resolve) => setTimeout(resolve, wait));
        const moved = await (here ? db : other).transact(async (tx) => {
          if (await add(tx, keys[from] ?? [], -amount) < 0) throw new RangeError();
          await add(tx, keys[to] ?? [], amount);
          return amount;
        }).catch((error) => (assert.ok(error instanceof RangeError), 0));
        expected[from] = Number(expected[from]) - moved;
        expected[to] = Number(expected[to]) + moved;
      }));
      assert.deepEqual(await Promise.all(keys.map((key) => db.get(key, number))), expected);
      assert.ok(expected.every((balance) => balance >= 0));
    }),
    { seed: 12, numRuns: 25 },
  );
});
